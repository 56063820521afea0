// torch.profiler.record_function gives ranges, with no profiler running. Optimizers call it too,
// which gives steps.
#include <errno.h>
#include <string.h>

#include "hooks/pytorch/autograd.h"
#include "hooks/pytorch/symbols.h"
#include "preload/options.h"
#include "preload/record/ranges.h"
#include "preload/record/steps.h"
#include "preload/stack/stack.h"
#include "preload/store/store.h"

#define STEP_PREFIX "Optimizer.step#"

// C++ returns a smart pointer through memory. C does the same for a struct of this size, and
// `return f()` passes the caller's memory straight on, so the rest of the struct is never written.
struct in_memory {
  void *words[3];
};

// Tags a range until its RecordFunction is constructed.
static const char unbound;

static PER_THREAD struct {
  const void *step; // the outermost optimizer's RecordFunction, or &unbound
  bool is_entering;
} here;

// Under either ABI, a std::string starts with the address of its characters.
static void enter(const char *const *name) {
  // If the previous range is still unbound, this PyTorch constructs RecordFunctions in another way.
  if (!process_is_traced() || !options.pools || here.is_entering) return;
  here.is_entering = true;
  if (!here.step && !strncmp(*name, STEP_PREFIX, strlen(STEP_PREFIX))) here.step = &unbound;
  if (options.ranges) range_push(&unbound, *name, false);
}

#define INTERPOSE_ENTER(function, symbol)                                                          \
  INTERPOSE(__attribute__((no_sanitize("address", "thread"))) struct in_memory, function, symbol,  \
            const void *name, const void *arguments) {                                             \
    enter(name);                                                                                   \
    return FORWARD(function, symbol, name, arguments);                                             \
  }

INTERPOSE_ENTER(record_enter, RECORD_ENTER)
INTERPOSE_ENTER(record_enter_old_abi, RECORD_ENTER_OLD_ABI)

INTERPOSE(void, record_construct, RECORD_CONSTRUCT, void *record, uint8_t scope) {
  if (here.is_entering) {
    here.is_entering = false;
    if (here.step == &unbound) here.step = record;
    range_retag(&unbound, record);
  }
  FORWARD(record_construct, RECORD_CONSTRUCT, record, scope);
}

// Optimizers that are called from different lines after one backward pass share a step.
static void end_step(void) {
  static PER_THREAD struct {
    uint64_t backward_passes;
    const void *line;
  } latest;
  struct thread *thread = store_is_open() ? thread_self() : NULL;
  if (!thread) return;
  int saved_errno = errno;
  struct autograd_totals totals = autograd_totals();
  const void *line = stack_of_script(thread);
  if (totals.backward_passes != latest.backward_passes || !latest.line || line == latest.line) {
    step_record(totals.nodes, totals.replaced_nodes);
    latest.backward_passes = totals.backward_passes;
    latest.line = line;
  }
  errno = saved_errno;
}

// Every RecordFunction ends here, some of them twice.
INTERPOSE(void, record_end, RECORD_END, void *record) {
  FORWARD(record_end, RECORD_END, record);
  range_pop(record);
  if (record != here.step) return;
  here.step = NULL;
  end_step();
}
