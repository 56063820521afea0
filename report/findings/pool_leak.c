// Tensors that pile up through the run, and blocks that a program never gave back to its pool.
//
// One kept result holds tensors from all over a model, so the evidence is gathered by the line that
// called the model, and the finding leads with the innermost line that all of it shares.
#include <string.h>

#include "report/findings/pools.h"
#include "report/findings/suspects.h"
#include "report/model/growth.h"
#include "report/support/hash.h"
#include "report/writers/page.h"

enum { LEAST_BYTES = 1 << 20, LEAST_STEPS = 3, LEAST_PILE = 16, MANY_TENSORS = 100 };

// The rows below one line.
struct pile {
  const struct pooled_row *largest; // of those that grew
  size_t shared_depth;              // how many outer frames those have in common
  double largest_bytes, count, bytes, most_count;
  size_t rows, growing_rows, single_rows;
  const struct pile *largest_input; // see take_in_inputs
  double input_bytes;
  bool is_input;
};

static bool ends_with(const char *text, const char *end) {
  size_t length = text ? strlen(text) : 0;
  return length >= strlen(end) && !strcmp(text + length - strlen(end), end);
}

static bool calls_a_model(const struct frame *frame) {
  return frame->is_installed && ends_with(frame->function, "_call_impl");
}

// The user's innermost frame outside every model.
static size_t outside_models(const struct stack *stack) {
  size_t outside = stack->lead;
  for (size_t i = outside; i < stack->depth; i++)
    if (calls_a_model(stack->frames[i])) outside = i;
  for (size_t i = outside; i < stack->depth; i++)
    if (stack->frames[i]->is_own) return i;
  return stack->lead;
}

static bool builds_a_model(const struct stack *stack) {
  static const char *const builders[] = {"__init__", "_apply", "load_state_dict", "from_pretrained",
                                         "load_tensor"};
  for (size_t i = 0; i < stack->depth; i++)
    for (size_t j = 0; j < sizeof builders / sizeof *builders; j++)
      if (stack->frames[i]->is_script && ends_with(stack->frames[i]->function, builders[j]))
        return true;
  return false;
}

static const struct frame *from_outside(const struct stack *stack, size_t index) {
  return stack->frames[stack->depth - 1 - index];
}

static void add_growth(struct pile *pile, const struct pooled_row *row,
                       const struct growth_row *growth) {
  const struct stack *stack = row->stack;
  size_t shared = pile->largest ? 0 : stack->depth;
  while (pile->largest && shared < pile->shared_depth && shared < stack->depth &&
         from_outside(stack, shared) == from_outside(pile->largest->stack, shared))
    shared++;
  pile->shared_depth = shared;
  pile->growing_rows++;
  pile->count += growth->count;
  pile->bytes += growth->bytes;
  if (growth->count > pile->most_count) pile->most_count = growth->count;
  if (pile->largest && growth->bytes <= pile->largest_bytes) return;
  pile->largest = row;
  pile->largest_bytes = growth->bytes;
}

static const struct stack *shared_stack(struct arena *arena, const struct pile *pile) {
  const struct stack *whole = pile->largest->stack;
  size_t first = whole->depth - pile->shared_depth;
  if (first <= whole->lead) return whole;
  while (first < whole->depth && !whole->frames[first]->is_own) first++;
  if (first == whole->depth) return whole;
  return arena_copy(arena, &(struct stack){whole->depth - first, .frames = whole->frames + first},
                    sizeof *whole);
}

static bool is_training(const struct report *report) {
  return report->pools.steps.count >= LEAST_STEPS;
}

// Memory also rises during a single pass through many layers. That shows as rows that allocated
// only once: the first and last layers.
static bool is_one_pass(const struct report *report, const struct pile *pile) {
  return !is_training(report) && pile->single_rows >= 3 && pile->single_rows * 10 >= pile->rows;
}

static bool is_in_a_model(const struct stack *stack) {
  for (size_t i = 0; i < stack->depth; i++)
    if (calls_a_model(stack->frames[i])) return true;
  return false;
}

static bool holds_activations(const struct pile *pile) {
  return is_in_a_model(pile->largest->stack) && pile->growing_rows >= 3;
}

// A leak can fill the device in too small a part of the run to be seen growing.
static bool filled_the_pool(const struct report *report, const struct pooled_row *row,
                            struct growth_row *growth) {
  LIST_EACH (failure, report->pools.failures) {
    const struct pool_holder *holder = failure->holders.count ? failure->holders.rows[0] : NULL;
    if (!holder || holder->stack != row->stack || failure->pool != row->pool || failure->went_on ||
        pool_failure_is_fragmentation(failure))
      continue;
    *growth = (struct growth_row){.count = holder->count, .bytes = holder->bytes};
    return holder->count >= LEAST_PILE && holder->bytes >= failure->live_bytes / 2 &&
           !is_in_a_model(row->stack) && !builds_a_model(row->stack);
  }
  return false;
}

// A kept graph also keeps the tensors that went into the model, which are from other lines. One
// cause gives one finding.
static void take_in_inputs(struct pile *const *piles, size_t count) {
  struct pile *graph = NULL;
  for (struct pile *const *each = piles; each < piles + count; each++)
    if ((*each)->largest && holds_activations(*each) && (!graph || (*each)->bytes > graph->bytes))
      graph = *each;
  for (struct pile *const *each = piles; graph && each < piles + count; each++) {
    struct pile *pile = *each;
    if (!pile->largest || holds_activations(pile) || pile->bytes > graph->bytes / 2) continue;
    pile->is_input = true;
    graph->input_bytes += pile->bytes;
    if (!graph->largest_input || pile->bytes > graph->largest_input->bytes)
      graph->largest_input = pile;
  }
}

static bool judge_growth(const struct report *report, struct suspect *suspect) {
  const struct pile *pile = suspect->row;
  double bytes = suspect->finding.bytes, share = bytes / (double)pile->largest->pool->peak_bytes;
  bool is_endless = is_training(report) || pile->largest->pool->flags & POOL_FREED_BY_HAND ||
                    pile->most_count >= MANY_TENSORS;
  suspect->finding.severity =
      share >= 0.1 && bytes >= LEAST_BYTES ? SEVERITY_ERROR : SEVERITY_WARNING;
  if (bytes < LEAST_BYTES) return suspect->variant; // reported only if it keeps graphs
  return is_endless || share >= 0.05;
}

static void describe_growth(struct report *report, struct suspect *suspect) {
  struct arena *arena = &report->arena;
  struct finding *finding = &suspect->finding;
  const struct pile *pile = suspect->row;
  const struct stack *largest = pile->largest->stack;
  const char *pace = "", *most = "";
  // The bytes are those of the whole run and of every process, so a pace for each step needs the
  // steps of exactly one whole run.
  if (is_training(report) && report->window_start_ms <= 0 &&
      report->pools.steps.later_steps < report->pools.steps.count)
    pace = arena_printf(arena, ", %s a step",
                        bytes_words(finding->bytes / (double)report->pools.steps.count).text);
  if (largest->operator_name && pile->growing_rows > 1)
    most = arena_printf(arena, " The largest part is from %s, in %s.", largest->operator_name,
                        frame_words(arena, stack_lead(largest), PAGE_WIDTH, false));
  if (pile->input_bytes >= LEAST_BYTES)
    most = arena_printf(
        arena, "%s Another %s, mostly from %s, grew with them, probably as inputs.", most,
        bytes_words(pile->input_bytes).text,
        frame_words(arena, stack_lead(pile->largest_input->largest->stack), PAGE_WIDTH, false));
  finding->message = arena_printf(
      arena, "%s in %s %ss piled up through the run%s.%s", bytes_words(finding->bytes).text,
      count_words(finding->count).text, pooled_noun(pile->largest->pool), pace,
      suspect->variant ? " Each keeps its step's whole autograd graph alive, in host memory."
                       : most);
  if (pile->largest->pool->flags & POOL_FREED_BY_HAND)
    finding->advice = "Free each one when its work is done, or allocate once and use it again.";
  else if (suspect->variant)
    finding->advice = "Where this result is kept or added up, use its .detach() or .item().";
  else if (holds_activations(pile))
    finding->advice = "A result of this line is kept, and its graph keeps the activations. Run the "
                      "line under torch.no_grad(), or keep result.detach() or .item().";
  else
    finding->advice = "Find the list or attribute that keeps them. Drop them, or keep "
                      "tensor.detach().cpu(); evaluate under torch.no_grad().";
}

static void find_growth(struct report *report) {
  struct arena *arena = &report->arena;
  struct map by_line = {0};
  LIST(struct pile) piles = {0};
  double all_bytes = 0;
  LIST_EACH (row, report->pools.pooled) {
    const struct stack *stack = row->stack;
    size_t line = stack->depth ? outside_models(stack) : 0;
    uint64_t key = 1;
    for (size_t i = line; i < stack->depth; i++) key = hash_pair(key, (uintptr_t)stack->frames[i]);
    struct pile *pile = map_get(&by_line, key);
    if (!pile) {
      if (!map_put(&by_line, key, pile = arena_alloc(arena, sizeof *pile))) out_of_memory();
      LIST_ADD(arena, piles, pile);
    }
    pile->rows++;
    pile->single_rows += row->count == 1;
    const struct growth_row *growth = growth_of(report, row);
    struct growth_row sudden;
    if (!growth_is_leak(growth, row->live_count))
      growth = filled_the_pool(report, row, &sudden) ? &sudden : NULL;
    if (!growth || (!is_training(report) && builds_a_model(stack))) continue;
    add_growth(pile, row, growth);
    all_bytes += growth->bytes;
  }
  map_clear(&by_line);
  if (!piles.count) return;
  take_in_inputs(piles.rows, piles.count);

  // Kept losses are tiny on the device. They matter only if nothing else explains the kept graphs.
  bool keeps_graphs = report->pools.steps.keeps_graphs && all_bytes < LEAST_BYTES;
  struct suspects suspects = {report, "leak", judge_growth, .describe = describe_growth};
  LIST_EACH (pile, piles) {
    if (!pile->largest || pile->is_input || is_one_pass(report, pile)) continue;
    struct finding finding = {.count = pile->count,
                              .bytes = pile->bytes,
                              .time_ms = NAN,
                              .stack = shared_stack(arena, pile)};
    suspects_add(&suspects, (struct suspect){finding, .variant = keeps_graphs, .row = pile});
  }
  suspects_report(&suspects);
}

static void note_forgotten(struct report *report) {
  struct finding note = {"leak", SEVERITY_NOTE, .time_ms = NAN};
  uint64_t most_bytes = 0;
  LIST_EACH (row, report->pools.pooled) {
    const struct growth_row *growth = growth_of(report, row);
    bool is_reported = growth_is_leak(growth, row->live_count) && growth->bytes >= LEAST_BYTES;
    if (!(row->pool->flags & POOL_FREED_BY_HAND) || !row->leaked_count || is_reported) continue;
    note.count += row->leaked_count;
    note.bytes += row->leaked_bytes;
    LIST_ADD(&report->arena, note.places, row->stack);
    if (row->leaked_bytes < most_bytes) continue;
    most_bytes = row->leaked_bytes;
    note.stack = row->stack;
  }
  if (!note.count) return;
  note.message =
      arena_printf(&report->arena, "%s in %s block%s from a pool was never freed.",
                   bytes_words(note.bytes).text, count_words(note.count).text, plural(note.count));
  note.advice = "Call sycl::free on each when its work is done.";
  finding_add(report, &note);
}

void find_pool_leak(struct report *report) {
  find_growth(report);
  note_forgotten(report);
}
