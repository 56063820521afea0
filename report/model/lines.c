// The table of lines: sites and allocations, summed by function and stack.
#include "report/model/source.h"

static void add_if_measured(double *sum, double part) {
  if (!isnan(part)) add_measured(sum, part);
}

void line_times_add(struct line_times *sum, const struct line_times *part) {
  sum->host_ms += part->host_ms;
  add_if_measured(&sum->waiting_ms, part->waiting_ms);
  add_if_measured(&sum->device_ms, part->device_ms);
  add_if_measured(&sum->idle_before_ms, part->idle_before_ms);
  add_if_measured(&sum->late_ms, part->late_ms);
  sum->estimated |= part->estimated;
  sum->guessed |= part->guessed;
}

double line_weight_ms(const struct line_times *times) {
  return larger(times->device_ms, larger(times->idle_before_ms, times->host_ms));
}

static void add_line(struct report *report, const struct line_row *part) {
  bool is_new;
  struct line_row *row =
      row_for(report, INDEX_LINES, KEY(ID(part->api), ID(part->name), ID(part->stack), part->kind),
              sizeof *row, &is_new);
  if (is_new) {
    *row = *part;
    LIST_ADD(&report->arena, report->lines, row);
    return;
  }
  row->count += part->count;
  row->bytes += part->bytes;
  line_times_add(&row->times, &part->times);
}

int line_order(const void *first, const void *second) {
  const struct line_row *a = first, *b = second;
  return descending(line_weight_ms(&a->times), line_weight_ms(&b->times));
}

void settle_lines(struct report *report) {
  static const enum line_kind kinds[SITE_KIND_COUNT] = {
      [SITE_LAUNCH] = LINE_LAUNCH,      [SITE_TRANSFER] = LINE_TRANSFER, [SITE_WAIT] = LINE_WAIT,
      [SITE_COMPILE] = LINE_COMPILE,    [SITE_FREE] = LINE_ALLOCATION,   [SITE_OTHER] = LINE_OTHER,
      [SITE_COMMUNICATION] = LINE_OTHER};
  LIST_EACH (row, report->allocations)
    if (row->count) // in a window, memory may only be live from before
      add_line(report, &(struct line_row){row->api,
                                          row->function,
                                          LINE_ALLOCATION,
                                          row->stack,
                                          row->count,
                                          row->bytes,
                                          {.host_ms = row->allocate_ms}});
  LIST_EACH (site, report->sites)
    // An initial copy is counted with its allocation.
    if (site->kind != SITE_TRANSFER || site->direction != WORK_INITIAL_COPY)
      add_line(report, &(struct line_row){site->api, site->function, kinds[site->kind], site->stack,
                                          site->count, site->bytes, site->times});
  LIST_SORT(report->lines, line_order);
}
