#include "report/writers/json_rows.h"

ROW(pool_value, pool_row, OBJECT(TEXT("pool", r->pool), COUNT("allocations", r->allocations)))
ROW(pooled_value, pooled_row, OBJECT(TEXT("pool", r->pool), STACK(r->stack)))
ROW(steps_value, steps, OBJECT(COUNT("count", r->count)))

static bool has_no_steps(const struct report *report) { return !report->pools.steps.count; }

const struct json_table json_pools = TABLE("pools", ROWS, pools.pools, pool_value);
const struct json_table json_pooled = TABLE("pooled", ROWS, pools.pooled, pooled_value);
const struct json_table json_steps =
    TABLE("steps", ONE_ROW, pools.steps, steps_value, has_no_steps);
