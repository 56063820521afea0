#include "report/writers/json_rows.h"

static json_t *device_value(const struct pool_row *pool) {
  return pool && pool->device ? json_of_count(pool->device->index) : json_null();
}

#define MEAN(key, mean) key, json_of_measure(mean, UNIT_RATIO)

ROW(pool_value, pool_row,
    OBJECT(TEXT("pool", r->pool), "device", device_value(r), COUNT("allocations", r->allocations),
           COUNT("peak_bytes", r->peak_bytes), "peak_reserved_bytes",
           count_unless(!(r->flags & POOL_HAS_RESERVED), r->peak_reserved_bytes),
           COUNT("live_bytes", r->live_bytes)))

ROW(pooled_value, pooled_row,
    OBJECT(TEXT("pool", r->pool ? r->pool->pool : NULL), "device", device_value(r->pool),
           TEXT("operator", r->stack ? r->stack->operator_name : NULL), COUNT("count", r->count),
           COUNT("bytes", r->bytes), COUNT("live_count", r->live_count),
           COUNT("live_bytes", r->live_bytes), COUNT("bytes_at_peak", r->bytes_at_peak),
           STACK(r->stack)))

ROW(steps_value, steps,
    OBJECT(COUNT("count", r->count), MS("median_ms", r->median_ms), MS("p95_ms", r->p95_ms),
           MS("mean_ms", r->each.time_ms), MS("warm_up_ms", r->warm_up_ms),
           MEAN("kernel_submissions", r->each.kernel_submissions),
           MEAN("bytes_transferred", r->each.bytes_transferred),
           MEAN("allocations", r->each.allocations),
           MEAN("bytes_allocated", r->each.bytes_allocated),
           MEAN("bytes_kept", r->each.bytes_kept)))

static bool has_no_steps(const struct report *report) { return !report->pools.steps.count; }

const struct json_table json_pools = TABLE("pools", ROWS, pools.pools, pool_value);
const struct json_table json_pooled = TABLE("pooled", ROWS, pools.pooled, pooled_value);
const struct json_table json_steps =
    TABLE("steps", ONE_ROW, pools.steps, steps_value, has_no_steps);
