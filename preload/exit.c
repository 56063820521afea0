#include "preload/exit.h"

#include <locale.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "preload/housekeeping.h"
#include "preload/message.h"
#include "preload/options.h"
#include "preload/record/call.h"
#include "preload/record/gaps.h"
#include "preload/store/store.h"
#include "report/exit_summary.h"

enum { COLLECT_TIMEOUT_MS = 100, SUMMARY_STACK_BYTES = 32 << 20 };

static PER_PROCESS atomic_bool has_commands[API_LIMIT];

static void collect_commands(const struct api *api) {
  uint64_t deadline = deadline_in_ms(COLLECT_TIMEOUT_MS);
  size_t unfinished;
  while ((unfinished = api->collect()) && monotonic_ns() < deadline) sleep_briefly();
  if (unfinished)
    gap_record("unfinished_commands",
               "%zu %s command%s had not finished at exit, and so %s not timed; "
               "wait for the device before exiting",
               unfinished, api->name, unfinished == 1 ? "" : "s", unfinished == 1 ? "is" : "are");
}

static void before_drivers_end(void) {
  if (!process_is_current()) return;
  housekeeping_stop();
  // exit was called inside a GPU call, as from a signal handler: this thread may hold any lock.
  if (call_context.levels) {
    GAP_RECORD_ONCE(
        "unfinished_commands",
        "the program exited from inside a GPU call, so its last commands may not be timed");
    return;
  }
  struct call_context outer = own_work_begin();
  API_FOR_EACH (api)
    if (atomic_exchange(&has_commands[api - apis_begin], false)) collect_commands(*api);
  call_context_restore(outer);
}

void exit_watch_commands(const struct api *api) {
  if (api->collect && !atomic_exchange(&has_commands[api_index(api)], true))
    (void)atexit(before_drivers_end);
}

static void print_summary_of(const void *profile, size_t size) {
  locale_t plain = newlocale(LC_ALL_MASK, "C", NULL), programs = uselocale(plain);
  char *text = exit_summary_format(profile, size, store_path(), message_wants_colour());
  uselocale(programs);
  if (plain) freelocale(plain);
  if (text) message_write(text);
  free(text);
}

static void print_summary(void *unused) {
  (void)unused;
  store_with_image(print_summary_of);
}

// The exiting thread's own stack may be tiny, and demangling takes a deep one.
static void print_summary_on_large_stack(void) {
  char *stack = mmap(NULL, SUMMARY_STACK_BYTES, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (stack == MAP_FAILED) return;
  call_on_stack(NULL, print_summary, stack + SUMMARY_STACK_BYTES);
  munmap(stack, SUMMARY_STACK_BYTES);
}

static void after_all_destructors(int status, void *unused) {
  (void)unused;
  if (!process_is_current() || !store_is_open()) return;
  housekeeping_stop();
  store_header()->exit_status = status;
  if (store_finish() && options.summary) print_summary_on_large_stack();
}

void exit_watch_process(void) { on_exit(after_all_destructors, NULL); }
