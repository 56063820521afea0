// The backward pass runs on its own threads, with no Python on their stacks. Its work is charged to
// the forward line that made each node, and to the ranges of the thread that called backward().
#include "hooks/pytorch/autograd.h"

#include "hooks/pytorch/symbols.h"
#include "preload/options.h"
#include "preload/record/gaps.h"
#include "preload/record/ranges.h"
#include "preload/stack/stack.h"
#include "preload/stack/unwinder.h"
#include "preload/store/store.h"
#include "report/support/hash.h"

enum { NODE_LIMIT = 1 << 17, PASS_LIMIT = 64 };

// One call of backward().
struct backward_pass {
  const void *task;
  struct thread *caller;
  struct range_scope *range;
  const struct profile_stack *line;
  bool is_nested; // in a node of another pass, as under reentrant checkpointing
};

static PER_PROCESS struct {
  struct lock lock;
  // Nothing tells us when a node is freed, so `older_lines` is dropped when `lines` is full.
  struct map lines, older_lines;
  uint64_t latest_node;
  struct backward_pass passes[PASS_LIMIT];
  struct autograd_totals totals;
} graphs;

static struct thread *recording_thread(void) {
  return options.pools && store_is_open() ? thread_self() : NULL;
}

// The key includes the node's vtable, since a node can reuse a freed node's address without our
// seeing it.
static uint64_t key_of(const void *node) { return hash_pair((uintptr_t)node, *(uintptr_t *)node); }

// In the versions that we know, an Edge starts with a smart pointer that starts with the node's
// address.
static bool edge_starts_with_node(const void *const *edge) {
  static _Atomic enum { UNTESTED, YES, NO } answer;
  if (LIKELY(answer) || !*edge) return answer == YES && *edge;
  answer = address_is_readable((uintptr_t)*edge) ? YES : NO;
  if (answer == NO)
    gap_record(UNSUPPORTED, "the backward pass is charged to the line that calls it, because this "
                            "PyTorch's graphs are laid out in a way that gputrace does not know");
  return answer == YES;
}

static void remember_node(struct thread *thread, uint64_t key) {
  const struct profile_stack *line = stack_of_script(thread);
  lock_take(&graphs.lock);
  if (line && key != graphs.latest_node) { // a node comes once for each of its outputs
    if (graphs.lines.count >= NODE_LIMIT) {
      map_clear(&graphs.older_lines);
      graphs.older_lines = graphs.lines;
      graphs.lines = (struct map){0};
    }
    graphs.totals.nodes++;
    graphs.totals.replaced_nodes += map_get(&graphs.lines, key) != NULL;
  }
  if (line) map_put(&graphs.lines, graphs.latest_node = key, (void *)line);
  lock_drop(&graphs.lock);
}

INTERPOSE(void, set_gradient_edge, SET_GRADIENT_EDGE, const void *tensor, const void **edge) {
  struct thread *thread = recording_thread();
  if (thread) {
    int saved_errno = *thread_errno;
    if (edge_starts_with_node(edge)) remember_node(thread, key_of(*edge));
    *thread_errno = saved_errno;
  }
  FORWARD(set_gradient_edge, SET_GRADIENT_EDGE, tensor, edge);
}

// On the thread that calls backward(), before any node runs.
INTERPOSE(void, compute_dependencies, COMPUTE_DEPENDENCIES, void *engine, void *root, void *task,
          uint64_t least_order) {
  struct thread *thread = recording_thread();
  if (thread) {
    int saved_errno = *thread_errno;
    const struct stack_origin *origin = stack_origin_of(thread);
    struct backward_pass pass = {task, thread, thread->range, stack_of_script(thread),
                                 origin && origin->stack};
    lock_take(&graphs.lock);
    graphs.passes[graphs.totals.backward_passes++ % PASS_LIMIT] = pass;
    lock_drop(&graphs.lock);
    *thread_errno = saved_errno;
  }
  FORWARD(compute_dependencies, COMPUTE_DEPENDENCIES, engine, root, task, least_order);
}

// Returns the task's pass, with the node's own line if that is known. Zeroed if the pass is
// unknown.
static struct backward_pass pass_of(const void *task, const void *node) {
  struct backward_pass found = {0};
  uint64_t key = key_of(node);
  lock_take(&graphs.lock);
  for (uint64_t age = 1; age <= PASS_LIMIT && !found.task; age++) {
    const struct backward_pass *pass =
        &graphs.passes[(graphs.totals.backward_passes - age) % PASS_LIMIT];
    if (pass->task == task) found = *pass;
  }
  found.line = map_get(&graphs.lines, key) ?: map_get(&graphs.older_lines, key) ?: found.line;
  lock_drop(&graphs.lock);
  return found;
}

// An exception skips restoring the origin and the range. Both are set only on the engine's own
// threads, where the next node replaces them.
INTERPOSE(void, evaluate_function, EVALUATE_FUNCTION, void *engine, void *const *task, void *node,
          void *inputs, const void *queue) {
  struct thread *thread = recording_thread();
  struct backward_pass pass = thread ? pass_of(*task, node) : (struct backward_pass){0};
  bool is_helper = pass.task && pass.caller != thread;
  struct stack_origin *origin = is_helper || pass.is_nested ? stack_origin_of(thread) : NULL;
  struct stack_origin outer = origin && !is_helper ? *origin : (struct stack_origin){0};
  if (origin) *origin = (struct stack_origin){pass.line, __builtin_return_address(0)};
  struct activity before = is_helper ? range_borrow(thread, pass.range) : (struct activity){0};
  FORWARD(evaluate_function, EVALUATE_FUNCTION, engine, task, node, inputs, queue);
  if (is_helper) range_give_back(thread, pass.range, before);
  if (origin) *origin = outer;
}

struct autograd_totals autograd_totals(void) {
  lock_take(&graphs.lock);
  struct autograd_totals totals = graphs.totals;
  lock_drop(&graphs.lock);
  return totals;
}
