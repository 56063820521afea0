// Puts the events of one context on the host's clock. A driver gives only the time between two
// events, as a float, so each is measured from an anchor: a recent event whose host time is known.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Zeroed, it has no anchor yet. Dates are nanoseconds since 1970.
struct event_clock {
  int64_t anchor_ns;
  int64_t last_recorded_ns;
};

// What is known of one timed command.
struct event_pair {
  int64_t recorded_ns; // when the host recorded the command's first event
  int64_t launched_ns; // the command cannot have started before this
  int64_t since_anchor_ns, length_ns;
  int64_t empty_length_ns; // the time between two events with no command between them
};

struct interval_ns {
  int64_t start, end;
};

// The date of the pair's first event. The pair also corrects the clock: no event happens before it
// was recorded, or after `now_ns`.
static inline int64_t event_clock_date(struct event_clock *clock, const struct event_pair *pair,
                                       int64_t now_ns) {
  // The two clocks drift apart by less than this. The anchor is moved back by that much, since an
  // early anchor is corrected below and a late one would go unnoticed.
  enum { DRIFT_ONE_IN = 20000 };
  if (clock->last_recorded_ns && pair->recorded_ns > clock->last_recorded_ns)
    clock->anchor_ns -= (pair->recorded_ns - clock->last_recorded_ns) / DRIFT_ONE_IN;
  clock->last_recorded_ns = pair->recorded_ns;
  int64_t date = clock->anchor_ns + pair->since_anchor_ns;
  if (date > now_ns - pair->length_ns) date = now_ns - pair->length_ns;
  if (date < pair->recorded_ns) date = pair->recorded_ns;
  clock->anchor_ns = date - pair->since_anchor_ns;
  return date;
}

// When the command itself ran. On an idle stream the first event happens at once, while the command
// is still on its way.
static inline struct interval_ns event_pair_command(const struct event_pair *pair, int64_t date) {
  enum { SHORTEST_COMMAND_NS = 1000 };
  int64_t end = date + pair->length_ns, start = date + pair->empty_length_ns;
  if (start < pair->launched_ns) start = pair->launched_ns;
  if (start > end - SHORTEST_COMMAND_NS) start = end - SHORTEST_COMMAND_NS;
  return (struct interval_ns){start > date ? start : date, end};
}
