#include "tools/jobs/job.h"

#include <string.h>

#include "report/model/merge.h"
#include "report/support/hash.h"
#include "report/support/words.h"

// A row keeps no more of a text, so that memory stays small whatever the profiles hold.
enum { TEXT_MOST = 512 };

static const char *kept(struct arena *arena, const char *text) {
  size_t length = strnlen(text, TEXT_MOST + 1);
  if (length <= TEXT_MOST) return arena_copy(arena, text, length);
  return arena_printf(arena, "%.*s...", TEXT_MOST - 3, text);
}

static int earliest_first(const void *first, const void *second) {
  const struct process_row *a = first, *b = second;
  return (a->start_unix_ns > b->start_unix_ns) - (a->start_unix_ns < b->start_unix_ns);
}

// The processes are in the order of their starts.
static double covered_ms(const struct report *report) {
  double covered = 0, reached_ms = 0;
  LIST_EACH (process, report->processes) {
    uint64_t start_ns = process->start_unix_ns - report->processes.rows[0]->start_unix_ns;
    double start_ms = (double)start_ns / 1e6, end_ms = start_ms + process->totals.wall_ms;
    covered += fmax(0, end_ms - fmax(start_ms, reached_ms));
    reached_ms = fmax(reached_ms, end_ms);
  }
  return covered;
}

static void describe_processes(struct job *job, struct arena *arena, struct report *report) {
  LIST_SORT(report->processes, earliest_first);
  struct map ranks = {0};
  const struct process_row *busiest = report->processes.rows[0];
  job->state = PROCESS_EXITED;
  LIST_EACH (process, report->processes) {
    if (process->rank >= 0 && !map_put(&ranks, (uint64_t)process->rank + 1, job)) out_of_memory();
    if (process->totals.calls > busiest->totals.calls) busiest = process;
    if (process->state != PROCESS_EXITED && job->state != PROCESS_RUNNING)
      job->state = process->state;
  }
  job->ranks = ranks.count ?: 1;
  map_clear(&ranks);
  job->command = kept(arena, busiest->command);
  job->start_unix_ns = report->processes.rows[0]->start_unix_ns;
  job->wall_ms = covered_ms(report);
}

// A program that only lists a device may be leaving it to another job.
static bool was_used(const struct device_row *device) {
  return device->kernels || device->peak_bytes || device->span_ms > 0;
}

// One GPU has a row for each API that it was used through, and the same UUID in all.
static uint64_t hardware_key(const struct device_row *device) {
  static const uint8_t unknown[sizeof device->description.uuid];
  const uint8_t *uuid = device->description.uuid;
  if (!memcmp(uuid, unknown, sizeof unknown)) return device->index + 1;
  return hash_bytes(uuid, sizeof unknown, (uintptr_t)device->host);
}

// Work that was neither timed nor estimated must not pass for idleness. A few kernels are always
// still to finish in a process that runs or was killed.
static double known_busy_ms(const struct report *report, const struct device_row *device) {
  if (isnan(device->busy_ms)) return device->kernels || report->totals.graph_launches ? NAN : 0;
  bool mostly_timed = (double)device->timed_kernels >= 0.9 * (double)device->kernels;
  return mostly_timed || device->estimated ? device->busy_ms : NAN;
}

// Returns how many GPUs, or how many other devices, the run used.
static size_t measure_idle_share(struct job *job, struct report *report, bool of_gpus) {
  struct map busy_of = {0};
  LIST_EACH (device, report->devices) {
    if (!was_used(device) || (device->description.type == DEVICE_GPU) != of_gpus) continue;
    uint64_t key = hardware_key(device);
    double *busy_ms = map_get(&busy_of, key) ?: arena_alloc(&report->arena, sizeof *busy_ms);
    if (!map_put(&busy_of, key, busy_ms)) out_of_memory();
    *busy_ms += known_busy_ms(report, device);
    job->estimated |= device->estimated;
  }
  size_t count = busy_of.count;
  double idle_ms = 0;
  MAP_FOR_EACH (entry, &busy_of) {
    double busy_ms = *(double *)entry->value; // NAN, if it was not timed, carries through
    idle_ms += busy_ms > job->wall_ms ? 0 : job->wall_ms - busy_ms;
  }
  map_clear(&busy_of);
  job->idle_share = count && job->wall_ms > 0 ? idle_ms / (job->wall_ms * (double)count) : NAN;
  return count;
}

static void describe(struct job *job, struct arena *arena, struct report *report) {
  describe_processes(job, arena, report);
  job->gpus = measure_idle_share(job, report, true);
  if (!job->gpus) measure_idle_share(job, report, false);
  job->peak_bytes = report->totals.device_peak_bytes;
  job->bound = bound_name(report->verdict.bound);
  if (!report->findings.count) return;
  const struct finding *first = report->findings.rows[0];
  job->finding.rule = kept(arena, first->rule);
  job->finding.message = kept(arena, first->message);
  job->finding.severity = first->severity;
}

struct job *job_read(struct scan *scan, struct scanned_file **files, size_t count) {
  const char *directory = scan_own_directory(files, count);
  size_t read = 0;
  // No symbolizer: it would be slow, and would have root open whatever files the profiles name.
  struct report *report = report_create(NULL);
  for (size_t i = 0; i < count; i++) {
    struct profile profile;
    if (profile_open(&profile, files[i]->path)) {
      report_add_profile(report, &profile);
      profile_close(&profile);
      files[read++] = files[i];
    } else {
      scan_skip(scan, files[i]->path, profile.error);
    }
  }
  struct job *job = NULL;
  if (read) {
    job = arena_alloc(&scan->arena, sizeof *job);
    *job = (struct job){.files = files,
                        .file_count = read,
                        .owner = files[0]->owner,
                        .path = directory ?: files[0]->path};
    report_finish(report);
    describe(job, &scan->arena, report);
  }
  report_destroy(report);
  return job;
}

double job_gpu_hours(const struct job *job) { return (double)job->gpus * job->wall_ms / 3.6e6; }

double job_idle_gpu_hours(const struct job *job) {
  return job->gpus ? job_gpu_hours(job) * job->idle_share : 0;
}

int job_order(const void *first, const void *second) {
  const struct job *a = first, *b = second;
  return descending(job_idle_gpu_hours(a), job_idle_gpu_hours(b))
             ?: descending(job_gpu_hours(a), job_gpu_hours(b))
                    ?: descending(a->wall_ms * a->idle_share, b->wall_ms * b->idle_share);
}
