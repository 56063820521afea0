#include "hooks/level_zero/untimed.h"

#include "preload/record/gaps.h"

SLOW_PATH static void record_gap(enum untimed reason) {
#define GAP(code, why)                                                                             \
  gap_record("level_zero_" code, why);                                                             \
  break
  switch (reason) {
  case UNTIMED_UNKNOWN_LIST:
    GAP("unknown_list", "commands on a list whose creation was not seen are counted once, when "
                        "they are appended, and neither timed nor seen to finish");
  case UNTIMED_CHANGEABLE_LIST:
    GAP("changeable_list", "commands on mutable and cloneable lists are not timed, and are counted "
                           "as they were first recorded");
  case UNTIMED_OVERLAPPING_RUNS:
    GAP("overlapping_runs", "a list was executed again while it was still running, so only its "
                            "last run is timed; wait for it in between to time them all");
  case UNTIMED_FOREIGN_EVENT:
    GAP("event_without_timestamps",
        "some commands are not timed, because their event was made in a way that gputrace did not "
        "see, or holds timestamps that the host cannot read");
  case UNTIMED_EVENT_REUSED:
    GAP("event_reused", "some commands are not timed, because their event was reset by a list or "
                        "signalled again before its timestamp could be read; in SYCL, a queue "
                        "without enable_profiling avoids that");
  case UNTIMED_NO_EVENT:
    GAP("no_timing_event", "some commands are not timed, because the driver refused an event for "
                           "them or their list had too many unfinished commands");
  case UNTIMED_NO_TIMESTAMP:
    GAP("no_timestamp", "the driver gave no timestamp for some commands that had finished");
  case UNTIMED_LIST_DESTROYED:
    GAP("list_destroyed", "a list or its context was destroyed before its last commands could be "
                          "timed; wait for it first");
  case UNTIMED_DURING_CAPTURE:
    GAP("during_capture", "commands appended while a graph is being captured are not timed");
  case UNTIMED_INDIRECT:
    GAP("indirect_launches", "only the device knows how many kernels of a multiple indirect launch "
                             "ran: all that it names are counted, and none is timed");
  case UNTIMED_PREFETCH: GAP("prefetch", "prefetches take no event, so they are not timed");
  default: break;
  }
}

void untimed_record_gap(enum untimed reason) {
  static PER_PROCESS atomic_bool told[UNTIMED_REASONS];
  if (!told[reason] && !atomic_exchange(&told[reason], true)) record_gap(reason);
}
