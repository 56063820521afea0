#include "report/writers/text.h"

void text_collectives(const struct page *page, const struct report *report, size_t limit) {
  size_t count = report->collectives.rows.count;
  if (!count) return;
  page_heading(page, "Communication%s", report->processes.count > 1 ? ", summed over ranks" : "");
  struct table table = {.page = page, .headings = {"time", "calls", "mean", "bytes", "<function"}};
  for (size_t i = 0; i < count && i < limit; i++) {
    const struct collective_row *row = report->collectives.rows.rows[i];
    table_words(&table, time_words(row->time_ms));
    table_words(&table, count_words((double)row->count));
    table_words(&table, time_words(row->time_ms / (double)row->count));
    table_words(&table, bytes_words(row->bytes ? (double)row->bytes : NAN));
    table_text(&table, row->name);
  }
  table_print(&table, count > limit ? count - limit : 0);
}
