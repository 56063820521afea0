// A pool that holds much that it cannot use.
#include "report/findings/pools.h"
#include "report/support/words.h"

enum { LEAST_UNUSED = 1 << 30 };

#define EXPANDABLE "Set PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True"

static double unused_bytes(const struct pool_failure_row *failure) {
  return (double)failure->reserved_bytes - (double)failure->live_bytes;
}

bool pool_failure_is_fragmentation(const struct pool_failure_row *failure) {
  return unused_bytes(failure) >= (double)failure->requested_bytes &&
         unused_bytes(failure) >= (double)failure->reserved_bytes / 5;
}

static void report_failure(struct report *report, const struct pool_failure_row *failure) {
  struct arena *arena = &report->arena;
  finding_add(
      report,
      &(struct finding){
          "fragmentation", failure->went_on ? SEVERITY_WARNING : SEVERITY_ERROR,
          arena_printf(
              arena,
              "The pool had %s unused, but no piece of the %s asked for. It cannot give "
              "back a segment that has a live tensor, and %s of those pinned down %s%s.",
              bytes_words(unused_bytes(failure)).text, bytes_words(failure->requested_bytes).text,
              bytes_words(failure->live_bytes).text, bytes_words(failure->reserved_bytes).text,
              pool_holders_words(arena, failure)),
          EXPANDABLE ", or make long-lived tensors before the large temporary ones.",
          .count = failure->count, .bytes = unused_bytes(failure), .time_ms = NAN,
          .stack = failure->holders.count ? failure->holders.rows[0]->stack : failure->stack});
}

// A pool grows only when none of its free blocks fits a request.
static void judge_peaks(struct report *report, const struct pool_row *pool) {
  double unused = (double)pool->peak_reserved_bytes - (double)pool->peak_bytes;
  if (unused < LEAST_UNUSED || unused < (double)pool->peak_bytes) return;
  finding_add(report,
              &(struct finding){
                  "fragmentation", SEVERITY_WARNING,
                  arena_printf(&report->arena,
                               "The pool grew to %s, although its tensors never took more than %s: "
                               "what it had free did not fit the sizes asked for.",
                               bytes_words(pool->peak_reserved_bytes).text,
                               bytes_words(pool->peak_bytes).text),
                  EXPANDABLE ", or pad inputs to a few shapes.", .count = NAN, .bytes = unused,
                  .time_ms = NAN, .stack = pool->grower});
}

void find_fragmentation(struct report *report) {
  LIST_EACH (pool, report->pools.pools) {
    const struct pool_failure_row *worst = NULL;
    LIST_EACH (failure, report->pools.failures)
      if (failure->pool == pool && pool_failure_is_fragmentation(failure) &&
          (!worst || unused_bytes(failure) > unused_bytes(worst)))
        worst = failure;
    if (worst)
      report_failure(report, worst);
    else
      judge_peaks(report, pool);
  }
}
