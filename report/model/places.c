#include "report/model/places.h"

#include "report/model/source.h"

enum { LEAST_STACKS_IN_A_LIBRARY = 3 };
static const double least_share_of_a_library = 0.1;

// What the stacks of some lines have in common.
struct common_frames {
  const struct stack *first;
  size_t count, shared; // lines, and frames that all of them share
  double weight_ms;
};

static struct common_frames *common_frames_for(struct arena *arena, struct map *map, uint64_t key,
                                               const struct line_row *line) {
  struct common_frames *likeness = map_get(map, key);
  if (likeness) return likeness;
  index_put(map, key, likeness = arena_alloc(arena, sizeof *likeness));
  *likeness = (struct common_frames){line->stack, .shared = SIZE_MAX};
  return likeness;
}

// How many of the user's frames are the same, from the lead outwards; SIZE_MAX if all are.
static size_t shared_callers(const struct stack *a, const struct stack *b) {
  size_t shared = 0, i = a->lead, j = b->lead;
  for (; i < a->depth && j < b->depth && a->frames[i] == b->frames[j]; shared++)
    i = stack_next_shown(a, i), j = stack_next_shown(b, j);
  return i < a->depth && j < b->depth ? shared : SIZE_MAX;
}

static void skip_wrappers(struct report *report, struct arena *scratch) {
  struct map by_function = {0};
  LIST_EACH (line, report->lines) {
    if (!stack_has_own_line(line->stack)) continue;
    struct common_frames *all = common_frames_for(scratch, &by_function, ID(line->name), line);
    size_t shared = shared_callers(all->first, line->stack);
    if (shared < all->shared) all->shared = shared;
  }
  LIST_EACH (line, report->lines) {
    const struct common_frames *all = map_get(&by_function, ID(line->name));
    if (!stack_has_own_line(line->stack) || all->shared == SIZE_MAX) continue;
    struct stack *stack = (struct stack *)line->stack;
    size_t lead = stack->lead;
    for (size_t i = 0; i < all->shared && lead < stack->depth; i++)
      lead = stack_next_shown(stack, lead);
    if (lead < stack->depth && stack->frames[lead]->is_own) stack->row_lead = lead;
  }
  map_clear(&by_function);
}

static uint64_t place_key(const struct line_row *line) {
  return KEY(stack_place(line->stack), ID(line->api), ID(line->name), line->kind);
}

static uint64_t function_key(const struct line_row *line, const char *function) {
  return KEY(place_key(line), ID(function));
}

// The innermost function that is on at most half of its place's stacks. A function on more, such as
// a dispatcher, does not tell them apart.
static const char *distinguishing_function(const struct line_row *line, const struct map *uses,
                                           size_t stack_count) {
  for (size_t i = 0; i < line->stack->lead; i++) {
    const char *function = line->stack->frames[i]->function;
    if (function && 2 * ID(map_get(uses, function_key(line, function))) <= stack_count)
      return function;
  }
  return NULL;
}

static void name_library_functions(struct report *report, struct arena *scratch) {
  struct map by_place = {0}, uses = {0};
  LIST_EACH (line, report->lines) {
    struct common_frames *all = common_frames_for(scratch, &by_place, place_key(line), line);
    all->count++;
    all->weight_ms += line_weight_ms(&line->times);
    for (size_t i = 0; !line->stack->operator_name && i < line->stack->lead; i++) {
      uint64_t key = function_key(line, line->stack->frames[i]->function);
      index_put(&uses, key, (void *)(ID(map_get(&uses, key)) + 1));
    }
  }
  double whole_ms =
      report->steady.length_ms > 0 ? report->steady.length_ms : report->totals.wall_ms;
  LIST_EACH (line, report->lines) {
    const struct common_frames *all = map_get(&by_place, place_key(line));
    struct stack *stack = (struct stack *)line->stack;
    if (all->count == 1)
      stack->library_function = stack->operator_name;
    else if (all->count >= LEAST_STACKS_IN_A_LIBRARY &&
             all->weight_ms >= least_share_of_a_library * whole_ms)
      stack->library_function =
          stack->operator_name ?: distinguishing_function(line, &uses, all->count);
  }
  map_clear(&by_place);
  map_clear(&uses);
}

void settle_places(struct report *report) {
  struct arena *scratch = &report->merge->source.scratch;
  skip_wrappers(report, scratch);
  name_library_functions(report, scratch);
  arena_clear(scratch);
}

struct places places_of(struct arena *arena, const struct report *report) {
  struct places places = {0};
  struct map by_key = {0};
  LIST_EACH (line, report->lines) {
    uint64_t key = KEY(place_key(line), ID(line->stack->library_function));
    struct line_row *place = map_get(&by_key, key);
    if (!place) {
      index_put(&by_key, key, place = arena_copy(arena, line, sizeof *line));
      LIST_ADD(arena, places.list, place);
      continue;
    }
    place->count += line->count;
    place->bytes += line->bytes;
    line_times_add(&place->times, &line->times);
  }
  map_clear(&by_key);
  LIST_SORT(places.list, line_order);
  return places;
}
