// The sections on pools and on steps.
#include "report/model/owners.h"
#include "report/writers/text.h"

enum { POOLS_IN_FULL = 2 };

static const char *device_words(const struct page *page, const struct pool_row *pool) {
  if (!pool->device) return "-";
  return arena_printf(page->arena, "%zu: %s", pool->device->index, pool->device->description.name);
}

static void write_list(const struct page *page, const struct report *report, size_t limit) {
  page_heading(page, "Pools");
  struct table table = {.page = page,
                        .headings = {"peak", "reserved", "allocations", "<pool", "<device"}};
  size_t count = report->pools.pools.count, shown = count < limit ? count : limit;
  for (size_t i = 0; i < shown; i++) {
    const struct pool_row *pool = report->pools.pools.rows[i];
    table_words(&table, bytes_words((double)pool->peak_bytes));
    table_words(
        &table,
        bytes_words(pool->flags & POOL_HAS_RESERVED ? (double)pool->peak_reserved_bytes : NAN));
    table_words(&table, count_words((double)pool->allocations));
    table_text(&table, pool->pool);
    table_text(&table, device_words(page, pool));
  }
  table_print(&table, count - shown);
}

static void write_owners(const struct page *page, const struct report *report,
                         const struct pool_row *pool, size_t limit) {
  if (!pool->peak_bytes) return;
  double peak = (double)pool->peak_bytes;
  page_heading(page, "Who owned the peak of %s in %s's %ss%s%s", bytes_words(peak).text, pool->pool,
               pooled_noun(pool),
               pool->device && report->pools.pools.count > 1
                   ? arena_printf(page->arena, " on device %zu", pool->device->index)
                   : "",
               pool->flags & POOL_HAS_RESERVED
                   ? arena_printf(page->arena, " (%s reserved)",
                                  bytes_words((double)pool->peak_reserved_bytes).text)
                   : "");
  struct table table = {.page = page, .headings = {"at peak", "share", "<operator", "<where"}};
  struct owners owners = owners_of_pool_peak(page->arena, report, pool);
  size_t count = owners.list.count, shown = count < limit ? count : limit;
  for (size_t i = 0; i < shown; i++) {
    const struct owner *owner = owners.list.rows[i];
    table_words(&table, bytes_words((double)owner->bytes));
    table_words(&table, percent_words(100 * (double)owner->bytes / peak));
    table_text(&table, shortened(page->arena, owner->stack->operator_name ?: "-", 24));
    table_stack(&table, owner->stack);
  }
  table_print(&table, count - shown);
}

void text_pools(const struct page *page, const struct report *report, size_t limit) {
  if (report->pools.pools.count > 1) write_list(page, report, limit);
  for (size_t i = 0; i < report->pools.pools.count && i < POOLS_IN_FULL; i++)
    write_owners(page, report, report->pools.pools.rows[i], limit);
}

void text_steps(const struct page *page, const struct report *report, size_t limit) {
  (void)limit;
  const struct steps *steps = &report->pools.steps;
  const struct step_figures *each = &steps->each;
  if (!steps->count) return;
  page_heading(page, "Steps: %s%s", count_words((double)steps->count).text,
               isnan(steps->warm_up_ms)
                   ? ""
                   : arena_printf(page->arena, ", the first of which ended %s after the start",
                                  time_words(steps->warm_up_ms).text));
  if (!steps->later_steps) return;
  page_paragraph(page,
                 "%s took %s (median; 95th percentile %s). Each had %s launches, copied %s, "
                 "and made %s tensors of %s in all%s.",
                 isnan(steps->warm_up_ms) ? "They" : "The others",
                 time_words(steps->median_ms).text, time_words(steps->p95_ms).text,
                 count_words(each->kernel_submissions).text,
                 bytes_words(each->bytes_transferred).text, count_words(each->allocations).text,
                 bytes_words(each->bytes_allocated).text,
                 each->bytes_kept > each->bytes_allocated / 100
                     ? arena_printf(page->arena, ", of which %s stayed live",
                                    bytes_words(each->bytes_kept).text)
                     : "");
}
