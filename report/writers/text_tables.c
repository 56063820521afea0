#include <math.h>

#include "report/model/owners.h"
#include "report/writers/text.h"

// Counts a row, and says whether it is still within the limit.
struct quota {
  size_t left, omitted;
};

static bool quota_take(struct quota *quota) {
  if (!quota->left) quota->omitted++;
  return quota->left && quota->left--;
}

static void put_count(struct table *table, uint64_t count) {
  table_words(table, count_words((double)count));
}

static void put_bytes(struct table *table, uint64_t bytes) {
  table_words(table, bytes_words((double)bytes));
}

static void put_time(struct table *table, double ms) { table_words(table, time_words(ms)); }

static void put_share(struct table *table, double part, double whole) {
  table_words(table, percent_words(whole > 0 ? 100 * part / whole : NAN));
}

static void put_field(struct table *table, const struct totals *totals, const char *key) {
  const struct summary_field *field = summary_field_find(key);
  table_words(table, measure_words(field->value(totals), field->unit));
}

void text_peak(const struct page *page, const struct report *report, size_t limit) {
  double peak = (double)report->totals.peak_bytes;
  if (!report->totals.peak_bytes) return;
  page_heading(page, "Who owned the peak of %s%s", bytes_words(peak).text,
               report->processes.count > 1 ? arena_printf(page->arena, " (in pid %d, the highest)",
                                                          report->peak_process->pid)
                                           : "");
  struct table table = {.page = page,
                        .headings = {"at peak", "share", "allocations", "<kind", "<where"}};
  struct quota quota = {limit, 0};
  struct owners owners = owners_of_peak(page->arena, report);
  LIST_EACH (row, owners.list) {
    if (!quota_take(&quota)) continue;
    put_bytes(&table, row->bytes);
    put_share(&table, (double)row->bytes, peak);
    put_count(&table, row->count);
    table_text(&table, memory_kind_name(row->kind));
    table_stack(&table, row->stack);
  }
  table_print(&table, quota.omitted);
}

void text_live(const struct page *page, const struct report *report, size_t limit) {
  struct owners owners = owners_of_live(page->arena, report);
  if (!owners.list.count) return;
  page_heading(page, "Still allocated: %s",
               bytes_words((double)totals_live_bytes(&report->totals)).text);
  struct table table = {.page = page, .headings = {"bytes", "count", "<kind", "<where"}};
  struct quota quota = {limit, 0};
  LIST_EACH (row, owners.list) {
    if (!quota_take(&quota)) continue;
    put_bytes(&table, row->bytes);
    put_count(&table, row->count);
    table_text(&table, memory_kind_name(row->kind));
    table_stack(&table, row->stack);
  }
  table_print(&table, quota.omitted);
}

// Where kernels of different programs share a name and one is much slower, their row alone would
// mislead.
static void note_programs(const struct page *page, const struct kernel_row *kernel,
                          double least_ms) {
  uint64_t program = kernel->variants.count ? kernel->variants.rows[0]->program : 0, count = 0;
  double time_ms = 0;
  LIST_EACH (variant, kernel->variants) {
    if (variant->program != program) continue;
    count += variant->count;
    time_ms += variant->time_ms;
  }
  double others_ms = kernel->time_ms - time_ms, others = (double)(kernel->count - count);
  if (program && others > 0 && time_ms / (double)count > 2 * others_ms / others &&
      time_ms >= least_ms)
    page_paragraph(page, "%s is in several programs. That of %s launch%s took %s of its time.",
                   kernel->short_name, count_words((double)count).text, count == 1 ? "" : "es",
                   percent_words(100 * time_ms / kernel->time_ms).text);
}

static const char *size_words(struct arena *arena, const uint32_t size[3]) {
  const char *words = arena_printf(arena, "%u", size[0]);
  for (int i = 1; i < (size[2] > 1 ? 3 : size[1] > 1 ? 2 : 1); i++)
    words = arena_printf(arena, "%sx%u", words, size[i]);
  return words;
}

// The shape of the kernel's longest variant.
static const char *shape_words(struct arena *arena, const struct kernel_row *kernel) {
  const struct launch_shape *shape =
      kernel->variants.count ? &kernel->variants.rows[0]->shape : NULL;
  if (!shape || !shape->grid[0]) return "-";
  return arena_printf(arena, "%s%s%s%s", size_words(arena, shape->grid),
                      shape->block[0] ? " of " : "",
                      shape->block[0] ? size_words(arena, shape->block) : "",
                      kernel->variants.count > 1 ? "+" : "");
}

void text_kernels(const struct page *page, const struct report *report, size_t limit) {
  enum { LEAST_ROWS_WITH_NOTES = 10 }; // the summary at exit has no room for them
  if (!report->kernels.count) return;
  page_heading(page, "Kernels, by device time");
  struct table table = {
      .page = page,
      .headings = {"time", "share", "launches", "median", "95%", "first", "<shape", "<name"}};
  struct quota quota = {limit, 0};
  LIST_EACH (row, report->kernels) {
    if (!quota_take(&quota)) continue;
    table_estimate(&table, time_words(row->time_ms), row->covered > row->timed);
    put_share(&table, row->time_ms, report->totals.kernels.time_ms);
    put_count(&table, row->count);
    put_time(&table, row->median_ms);
    put_time(&table, row->p95_ms);
    put_time(&table, row->first_ms);
    table_text(&table, shortened(page->arena, shape_words(page->arena, row), 15));
    table_text(&table, row->short_name);
  }
  table_print(&table, quota.omitted);
  for (size_t i = 0; limit >= LEAST_ROWS_WITH_NOTES && i < limit && i < report->kernels.count; i++)
    note_programs(page, report->kernels.rows[i], report->totals.kernels.time_ms / 20);
}

static double property_of(const struct device_row *device, enum device_property property) {
  const struct device_description *description = &device->description;
  return device_property_known(description, property) ? (double)description->property[property]
                                                      : NAN;
}

// Only where all of the API's devices have the same peak, since the row covers them all.
static void note_share_of_peak(const struct page *page, const struct report *report,
                               const struct transfer_row *row) {
  double peak = 0, traffic = 2 * transfer_gb_s(row);
  LIST_EACH (device, report->devices) {
    double own = property_of(device, PROPERTY_PEAK_BANDWIDTH) / 1e9;
    if (device->api == row->api) peak = peak == 0 || peak == own ? own : NAN;
  }
  // Beyond the peak, the copies were served by a cache.
  if (traffic > 0 && traffic <= peak)
    page_paragraph(
        page, "device_to_device reads and writes each byte, so it reached %s of the memory's %s.",
        percent_words(100 * traffic / peak).text, measure_words(peak, UNIT_GB_S).text);
}

void text_transfers(const struct page *page, const struct report *report, size_t limit) {
  if (!report->transfers.count) return;
  page_heading(page, "Transfers");
  struct table table = {.page = page,
                        .headings = {"time", "count", "bytes", "bandwidth", "<direction", "<API"}};
  struct quota quota = {limit, 0};
  LIST_EACH (row, report->transfers) {
    if (!quota_take(&quota)) continue;
    table_estimate(&table, time_words(row->time_ms), row->covered > row->timed);
    put_count(&table, row->count);
    put_bytes(&table, row->bytes);
    table_words(&table, measure_words(transfer_gb_s(row), UNIT_GB_S));
    table_text(&table, direction_name(row->direction));
    table_text(&table, row->api);
  }
  table_print(&table, quota.omitted);
  LIST_EACH (row, report->transfers) {
    if (row->direction == WORK_DEVICE_TO_DEVICE) note_share_of_peak(page, report, row);
    if (row->moved_bytes > 0)
      page_paragraph(page,
                     row->direction == WORK_MAP ? "Maps for reading brought %s to the host."
                                                : "Unmaps after writing sent %s to the device.",
                     bytes_words(row->moved_bytes).text);
  }
}

void text_calls(const struct page *page, const struct report *report, size_t limit) {
  if (!report->calls.count) return;
  page_heading(page, "Calls, by host time");
  struct table table = {.page = page,
                        .headings = {"time", "share", "calls", "mean", "errors", "<function"}};
  struct quota quota = {limit, 0};
  LIST_EACH (row, report->calls) {
    if (!quota_take(&quota)) continue;
    put_time(&table, row->time_ms);
    put_share(&table, row->time_ms, report->totals.api_ms);
    put_count(&table, row->count);
    put_time(&table, row->count ? row->time_ms / (double)row->count : NAN);
    table_text(&table, row->errors ? count_words((double)row->errors).text : "");
    table_text(&table, row->name);
  }
  table_print(&table, quota.omitted);
}

void text_ranges(const struct page *page, const struct report *report, size_t limit) {
  if (!report->ranges.count) return;
  page_heading(page, "Ranges, by host time");
  struct table table = {.page = page,
                        .headings = {"time", "count", "median", "95%", "device", "launches",
                                     "copied", "allocated", "<name"}};
  struct quota quota = {limit, 0};
  LIST_EACH (row, report->ranges) {
    if (!quota_take(&quota)) continue;
    put_time(&table, row->time_ms);
    put_count(&table, row->count);
    put_time(&table, row->median_ms);
    put_time(&table, row->p95_ms);
    put_time(&table, row->device_ms);
    put_count(&table, row->kernel_submissions);
    put_bytes(&table, row->bytes_transferred);
    put_bytes(&table, row->bytes_allocated);
    table_text(&table, row->name);
  }
  table_print(&table, quota.omitted);
}

void text_groups(const struct page *page, const struct report *report, size_t limit) {
  struct table table = {.page = page, .headings = {"launches", "<group"}};
  struct quota quota = {limit, 0};
  LIST_EACH (row, report->groups) {
    if (!row->launches || !quota_take(&quota)) continue;
    put_count(&table, row->launches);
    table_text(&table, row->name);
  }
  if (!table.cells.count) return;
  page_heading(page, "Kernel groups");
  table_print(&table, quota.omitted);
}

static void put_totals(struct table *table, const struct totals *totals) {
  put_time(table, totals->api_ms);
  put_count(table, totals->kernels.submitted);
  put_field(table, totals, "total_execution_time_ms");
  put_bytes(table, totals->copies.bytes);
  put_bytes(table, totals->peak_bytes);
}

#define TOTALS_HEADINGS "in calls", "launches", "kernels", "copied", "peak"

void text_apis(const struct page *page, const struct report *report, size_t limit) {
  if (report->apis.count < 2) return;
  page_heading(page, "APIs");
  struct table table = {.page = page, .headings = {TOTALS_HEADINGS, "<API"}};
  struct quota quota = {limit, 0};
  LIST_EACH (row, report->apis) {
    if (!quota_take(&quota)) continue;
    put_totals(&table, &row->totals);
    table_text(&table, row->name);
  }
  table_print(&table, quota.omitted);
}

static void note_clock(const struct page *page, const struct device_row *device) {
  const char *reasons = throttle_words(page->arena, device->throttle_reasons);
  if (*reasons) page_paragraph(page, "Device %zu was throttled: %s.", device->index, reasons);
  if (device->clock_max_mhz)
    page_paragraph(page, "Device %zu ran at %u to %u MHz.", device->index, device->clock_min_mhz,
                   device->clock_max_mhz);
}

void text_devices(const struct page *page, const struct report *report, size_t limit) {
  if (!report->devices.count) return;
  bool many_hosts = false;
  LIST_EACH (row, report->devices) many_hosts |= row->host != report->devices.rows[0]->host;
  page_heading(page, "Devices");
  struct table table = {
      .page = page,
      .headings = {"#", "peak", "of memory", "busy", "span", "<API", "<type", "<name"}};
  struct quota quota = {limit, 0};
  LIST_EACH (row, report->devices) {
    if (!quota_take(&quota)) continue;
    put_count(&table, row->index);
    put_bytes(&table, row->peak_bytes);
    put_share(&table, (double)row->peak_bytes, property_of(row, PROPERTY_TOTAL_GLOBAL_MEMORY));
    table_estimate(&table,
                   percent_words(row->span_ms > 0 ? 100 * row->busy_ms / row->span_ms : NAN),
                   row->estimated);
    put_time(&table, row->span_ms);
    table_text(&table, row->api);
    table_text(&table, device_type_name(row->description.type));
    const char *name = row->description.name;
    table_text(&table, many_hosts ? arena_printf(page->arena, "%s on %s", name, row->host) : name);
  }
  table_print(&table, quota.omitted);
  LIST_EACH (row, report->devices)
    if (row->index < limit) note_clock(page, row);
}

void text_processes(const struct page *page, const struct report *report, size_t limit) {
  if (report->processes.count < 2) return;
  page_heading(page, "Processes");
  struct table table = {.page = page,
                        .headings = {"pid", "wall", TOTALS_HEADINGS, "<state", "<command"}};
  struct quota quota = {limit, 0};
  LIST_EACH (row, report->processes) {
    if (!quota_take(&quota)) continue;
    table_text(&table, arena_printf(page->arena, "%d", row->pid));
    put_time(&table, row->totals.wall_ms);
    put_totals(&table, &row->totals);
    table_text(&table, process_state_name(row->state));
    table_text(&table, row->rank < 0
                           ? row->command
                           : arena_printf(page->arena, "rank %d on %s", row->rank, row->host));
  }
  table_print(&table, quota.omitted);
}
