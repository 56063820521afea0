#include "report/writers/json_rows.h"

ROW(sample_value, host_sample_row,
    OBJECT(TEXT("state", host_state_name(r->at.state)), MS("time_ms", r->time_ms),
           MS("idle_device_ms", r->idle_device_ms), TEXT("call", r->at.call), "call_before",
           json_of_stack(frames, r->at.call_before), "call_after",
           json_of_stack(frames, r->at.call_after), STACK(r->at.stack)))

const struct json_table json_host_samples =
    TABLE("host_samples", ROWS, host_samples.rows, sample_value);

ROW(cost_value, sampling_cost,
    OBJECT(COUNT("samples", r->samples), COUNT("dropped", r->dropped), MS("cpu_ms", r->cpu_ms),
           "share", json_of_measure(r->wall_ms > 0 ? r->cpu_ms / r->wall_ms : NAN, UNIT_RATIO)))

static bool has_no_samples(const struct report *report) {
  return !report->host_samples.cost.samples;
}

const struct json_table json_sampling =
    TABLE("sampling", ONE_ROW, host_samples.cost, cost_value, has_no_samples);
