// Tells a run's steady phase from its start-up and its ending.
//
// The middle half of the work gives the run's pace. The phase is extended from there in both
// directions, as long as the added steps keep up a fraction of that pace on average. So a pause
// that recurs is inside the phase, and a pause that follows a little early work is not.
#include "report/model/source.h"

enum { LEAST_STEADY_MS = 50 };

// A run may slow down a good deal before its end counts as an ending.
static const double least_starting_pace = 0.25, least_ending_pace = 0.05;

// What measures a step's commands: its launches or, in a run with none, whether it has any.
static double commands_in(const struct history_step *step, bool any_launch) {
  return any_launch ? (double)step->launches : step->first_ms >= 0;
}

// One past the last step that has work, and at least one past `first`.
static size_t past_last_work(const struct history *history, size_t first) {
  size_t past = history->count;
  while (first + 1 < past && history->steps[past - 1].first_ms < 0) past--;
  return past;
}

// From the first step that has work to the last.
static double working_span_ms(const struct history *history) {
  size_t first = 0;
  while (first + 1 < history->count && history->steps[first].first_ms < 0) first++;
  return (double)(past_last_work(history, first) - first) * history->step_ms;
}

static size_t step_reaching(const double work[], size_t count, double share) {
  size_t i = 0;
  for (double sum = work[0]; sum < share && i + 1 < count;) sum += work[++i];
  return i;
}

// The share of the time in which kernels ran, from step `first` to the last step with work.
static double utilization_from(const struct history *history, size_t first) {
  size_t past = past_last_work(history, first);
  double busy_ms = 0;
  for (size_t i = first; i < past; i++) busy_ms += history->steps[i].busy_ms;
  return busy_ms / ((double)(past - first) * history->step_ms);
}

static double device_ms_of(const struct history *history, const struct history_step *step) {
  return history->devices > 0 && !history->estimated ? step->active_ms
                                                     : step->cause_ms[CAUSE_WAITING];
}

// Each step's share of the work: of the commands submitted, and of the time that they took.
static bool weigh_steps(const struct history *history, double work[]) {
  const struct history_step *steps = history->steps;
  bool any_launch = false;
  double commands = 0, device_ms = 0, kernel_ms = 0;
  for (size_t i = 0; i < history->count; i++) any_launch |= steps[i].launches > 0;
  for (size_t i = 0; i < history->count; i++) {
    commands += commands_in(&steps[i], any_launch);
    device_ms += device_ms_of(history, &steps[i]);
    kernel_ms += steps[i].busy_ms;
  }
  if (!(commands > 0)) return false;
  for (size_t i = 0; i < history->count; i++)
    work[i] = commands_in(&steps[i], any_launch) / commands;
  // Where the device is mostly idle, one upload at the start can be much of its time, so that time
  // counts for less.
  double device_weight = smaller(device_ms / working_span_ms(history), 0.5);
  // The kernels' time makes up for that if the device was idle only before the launches began.
  // They may all be queued in one step, and run through many.
  double utilization = utilization_from(history, step_reaching(work, history->count, 0.25));
  double kernel_weight =
      history->estimated ? 0 : clamped(utilization, device_weight, 0.5) - device_weight;
  for (size_t i = 0; i < history->count; i++) {
    work[i] *= 1 - device_weight - kernel_weight;
    if (device_ms > 0) work[i] += device_weight * device_ms_of(history, &steps[i]) / device_ms;
    if (kernel_ms > 0) work[i] += kernel_weight * steps[i].busy_ms / kernel_ms;
  }
  return true;
}

// Moves `edge` in `direction`, to where the work gained most exceeds `price` for each step added.
static size_t extend_edge(const double work[], size_t count, size_t edge, int direction,
                          double price) {
  double gain = 0, best = 0;
  for (size_t i = edge + direction; i < count; i += direction) {
    gain += work[i] - price;
    if (gain > best) best = gain, edge = i;
  }
  return edge;
}

// `outside_ms` of this step lie outside the phase. Builds and allocations are taken to lie there,
// as far as they fit.
static void add_step(struct phase *phase, const struct history_step *step, double outside_ms) {
  phase->busy_ms += step->busy_ms;
  phase->active_ms += step->active_ms;
  phase->preparing_ms += larger(step->preparing_ms - outside_ms, 0);
  phase->launches += step->launches;
  for (int cause = 0; cause < CAUSE_COUNT; cause++)
    phase->cause_ms[cause] +=
        larger(step->cause_ms[cause] - (cause == CAUSE_WAITING ? 0 : outside_ms), 0);
}

static struct phase with_devices(struct phase phase, const struct history *history) {
  phase.device_ms = phase.length_ms * history->devices;
  phase.active_ms = smaller(phase.active_ms, phase.device_ms);
  phase.busy_ms = smaller(phase.busy_ms, phase.active_ms);
  return phase;
}

struct phase steady_phase(const struct history *history) {
  double work[PROFILE_HISTORY_BUCKETS] = {0};
  if (!weigh_steps(history, work)) return (struct phase){0};
  size_t count = history->count;
  size_t first = step_reaching(work, count, 0.25), last = step_reaching(work, count, 0.75);
  double pace = 0.5 / (double)(last - first + 1);
  first = extend_edge(work, count, first, -1, least_starting_pace * pace);
  last = extend_edge(work, count, last, +1, least_ending_pace * pace);

  const struct history_step *steps = history->steps;
  double step_ms = history->step_ms, before_ms = larger(steps[first].first_ms, 0);
  double after_ms = steps[last].last_ms < 0 ? 0 : step_ms - steps[last].last_ms;
  struct phase phase = {(double)first * step_ms + before_ms,
                        .end_ms = (double)(last + 1) * step_ms - after_ms};
  phase.length_ms = phase.end_ms - phase.start_ms;
  if (phase.length_ms < LEAST_STEADY_MS) return (struct phase){0};
  for (size_t i = first; i <= last; i++)
    add_step(&phase, &steps[i], (i == first ? before_ms : 0) + (i == last ? after_ms : 0));
  return with_devices(phase, history);
}

struct phase window_phase(const struct history *history, double start_ms, double length_ms) {
  struct phase phase = {start_ms, start_ms + length_ms, .length_ms = length_ms};
  for (size_t i = 0; i < history->count; i++) add_step(&phase, &history->steps[i], 0);
  return with_devices(phase, history);
}
