#include "report/writers/text.h"

// Nearly every program leaves a context and a few kernels to its exit.
enum { LEAST_LIVE = 8 };

void text_objects(const struct page *page, const struct report *report, size_t limit) {
  struct table table = {.page = page, .headings = {"live", "made", "<kind", "<where"}};
  size_t count = 0;
  LIST_EACH (row, report->evidence.objects) {
    if (row->live_count < LEAST_LIVE * report->processes.count || count++ >= limit) continue;
    table_words(&table, count_words((double)row->live_count));
    table_words(&table, count_words((double)row->count));
    table_text(&table, object_kind_name(row->kind));
    table_stack(&table, row->stack);
  }
  if (!count) return;
  page_heading(page, "Objects that were not released");
  table_print(&table, count > limit ? count - limit : 0);
}
