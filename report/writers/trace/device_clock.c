#include "report/writers/trace/device_clock.h"

#include <math.h>
#include <stddef.h>

// Two crystals, each within the usual 50 parts in a million.
static const double greatest_drift = 100e-6;

void trace_clock_cover(struct trace_clock *clock, uint64_t start_ns, uint64_t end_ns) {
  if (!clock->is_covered || start_ns < clock->first_ns) clock->first_ns = start_ns;
  if (end_ns > clock->last_ns) clock->last_ns = end_ns;
  clock->is_covered = true;
}

static double since_first(const struct trace_clock *clock, uint64_t ns) {
  return (double)(int64_t)(ns - clock->first_ns);
}

static double window_ns(const struct trace_clock *clock) {
  return ((double)(clock->last_ns - clock->first_ns) + 1) / CLOCK_WINDOWS;
}

// A running program adds commands beyond what was covered.
static double window_at(const struct trace_clock *clock, uint64_t ns) {
  double window = since_first(clock, ns) / window_ns(clock);
  return window < 0 ? 0 : window < CLOCK_WINDOWS ? window : CLOCK_WINDOWS - 1e-6;
}

static void raise_offset(double *offset, double least) {
  if (least > *offset) *offset = least;
}

void trace_clock_pin(struct trace_clock *clock, double first_host_ns) {
  for (size_t i = 0; i <= CLOCK_WINDOWS; i++) clock->offsets[i] = first_host_ns;
}

void trace_clock_bound(struct trace_clock *clock, uint64_t start_ns, double call_host_ns) {
  if (!clock->is_bounded) trace_clock_pin(clock, -INFINITY);
  clock->is_bounded = true;
  size_t window = (size_t)window_at(clock, start_ns);
  double least = call_host_ns - since_first(clock, start_ns);
  raise_offset(&clock->offsets[window], least);
  raise_offset(&clock->offsets[window + 1], least);
}

// A bound also holds at other times, less what the clocks can have drifted in between.
void trace_clock_settle(struct trace_clock *clock) {
  double *offsets = clock->offsets, drift = greatest_drift * window_ns(clock);
  for (size_t i = 1; i <= CLOCK_WINDOWS; i++) raise_offset(&offsets[i], offsets[i - 1] - drift);
  for (size_t i = CLOCK_WINDOWS; i > 0; i--) raise_offset(&offsets[i - 1], offsets[i] - drift);
}

double trace_clock_to_host(const struct trace_clock *clock, uint64_t ns) {
  double window = window_at(clock, ns);
  const double *edges = &clock->offsets[(size_t)window];
  return since_first(clock, ns) + edges[0] + (edges[1] - edges[0]) * (window - (size_t)window);
}
