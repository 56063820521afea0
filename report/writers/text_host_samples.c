#include "report/writers/host_words.h"
#include "report/writers/text.h"

// Below these, a line rests on too few samples to be worth a row.
static const double least_ms = 50, least_share = 0.01;

static void add_position(struct table *table, const struct host_position *at) {
  table_text(table, host_state_words(at->state));
  if (at->stack->depth)
    table_stack(table, at->stack);
  else
    table_text(table, host_place_words(table->page->arena, at));
}

static void write_lines(const struct page *page, const struct report *report, size_t limit) {
  struct table table = {.page = page, .headings = {"time", "device idle", "<doing", "<where"}};
  size_t count = 0;
  LIST_EACH (line, report->host_samples.lines) {
    if (line->time_ms < least_ms || line->time_ms < least_share * report->totals.wall_ms) break;
    if (count++ >= limit) continue;
    table_words(&table, time_words(line->time_ms));
    table_words(&table, time_words(line->idle_device_ms));
    add_position(&table, &line->at);
  }
  if (!count) return;
  page_heading(page, "The program's own code, by line (estimated from %s samples)",
               count_words((double)report->host_samples.cost.samples).text);
  table_print(&table, count > limit ? count - limit : 0);
}

// Threads that are in a call have a table of their own.
static void write_latest(const struct page *page, const struct report *report, size_t limit) {
  struct table table = {.page = page, .headings = {"pid", "tid", "rank", "<doing", "<where"}};
  size_t count = 0;
  LIST_EACH (process, report->processes) {
    if (!process->samples) continue;
    LIST_EACH (thread, process->samples->latest) {
      if (thread->at.call || count++ >= limit) continue;
      table_text(&table, arena_printf(page->arena, "%d", process->pid));
      table_text(&table, arena_printf(page->arena, "%d", thread->tid));
      table_text(&table, process->rank < 0 ? "-" : arena_printf(page->arena, "%d", process->rank));
      add_position(&table, &thread->at);
    }
  }
  if (!count) return;
  page_heading(page, "Threads in the program's own code, at their latest sample");
  table_print(&table, count > limit ? count - limit : 0);
}

void text_host_samples(const struct page *page, const struct report *report, size_t limit) {
  write_lines(page, report, limit);
  write_latest(page, report, limit);
}
