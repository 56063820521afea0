// Commands that are counted but cannot be timed, and why.
#pragma once

enum untimed {
  TIMED,
  UNTIMED_UNKNOWN_LIST,
  UNTIMED_CHANGEABLE_LIST,
  UNTIMED_OVERLAPPING_RUNS,
  UNTIMED_FOREIGN_EVENT,
  UNTIMED_EVENT_REUSED,
  UNTIMED_NO_EVENT,
  UNTIMED_NO_TIMESTAMP,
  UNTIMED_LIST_DESTROYED,
  UNTIMED_DURING_CAPTURE,
  UNTIMED_INDIRECT,
  UNTIMED_PREFETCH,
  UNTIMED_BY_CHOICE, // the options' or the budget's, and so no gap
  UNTIMED_REASONS,
};

void untimed_record_gap(enum untimed reason);
