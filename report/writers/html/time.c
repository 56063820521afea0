// The page's data on where the time went: by line, by thread and from samples.
#include "report/model/places.h"
#include "report/writers/host_words.h"
#include "report/writers/html/data.h"

json_t *time_parts_of(const double part_ms[TIME_PART_COUNT]) {
  json_t *times = json_array();
  for (int part = 0; part < TIME_PART_COUNT; part++) append(times, number(part_ms[part]));
  return times;
}

static json_t *line_value(struct page_data *data, const struct line_row *row) {
  const struct line_times *times = &row->times;
  return OBJECT(TEXT("name", row->name), COUNT("count", row->count), COUNT("bytes", row->bytes),
                MS("host_ms", times->host_ms), MS("waiting_ms", times->waiting_ms),
                MS("device_ms", times->device_ms), MS("idle_ms", times->idle_before_ms),
                FLAG("estimated", times->estimated), FLAG("guessed", times->guessed),
                STACK_INDEX(data, row->stack));
}

static json_t *sample_value(struct page_data *data, const struct host_sample_row *row) {
  const struct host_position *at = &row->at;
  const char *place = stack_lead(at->stack) ? NULL : host_place_words(&data->report->arena, at);
  return OBJECT(TEXT("place", place), TEXT("state", host_state_words(at->state)),
                TEXT("call", at->call), MS("time_ms", row->time_ms),
                MS("idle_ms", row->idle_device_ms), STACK_INDEX(data, at->stack));
}

void add_time_data(struct page_data *data) {
  struct report *report = data->report;
  json_t *rows = new_table(data, "time_parts");
  for (enum time_part part = 0; part < TIME_PART_COUNT; part++)
    append(rows, json_of_text(time_part_name(part)));
  set(data->root, "time_ms", time_parts_of(report->totals.part_ms));

  rows = new_table(data, "lines");
  LIST_EACH (row, report->lines) append(rows, line_value(data, row));
  rows = new_table(data, "places");
  struct places places = places_of(&report->arena, report);
  LIST_EACH (row, places.list) append(rows, line_value(data, row));

  rows = new_table(data, "samples");
  LIST_EACH (row, report->host_samples.rows) append(rows, sample_value(data, row));
  rows = new_table(data, "sampled_lines");
  LIST_EACH (row, report->host_samples.lines) append(rows, sample_value(data, row));

  rows = new_table(data, "threads");
  LIST_EACH (row, report->threads)
    append(rows, OBJECT(COUNT("pid", row->pid), COUNT("tid", row->tid), TEXT("name", row->name),
                        COUNT("threads", row->thread_count), COUNT("submissions", row->submissions),
                        MS("wall_ms", row->wall_ms), "time_ms", time_parts_of(row->part_ms)));
  rows = new_table(data, "in_progress");
  LIST_EACH (row, report->in_progress)
    append(rows, OBJECT(COUNT("tid", row->tid), "rank", count_unless(row->rank < 0, row->rank),
                        TEXT("name", row->name), MS("for_ms", row->for_ms),
                        STACK_INDEX(data, row->stack)));
}
