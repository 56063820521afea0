#include "report/writers/prometheus.h"

#include <string.h>

#include "report/findings/findings.h"
#include "report/support/words.h"

enum {
  SERIES_MOST = 20, // of one metric
  VALUE_COLUMNS = 120,
  GIVEN_LABELS_MOST = 16,
};

// Those that tell the series of one metric apart.
#define OWN_LABELS "api bound code device direction host kernel kind part rule severity state"

struct given_label {
  const char *name, *value;
};

static struct arena given_arena;
static LIST(struct given_label) given_labels;

struct exposition {
  FILE *out;
  struct arena arena;
  const char *common_labels; // each followed by a comma, as are all labels here
  size_t omitted;

  // The metric that is being gathered.
  const char *name, *help;
  size_t count;
  struct series {
    const char *labels;
    double value;
  } series[SERIES_MOST];
};

static bool is_given(const char *name) {
  LIST_EACH (label, given_labels)
    if (!strcmp(label->name, name)) return true;
  return false;
}

const char *prometheus_add_label(const char *definition) {
  static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
  size_t length = strspn(definition, letters);
  if (!length || definition[length] != '=' || (*definition >= '0' && *definition <= '9'))
    return "it is NAME=VALUE, and NAME has letters, digits and _, and starts with no digit";
  struct given_label label = {arena_copy(&given_arena, definition, length),
                              definition + length + 1};
  const char *word = arena_printf(&given_arena, " %s ", label.name);
  if (starts_with(label.name, "__") || strstr(" le quantile " OWN_LABELS " ", word))
    return "that name is reserved";
  if (is_given(label.name)) return "that name is given twice";
  if (given_labels.count == GIVEN_LABELS_MOST) return "there are more than 16 labels";
  LIST_ADD(&given_arena, given_labels, arena_copy(&given_arena, &label, sizeof label));
  return NULL;
}

// An empty value is the same as no label.
static const char *label(struct exposition *e, const char *name, const char *value) {
  if (!*value) return "";
  value = shortened(&e->arena, printable(&e->arena, value), VALUE_COLUMNS);
  char *escaped = arena_alloc(&e->arena, 2 * strlen(value) + 1), *end = escaped;
  for (; *value; *end++ = *value++)
    if (*value == '"' || *value == '\\') *end++ = '\\';
  return arena_printf(&e->arena, "%s=\"%s\",", name, escaped);
}

static const char *with_label(struct exposition *e, const char *labels, const char *name,
                              const char *value) {
  return arena_printf(&e->arena, "%s%s", labels, label(e, name, value));
}

// Rows whose labels come out alike are added up, since a repeated series is an error.
static void add(struct exposition *e, const char *labels, double value) {
  if (!isfinite(value)) return;
  struct series *series = e->series;
  while (series < e->series + e->count && strcmp(series->labels, labels)) series++;
  if (series < e->series + e->count)
    series->value += value;
  else if (e->count < SERIES_MOST)
    e->series[e->count++] = (struct series){labels, value};
  else
    e->omitted++;
}

static void end_metric(struct exposition *e) {
  if (!e->count) return;
  const char *suffix = strrchr(e->name, '_');
  fprintf(e->out, "# HELP gputrace_%s %s\n# TYPE gputrace_%s %s\n", e->name, e->help, e->name,
          suffix && !strcmp(suffix, "_total") ? "counter" : "gauge");
  for (const struct series *series = e->series; series < e->series + e->count; series++) {
    const char *labels = arena_printf(&e->arena, "%s%s", e->common_labels, series->labels);
    fprintf(e->out, "gputrace_%s", e->name);
    if (*labels) fprintf(e->out, "{%.*s}", (int)strlen(labels) - 1, labels);
    fprintf(e->out, " %.15g\n", series->value);
  }
  e->count = 0;
}

// A name that ends in _total is a counter's.
static void metric(struct exposition *e, const char *name, const char *help) {
  end_metric(e);
  e->name = name;
  e->help = help;
}

static void single(struct exposition *e, const char *name, const char *help, double value) {
  metric(e, name, help);
  add(e, "", value);
}

// These keep the files of different runs apart in one collector's directory.
static void choose_common_labels(struct exposition *e, const struct report *report) {
  const char *labels = "";
  LIST_EACH (given, given_labels) labels = with_label(e, labels, given->name, given->value);
  const struct process_row *first = report->processes.rows[0];
  LIST_EACH (process, report->processes)
    if (process->start_unix_ns < first->start_unix_ns) first = process;
  const char *program = arena_copy(&e->arena, first->command, strcspn(first->command, " "));
  const char *run = arena_printf(&e->arena, "%016jx", (uintmax_t)(first->job ?: first->run));
  if (report->run_count == 1 && !is_given("program"))
    labels = with_label(e, labels, "program", base_name(program));
  if (report->run_count == 1 && !is_given("run")) labels = with_label(e, labels, "run", run);
  e->common_labels = labels;
}

static double summary_value(const struct report *report, const char *key) {
  return summary_field_find(key)->value(&report->totals);
}

static void write_time(struct exposition *e, const struct report *report) {
  static const char *const parts[TIME_PART_COUNT] = {[TIME_COMPILING] = "compiling",
                                                     [TIME_ALLOCATING] = "allocating",
                                                     [TIME_COPYING] = "copying",
                                                     [TIME_WAITING] = "waiting",
                                                     [TIME_COMMUNICATING] = "communicating",
                                                     [TIME_OTHER_API] = "other_api",
                                                     [TIME_OWN_CODE] = "own_code"};
  metric(e, "processes", "Traced processes.");
  for (enum process_state state = PROCESS_RUNNING; state <= PROCESS_UNKNOWN; state++) {
    size_t count = 0;
    LIST_EACH (process, report->processes) count += process->state == state;
    add(e, label(e, "state", process_state_name(state)), (double)count);
  }
  single(e, "wall_seconds_total", "Wall time, summed over processes.",
         report->totals.wall_ms / 1e3);
  single(e, "longest_call_in_progress_seconds", "How long the oldest unfinished call has lasted.",
         report->in_progress.count ? report->in_progress.rows[0]->for_ms / 1e3 : NAN);
  metric(e, "host_seconds", "Where the host's time went.");
  for (enum time_part part = 0; part < TIME_PART_COUNT; part++)
    add(e, label(e, "part", parts[part]), time_part_ms(&report->totals, part) / 1e3);
}

static void write_work(struct exposition *e, const struct report *report) {
  const struct totals *totals = &report->totals;
  single(e, "calls_total", "Calls of the GPU APIs.", (double)totals->calls);
  single(e, "failed_calls_total", "Calls that returned an error.", (double)totals->errors);
  single(e, "host_waits_total", "Calls that waited for a device.", (double)totals->host_waits);
  single(e, "kernel_submissions_total", "Kernels submitted.", (double)totals->kernels.submitted);
  single(e, "execution_seconds", "Device time of all kernels; an estimate where they are sampled.",
         summary_value(report, "total_execution_time_ms") / 1e3);
  single(e, "gpu_utilization_ratio", "Share of the devices' spans in which a kernel ran.",
         summary_value(report, "gpu_utilization") / 100);
  single(e, "steady_gpu_utilization_ratio", "The same, without the start-up and the ending.",
         phase_utilization(&report->steady) / 100);

  metric(e, "transfers_total", "Copies, fills, maps and migrations.");
  LIST_EACH (row, report->transfers)
    add(e, label(e, "direction", direction_name(row->direction)), (double)row->count);
  metric(e, "transfer_bytes_total", "Bytes that they covered.");
  LIST_EACH (row, report->transfers)
    add(e, label(e, "direction", direction_name(row->direction)), (double)row->bytes);

  metric(e, "kernel_launches_total", "Launches of the kernels that took the most time.");
  LIST_EACH (row, report->kernels) add(e, label(e, "kernel", row->name), (double)row->count);
  metric(e, "kernel_seconds", "Their device time; an estimate where they are sampled.");
  LIST_EACH (row, report->kernels) add(e, label(e, "kernel", row->name), row->time_ms / 1e3);
}

static void write_memory(struct exposition *e, const struct report *report) {
  const struct totals *totals = &report->totals;
  single(e, "allocations_total", "Allocations made.", (double)totals->allocations);
  single(e, "allocated_bytes_total", "Bytes allocated.", (double)totals->bytes_allocated);
  metric(e, "live_bytes", "Memory allocated and not yet freed.");
  for (enum memory_kind kind = 0; kind < MEMORY_KIND_COUNT; kind++)
    add(e, label(e, "kind", memory_kind_name(kind)), (double)totals->live_bytes[kind]);
  single(e, "peak_bytes", "The most memory that one process held.", (double)totals->peak_bytes);
}

static const char *device_labels(struct exposition *e, const struct device_row *device) {
  const char *name = arena_printf(&e->arena, "%zu: %s", device->index, device->description.name);
  const char *labels = with_label(e, label(e, "api", device->api), "device", name);
  return with_label(e, labels, "host", device->host);
}

static void write_devices(struct exposition *e, const struct report *report) {
  metric(e, "device_busy_seconds", "Time in which a kernel ran, summed over processes.");
  LIST_EACH (row, report->devices) add(e, device_labels(e, row), row->busy_ms / 1e3);
  metric(e, "device_peak_bytes", "The most that one process held on the device.");
  LIST_EACH (row, report->devices) add(e, device_labels(e, row), (double)row->peak_bytes);
}

static void write_conclusions(struct exposition *e, const struct report *report) {
  metric(e, "verdict_share_ratio", "What bounds the run, and its share of the time.");
  const char *bound = bound_name(report->verdict.bound);
  if (bound) add(e, label(e, "bound", bound), report->verdict.share);
  metric(e, "findings", "Findings of the report.");
  LIST_EACH (finding, report->findings) {
    const char *rule = label(e, "rule", finding->rule);
    add(e, with_label(e, rule, "severity", severity_name(finding->severity)), 1);
  }
  metric(e, "gaps", "What could not be measured, and how often.");
  LIST_EACH (gap, report->gaps) add(e, label(e, "code", gap->code), (double)gap->count);
}

void prometheus_write(FILE *out, struct report *report) {
  struct exposition e = {.out = out};
  choose_common_labels(&e, report);
  write_time(&e, report);
  write_work(&e, report);
  write_memory(&e, report);
  write_devices(&e, report);
  write_conclusions(&e, report);
  single(&e, "omitted_series", "Series left out, to bound their number.", (double)e.omitted);
  end_metric(&e);
  arena_clear(&e.arena);
}
