// Each format is written a row at a time, since there may be a hundred thousand.
#include "tools/jobs/output.h"

#include <pwd.h>
#include <time.h>

#include "report/support/words.h"
#include "report/writers/csv.h"
#include "report/writers/json.h"

// Looked up once each, since the answer may come over the network.
static const char *user_name(uid_t uid) {
  static struct arena arena;
  static struct map names;
  char *name = map_get(&names, (uint64_t)uid + 1);
  if (name) return name;
  const struct passwd *entry = getpwuid(uid);
  name = entry ? arena_printf(&arena, "%s", entry->pw_name) : arena_printf(&arena, "%u", uid);
  if (!map_put(&names, (uint64_t)uid + 1, name)) out_of_memory();
  return name;
}

static struct words date_words(uint64_t unix_ns) {
  struct words words = {""};
  time_t seconds = (time_t)(unix_ns / 1000000000);
  struct tm utc;
  if (gmtime_r(&seconds, &utc)) strftime(words.text, sizeof words.text, "%FT%TZ", &utc);
  return words;
}

static json_t *json_of_job(const struct job *job) {
  const char *severity = job->finding ? severity_name(job->figures.finding_severity) : NULL;
  const struct {
    const char *key;
    json_t *value;
  } fields[] = {
      {"user", json_of_text(user_name(job->files[0]->owner))},
      {"command", json_of_text(job->command)},
      {"start", json_of_text(date_words(job->figures.start_unix_ns).text)},
      {"state", json_of_text(process_state_name(job->figures.state))},
      {"wall_ms", json_of_measure(job->figures.wall_ms, UNIT_MS)},
      {"ranks", json_of_count(job->figures.ranks)},
      {"gpus", json_of_count(job->figures.gpus)},
      {"gpu_hours", json_of_measure(job_gpu_hours(job), UNIT_RATIO)},
      {"idle_share", json_of_measure(job->figures.idle_share, UNIT_RATIO)},
      {"idle_gpu_hours", json_of_measure(job_idle_gpu_hours(job), UNIT_RATIO)},
      {"estimated", json_boolean(job->figures.estimated)},
      {"peak_bytes", json_of_count(job->figures.peak_bytes)},
      {"verdict", json_of_text(bound_name(job->figures.bound))},
      {"finding", json_of_text(job->finding)},
      {"finding_severity", json_of_text(severity)},
      {"finding_message", json_of_text(job->finding_message)},
      {"path", json_of_text(job->path)},
  };
  json_t *object = json_object();
  for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
    json_object_set_new_nocheck(object, fields[i].key, fields[i].value);
  return object;
}

void jobs_write_json(FILE *out, const struct job_list *list) {
  fprintf(out, "{\"schema\": %d, \"skipped\": %zu, \"jobs\": [", JSON_SCHEMA, list->skipped_count);
  LIST_EACH (job, list->jobs) {
    json_t *row = json_of_job(job), *profiles = json_array();
    for (size_t i = 0; i < job->file_count; i++)
      json_array_append_new(profiles, json_of_text(job->files[i]->path));
    json_object_set_new(row, "profiles", profiles);
    fputs(job == list->jobs.rows[0] ? "\n  " : ",\n  ", out);
    json_dumpf(row, out, JSON_STYLE);
    json_decref(row);
  }
  fputs("\n]}\n", out);
}

void jobs_write_csv(FILE *out, const struct job_list *list) {
  LIST_EACH (job, list->jobs) {
    json_t *row = json_of_job(job);
    if (job == list->jobs.rows[0]) csv_write_row(out, row, true);
    csv_write_row(out, row, false);
    json_decref(row);
  }
}

enum { COLUMNS = 10, NUMBER_COLUMNS = 5, USER_MOST = 16, COMMAND_MOST = 40 };

static const char *const headings[COLUMNS] = {"idle GPU-h", "GPU-h", "idle",    "peak",
                                              "ranks",      "user",  "verdict", "finding",
                                              "command",    "path"};

static const char *hours_words(struct arena *arena, double hours) {
  if (isnan(hours)) return "-";
  if (hours > 0 && hours < 0.0001) return "<0.0001";
  int decimals = hours == 0 || hours >= 100 ? 0 : hours >= 0.1 ? 2 : 4;
  return arena_printf(arena, "%.*f", decimals, hours);
}

// "/opt/env/bin/python train.py" becomes "python train.py".
static const char *without_directory(const char *command) {
  const char *slash = memrchr(command, '/', strcspn(command, " "));
  return slash ? slash + 1 : command;
}

static void fill_cells(const char *cells[COLUMNS], struct arena *arena, const struct job *job) {
  const char *about = job->figures.estimated && !isnan(job->figures.idle_share) ? "~" : "";
  const char *const row[COLUMNS] = {
      hours_words(arena, job_idle_gpu_hours(job)),
      hours_words(arena, job_gpu_hours(job)),
      arena_printf(arena, "%s%s", about, percent_words(100 * job->figures.idle_share).text),
      arena_printf(arena, "%s", bytes_words((double)job->figures.peak_bytes).text),
      arena_printf(arena, "%zu", job->figures.ranks),
      shortened(arena, printable(arena, user_name(job->files[0]->owner)), USER_MOST),
      bound_name(job->figures.bound) ?: "-",
      job->finding ?: "-",
      shortened(arena, printable(arena, without_directory(job->command)), COMMAND_MOST),
      printable(arena, job->path)};
  memcpy(cells, row, sizeof row);
}

static void print_cells(FILE *out, const char *const cells[COLUMNS], const size_t widths[COLUMNS]) {
  for (size_t i = 0; i + 1 < COLUMNS; i++) {
    int spare = (int)(widths[i] - text_width(cells[i])), before = i < NUMBER_COLUMNS ? spare : 0;
    fprintf(out, "%*s%s%*s  ", before, "", cells[i], spare - before, "");
  }
  fprintf(out, "%s\n", cells[COLUMNS - 1]);
}

// Unlike a report's tables, it keeps no cells and cuts no path.
void jobs_write_text(FILE *out, const struct job_list *list) {
  struct arena scratch = {0};
  const char *cells[COLUMNS];
  size_t widths[COLUMNS];
  for (size_t i = 0; i < COLUMNS; i++) widths[i] = strlen(headings[i]);
  LIST_EACH (job, list->jobs) {
    fill_cells(cells, &scratch, job);
    for (size_t i = 0; i + 1 < COLUMNS; i++)
      if (text_width(cells[i]) > widths[i]) widths[i] = text_width(cells[i]);
    arena_clear(&scratch);
  }
  print_cells(out, headings, widths);
  LIST_EACH (job, list->jobs) {
    fill_cells(cells, &scratch, job);
    print_cells(out, cells, widths);
    arena_clear(&scratch);
  }
}
