// The sections that say where the time went: by cause, by thread and by line.
#include "report/model/places.h"
#include "report/support/numbers.h"
#include "report/writers/text.h"

enum { BAR_WIDTH = 40 };

// Rows below this share of their table are left out.
static const double least_share = 0.002;

static void write_steady_phase(const struct page *page, const struct report *report) {
  const struct phase *steady = &report->steady;
  if (steady->length_ms == 0) return;
  double utilization = phase_utilization(steady);
  bool estimated = false;
  LIST_EACH (device, report->devices) estimated |= device->estimated;
  page_paragraph(page, "The %s from %s to %s%s.",
                 report->window_start_ms > 0 ? "figures are of a window of the run,"
                                             : "steady phase was",
                 time_words(steady->start_ms).text, time_words(steady->end_ms).text,
                 isnan(utilization)
                     ? ""
                     : arena_printf(page->arena, "; kernels ran for %s%s of it",
                                    estimated ? "about " : "", percent_words(utilization).text));
}

// A profile of version 1 has sums over threads, which can exceed the wall time.
static double time_spent(const struct totals *totals) {
  double sum = 0;
  for (enum time_part part = 0; part < TIME_PART_COUNT; part++) sum += totals->part_ms[part];
  return sum;
}

void text_time(const struct page *page, const struct report *report) {
  static const char bar[BAR_WIDTH + 1] = "########################################";
  const struct totals *totals = &report->totals;
  double spent = time_spent(totals);
  const char *whose =
      report->threads.count > report->processes.count ? ", in the threads that submit work" : "";
  if (spent > 1.02 * totals->wall_ms) whose = " (threads overlap, so the parts add up to more)";
  page_heading(page, "Where the time went: %s of wall time%s%s", time_words(totals->wall_ms).text,
               report->processes.count > 1 ? ", summed over processes" : "", whose);
  struct table table = {.page = page, .headings = {"<", "", "", "<"}};
  for (enum time_part part = 0; part < TIME_PART_COUNT; part++) {
    double ms = totals->part_ms[part], share = spent > 0 ? clamped(ms / spent, 0, 1) : 0;
    if (part == TIME_COMMUNICATING && ms == 0) continue;
    table_text(&table, time_part_name(part));
    table_words(&table, time_words(ms));
    table_words(&table, percent_words(100 * share));
    table_text(&table, bar + BAR_WIDTH - (size_t)(share * BAR_WIDTH + 0.5));
  }
  table_print(&table, 0);
  write_steady_phase(page, report);
}

void text_time_briefly(const struct page *page, const struct report *report) {
  const struct totals *totals = &report->totals;
  const char *line = arena_printf(page->arena, "%s:", time_words(totals->wall_ms).text);
  double spent = time_spent(totals);
  for (enum time_part part = 0; part < TIME_PART_COUNT && spent > 0; part++) {
    double percent = 100 * totals->part_ms[part] / spent;
    if (percent >= 0.5)
      line = arena_printf(page->arena, "%s %.0f%% %s,", line, percent, time_part_name(part));
  }
  page_paragraph(page, "%.*s", (int)strlen(line) - 1, line);
}

static size_t beyond(size_t count, size_t limit) { return count > limit ? count - limit : 0; }

static const char *thread_words(const struct page *page, const struct process_row *process,
                                int tid) {
  if (process->rank < 0) return arena_printf(page->arena, "%d", tid);
  return arena_printf(page->arena, "%d, rank %d", tid, process->rank);
}

void text_in_progress(const struct page *page, const struct report *report, size_t limit) {
  if (!report->in_progress.count) return;
  page_heading(page, "Calls that had not returned");
  struct table table = {.page = page, .headings = {"for", "<thread", "<function", "<where"}};
  for (size_t i = 0; i < report->in_progress.count && i < limit; i++) {
    const struct in_progress_row *row = report->in_progress.rows[i];
    table_words(&table, time_words(row->for_ms));
    table_text(&table, thread_words(page, row->process, row->tid));
    table_text(&table, row->name);
    table_stack(&table, row->stack);
  }
  table_print(&table, beyond(report->in_progress.count, limit));
}

static int most_time_in_calls_first(const void *first, const void *second) {
  const struct thread_row *a = first, *b = second;
  return descending(a->wall_ms - a->part_ms[TIME_OWN_CODE], b->wall_ms - b->part_ms[TIME_OWN_CODE]);
}

void text_threads(const struct page *page, const struct report *report, size_t limit) {
  if (report->threads.count <= report->processes.count) return;
  LIST(struct thread_row) threads = {0};
  LIST_EACH (row, report->threads) LIST_ADD(page->arena, threads, row);
  LIST_SORT(threads, most_time_in_calls_first);
  page_heading(page, "Threads, from their first call on");
  struct table table = {.page = page,
                        .headings = {"wall", "waiting", "copying", "other calls", "own code",
                                     "submitted", "<thread", "<name"}};
  for (size_t i = 0; i < threads.count && i < limit; i++) {
    const struct thread_row *row = threads.rows[i];
    const double *part_ms = row->part_ms;
    table_words(&table, time_words(row->wall_ms));
    table_words(&table, time_words(part_ms[TIME_WAITING]));
    table_words(&table, time_words(part_ms[TIME_COPYING]));
    table_words(&table, time_words(part_ms[TIME_COMPILING] + part_ms[TIME_ALLOCATING] +
                                   part_ms[TIME_COMMUNICATING] + part_ms[TIME_OTHER_API]));
    table_words(&table, time_words(part_ms[TIME_OWN_CODE]));
    table_words(&table, count_words((double)row->submissions));
    table_text(&table, row->thread_count > 1
                           ? arena_printf(page->arena, "%s in turn",
                                          count_words((double)row->thread_count).text)
                           : thread_words(page, row->process, row->tid));
    table_text(&table, row->name);
  }
  table_print(&table, beyond(threads.count, limit));
}

// Each orders places by one of their times.
#define ORDER(name, time)                                                                          \
  static int name(const void *first, const void *second) {                                         \
    const struct line_row *a = first, *b = second;                                                 \
    return descending(a->times.time, b->times.time);                                               \
  }

ORDER(by_host_time, host_ms)
ORDER(by_device_time, device_ms)
ORDER(by_idle_time, idle_before_ms)

struct lines_view {
  const char *heading;
  size_t offset; // of its time in struct line_times
  int (*order)(const void *first, const void *second);
};

static double time_of(const struct lines_view *view, const struct line_row *row) {
  return *(const double *)(const void *)((const char *)&row->times + view->offset);
}

static void write_lines(const struct page *page, const struct report *report, size_t limit,
                        const struct lines_view *view) {
  struct places places = places_of(page->arena, report);
  LIST_SORT(places.list, view->order);
  double sum_ms = 0;
  size_t count = 0;
  LIST_EACH (row, places.list) sum_ms += larger(time_of(view, row), 0);
  LIST_EACH (row, places.list) count += time_of(view, row) > least_share * sum_ms;
  if (!count) return;
  bool on_host = view->order == by_host_time;
  page_heading(page, "%s", view->heading);
  struct table table = {
      .page = page,
      .headings = {"time", on_host ? "waiting" : "share", "calls", "<function", "<where"}};
  for (size_t i = 0; i < count && i < limit; i++) {
    const struct line_row *row = places.list.rows[i];
    table_estimate(&table, time_words(time_of(view, row)),
                   on_host ? row->times.guessed : row->times.estimated);
    if (on_host)
      table_text(&table, row->times.waiting_ms == 0 ? "" : time_words(row->times.waiting_ms).text);
    else
      table_words(&table, percent_words(100 * time_of(view, row) / sum_ms));
    table_estimate(&table, count_words((double)row->count), row->times.guessed);
    table_text(&table, row->name);
    table_stack(&table, row->stack);
  }
  table_print(&table, beyond(count, limit));
}

#define VIEW(heading, time, order)                                                                 \
  &(struct lines_view) { heading, offsetof(struct line_times, time), order }

void text_host_lines(const struct page *page, const struct report *report, size_t limit) {
  write_lines(page, report, limit,
              VIEW("Time by line: the host's, in calls", host_ms, by_host_time));
}

void text_device_lines(const struct page *page, const struct report *report, size_t limit) {
  write_lines(
      page, report, limit,
      VIEW("Time by line: the device's, in what each line submitted", device_ms, by_device_time));
}

void text_idle_lines(const struct page *page, const struct report *report, size_t limit) {
  write_lines(page, report, limit,
              VIEW("Time by line: the device's, idle until each line's command", idle_before_ms,
                   by_idle_time));
}
