// The page's data on activity over time: the histories of all processes, summed on one axis.
#include "report/support/numbers.h"
#include "report/writers/html/data.h"

enum { MOST_BINS = 2 * PROFILE_HISTORY_BUCKETS };

enum column {
  HOST_MS,   // wall time, summed over the running processes
  DEVICE_MS, // that time, multiplied by each process's devices at work
  BUSY_MS,
  ACTIVE_MS,
  LAUNCHES,
  BYTES,
  CAUSES,
  COLUMN_COUNT = CAUSES + CAUSE_COUNT,
};

struct bins {
  double step_ms; // bin i covers from i * step_ms
  double value[MOST_BINS][COLUMN_COUNT];
};

static void spread(struct bins *bins, double from_ms, double to_ms,
                   const double amounts[COLUMN_COUNT]) {
  if (!(to_ms > from_ms && from_ms >= 0)) return;
  for (size_t i = (size_t)smaller(from_ms / bins->step_ms, MOST_BINS); i < MOST_BINS; i++) {
    double inside_ms = smaller(to_ms, (double)(i + 1) * bins->step_ms) -
                       larger(from_ms, (double)i * bins->step_ms);
    if (inside_ms < 0 && (double)i * bins->step_ms > from_ms) return;
    for (int column = 0; column < COLUMN_COUNT; column++)
      bins->value[i][column] += amounts[column] * larger(inside_ms, 0) / (to_ms - from_ms);
  }
}

static double end_ms(const struct process_row *process) {
  return process->window_start_ms + process->totals.wall_ms;
}

static void add_process(struct bins *bins, const struct process_row *process, double start_ms) {
  const struct history *history = &process->history;
  for (size_t i = 0; i < history->count; i++) {
    const struct history_step *step = &history->steps[i];
    double from_ms = larger((double)i * history->step_ms, process->window_start_ms);
    double to_ms = i + 1 < history->count ? (double)(i + 1) * history->step_ms : end_ms(process);
    double amounts[COLUMN_COUNT] = {to_ms - from_ms,        (to_ms - from_ms) * history->devices,
                                    step->busy_ms,          step->active_ms,
                                    (double)step->launches, (double)step->bytes};
    for (int cause = 0; cause < CAUSE_COUNT; cause++)
      amounts[CAUSES + cause] = step->cause_ms[cause];
    spread(bins, start_ms + from_ms, start_ms + to_ms, amounts);
  }
}

// A history has a call's time only once it has returned.
static void add_call(struct bins *bins, const struct in_progress_row *call, double start_ms) {
  if (call->part >= TIME_OTHER_API) return;
  double amounts[COLUMN_COUNT] = {0}, to_ms = start_ms + end_ms(call->process);
  double ms = amounts[CAUSES + call->part] = smaller(call->for_ms, call->process->totals.wall_ms);
  spread(bins, to_ms - ms, to_ms, amounts);
}

static json_t *bin_value(const double value[COLUMN_COUNT], double from_ms, double to_ms) {
  json_t *causes = json_array();
  for (int cause = 0; cause < CAUSE_COUNT; cause++) append(causes, number(value[CAUSES + cause]));
  return OBJECT(MS("from", from_ms), MS("to", to_ms), MS("host_ms", value[HOST_MS]),
                MS("device_ms", value[DEVICE_MS]), MS("busy_ms", value[BUSY_MS]),
                MS("active_ms", value[ACTIVE_MS]), "launches", number(value[LAUNCHES]), "bytes",
                number(value[BYTES]), "cause_ms", causes);
}

void add_activity_data(struct page_data *data) {
  struct report *report = data->report;
  struct bins *bins = arena_alloc(&report->arena, sizeof *bins);
  json_t *rows = new_table(data, "activity");
  double from_ms = INFINITY, to_ms = 0;
  LIST_EACH (process, report->processes) {
    double start_ms = axis_start_ms(data, process);
    // The report's steady phase is one process's, counted from that process's start.
    if (process->steady.length_ms > 0 && process->steady.start_ms == report->steady.start_ms)
      set(data->root, "steady",
          OBJECT(MS("from", start_ms + report->steady.start_ms),
                 MS("to", start_ms + report->steady.end_ms), "utilization",
                 number(phase_utilization(&report->steady))));
    if (!process->history.count) continue;
    from_ms = smaller(from_ms, start_ms + process->window_start_ms);
    to_ms = larger(to_ms, start_ms + end_ms(process));
    bins->step_ms = larger(bins->step_ms, process->history.step_ms);
  }
  bins->step_ms = larger(bins->step_ms, to_ms / MOST_BINS);
  if (!(bins->step_ms > 0)) return;
  LIST_EACH (process, report->processes) add_process(bins, process, axis_start_ms(data, process));
  LIST_EACH (call, report->in_progress) add_call(bins, call, axis_start_ms(data, call->process));
  for (size_t i = 0; i < MOST_BINS; i++) {
    double bin_from_ms = larger((double)i * bins->step_ms, from_ms);
    double bin_to_ms = smaller((double)(i + 1) * bins->step_ms, to_ms);
    if (bin_to_ms > bin_from_ms) append(rows, bin_value(bins->value[i], bin_from_ms, bin_to_ms));
  }
}
