// The page's data on memory: who holds it, and how much over time.
#include "report/support/numbers.h"
#include "report/writers/html/data.h"

enum { SERIES_DRAWN = 6 }; // the page has as many colours

static json_t *device_index(const struct device_row *device) {
  return device ? json_of_count(device->index) : json_null();
}

#define HELD(row)                                                                                  \
  COUNT("count", (row)->count), COUNT("bytes", (row)->bytes),                                      \
      COUNT("live_bytes", (row)->live_bytes), COUNT("leaked_bytes", (row)->leaked_bytes),          \
      COUNT("bytes_at_peak", (row)->bytes_at_peak), STACK_INDEX(data, (row)->stack)

static void add_holders(struct page_data *data) {
  const struct report *report = data->report;
  json_t *rows = new_table(data, "allocations");
  LIST_EACH (row, report->allocations)
    append(rows, OBJECT(TEXT("function", row->function), TEXT("kind", memory_kind_name(row->kind)),
                        "device", device_index(row->device),
                        FLAG("is_pool", pools_explain(report, row->stack)), HELD(row)));
  rows = new_table(data, "pooled");
  LIST_EACH (row, report->pools.pooled)
    append(rows, OBJECT(TEXT("noun", pooled_noun(row->pool)), "device",
                        device_index(row->pool->device), HELD(row)));
  rows = new_table(data, "objects");
  LIST_EACH (row, report->evidence.objects)
    if (row->live_count)
      append(rows, OBJECT(TEXT("kind", object_kind_name(row->kind)), COUNT("count", row->count),
                          COUNT("live_count", row->live_count), STACK_INDEX(data, row->stack)));
}

// Takes `most`, an array with a point for each step.
static json_t *series_value(const struct page_data *data, const struct process_row *process,
                            const char *name, double step_ms, json_t *most, uint64_t final_bytes) {
  double start_ms = axis_start_ms(data, process);
  // A process that was killed can have allocated after its last sign of life.
  double end_ms = larger(process->window_start_ms + process->totals.wall_ms,
                         step_ms * ((double)json_array_size(most) - 0.5));
  return OBJECT(TEXT("name", name), MS("start_ms", start_ms),
                MS("from_ms", start_ms + process->window_start_ms), MS("end_ms", start_ms + end_ms),
                MS("step_ms", step_ms), "most", most, COUNT("final_bytes", final_bytes));
}

static json_t *process_series(const struct page_data *data, const struct process_row *process) {
  const struct memory_series *series = &process->series;
  struct arena *arena = &data->report->arena;
  json_t *most = json_array();
  for (size_t i = 0; i < series->count; i++)
    append(most, json_of_count(series->points[i].most_bytes));
  const char *name = process->rank < 0 ? arena_printf(arena, "pid %d", process->pid)
                                       : arena_printf(arena, "rank %d", process->rank);
  return series_value(data, process, name, series->step_ms, most,
                      series->points[series->count - 1].last_bytes);
}

static json_t *pool_series(const struct page_data *data, const struct pool_row *pool,
                           bool reserved) {
  json_t *most = json_array();
  const struct profile_pool_bucket *last = &pool->points[pool->point_count - 1];
  for (const struct profile_pool_bucket *point = pool->points; point <= last; point++)
    append(most, json_of_count(reserved ? point->most_reserved_bytes : point->most_bytes));
  const char *device =
      pool->device && data->report->devices.count > 1
          ? arena_printf(&data->report->arena, " on device %zu", pool->device->index)
          : "";
  const char *name = arena_printf(&data->report->arena, "%s by %s%s",
                                  reserved ? "reserved" : "allocated", pool->pool, device);
  return series_value(data, pool->process, name, pool->step_ms, most,
                      reserved ? last->last_reserved_bytes : last->last_bytes);
}

static int highest_peak_first(const void *first, const void *second) {
  const struct process_row *a = first, *b = second;
  return descending((double)a->totals.peak_bytes, (double)b->totals.peak_bytes);
}

void add_memory_data(struct page_data *data) {
  struct report *report = data->report;
  add_holders(data);
  LIST(struct process_row) drawn = {0};
  LIST_EACH (process, report->processes)
    if (process->series.count) LIST_ADD(&report->arena, drawn, process);
  LIST_SORT(drawn, highest_peak_first);
  if (drawn.count > SERIES_DRAWN) drawn.count = SERIES_DRAWN;
  json_t *rows = new_table(data, "series");
  LIST_EACH (process, drawn) append(rows, process_series(data, process));

  rows = new_table(data, "pool_series");
  LIST_EACH (pool, report->pools.pools) {
    if (!pool->point_count || json_array_size(rows) + 2 > SERIES_DRAWN) continue;
    append(rows, pool_series(data, pool, false));
    if (pool->flags & POOL_HAS_RESERVED) append(rows, pool_series(data, pool, true));
  }
}
