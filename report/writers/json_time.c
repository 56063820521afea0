// The tables that say where the time went.
#include "report/writers/json_rows.h"

ROW(verdict_value, run_verdict,
    OBJECT(TEXT("bound", bound_name(r->bound)), "share", json_of_measure(r->share, UNIT_RATIO),
           TEXT("message", r->message), TEXT("detail", r->detail)))

ROW(steady_value, phase,
    OBJECT(MS("start_ms", r->start_ms), MS("end_ms", r->end_ms), "gpu_utilization",
           json_of_measure(phase_utilization(r), UNIT_PERCENT)))

static bool has_no_steady_phase(const struct report *report) {
  return report->steady.length_ms == 0;
}

#define TIME_PARTS                                                                                 \
  MS("wall_ms", r->wall_ms), MS("compiling_ms", r->part_ms[TIME_COMPILING]),                       \
      MS("allocating_ms", r->part_ms[TIME_ALLOCATING]),                                            \
      MS("copying_ms", r->part_ms[TIME_COPYING]), MS("waiting_ms", r->part_ms[TIME_WAITING]),      \
      MS("other_api_ms", r->part_ms[TIME_OTHER_API]),                                              \
      MS("own_code_ms", r->part_ms[TIME_OWN_CODE]),                                                \
      MS("communication_ms", r->part_ms[TIME_COMMUNICATING])

ROW(time_value, totals, OBJECT(TIME_PARTS))

ROW(thread_value, thread_row,
    OBJECT("pid", json_integer(r->pid), "tid", json_integer(r->tid), TEXT("name", r->name),
           TIME_PARTS, COUNT("submissions", r->submissions), COUNT("threads", r->thread_count)))

ROW(in_progress_value, in_progress_row,
    OBJECT("pid", json_integer(r->pid), "tid", json_integer(r->tid), "rank",
           count_unless(r->rank < 0, r->rank), TEXT("api", r->api), TEXT("name", r->name),
           MS("for_ms", r->for_ms), STACK(r->stack)))

ROW(line_value, line_row,
    OBJECT(TEXT("api", r->api), TEXT("name", r->name), TEXT("kind", line_kind_name(r->kind)),
           COUNT("count", r->count), COUNT("bytes", r->bytes), MS("host_ms", r->times.host_ms),
           MS("waiting_ms", r->times.waiting_ms), MS("device_ms", r->times.device_ms),
           MS("idle_before_ms", r->times.idle_before_ms), "estimated",
           json_boolean(r->times.estimated),
           TEXT("operator", r->stack ? r->stack->operator_name : NULL), STACK(r->stack)))

ROW(history_value, history_row,
    OBJECT("pid", json_integer(r->pid), MS("start_ms", r->start_ms), MS("end_ms", r->end_ms),
           COUNT("kernel_submissions", r->kernel_submissions),
           COUNT("bytes_transferred", r->bytes_transferred), MS("busy_ms", r->busy_ms),
           COUNT("live_bytes", r->live_bytes)))

const struct json_table json_verdict = TABLE("verdict", ONE_ROW, verdict, verdict_value);
const struct json_table json_steady =
    TABLE("steady", ONE_ROW, steady, steady_value, has_no_steady_phase);
const struct json_table json_time = TABLE("time", ONE_ROW, totals, time_value);
const struct json_table json_threads = TABLE("threads", ROWS, threads, thread_value);
const struct json_table json_in_progress =
    TABLE("in_progress", ROWS, in_progress, in_progress_value);
const struct json_table json_lines = TABLE("lines", ROWS, lines, line_value);
const struct json_table json_history = TABLE("history", ROWS, history, history_value);
