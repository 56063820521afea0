#include "tools/jobs/job.h"

#include <stdio.h>
#include <string.h>

#include "report/model/merge.h"
#include "report/support/hash.h"

// A larger run is merged in several batches, to bound the memory. Each is an even sample of it.
enum { BATCH_MOST = 2048 };

// A device, over all of a run's processes and APIs.
struct hardware {
  bool is_gpu, estimated;
  double busy_ms; // NAN if it is unknown
};

struct job_tally {
  struct job_figures *figures;
  struct job_texts *texts;
  struct arena arena;
  struct map hardware;
  uint64_t most_calls;
  bool has_conclusions;
};

static void keep_text(char into[JOB_TEXT_MOST + 1], const char *text) {
  if (snprintf(into, JOB_TEXT_MOST + 1, "%s", text) > JOB_TEXT_MOST)
    memcpy(into + JOB_TEXT_MOST - 3, "...", sizeof "...");
}

static void add_processes(struct job_tally *tally, const struct report *report) {
  struct job_figures *figures = tally->figures;
  LIST_EACH (process, report->processes) {
    if (!*tally->texts->command || process->totals.calls > tally->most_calls) {
      keep_text(tally->texts->command, process->command);
      tally->most_calls = process->totals.calls;
    }
    if (process->state != PROCESS_EXITED && figures->state != PROCESS_RUNNING)
      figures->state = process->state;
  }
  if (report->totals.peak_bytes > figures->peak_bytes)
    figures->peak_bytes = report->totals.peak_bytes;
}

// A program that only lists a device may be leaving it to another job.
static bool was_used(const struct device_row *device) {
  return device->kernels || device->peak_bytes || device->span_ms > 0;
}

// One GPU has a row for each API that it was used through, and the same UUID in all. Without a
// UUID, rows that look alike are told apart by their order; `alike` counts them.
static uint64_t hardware_key(const struct device_row *device, struct map *alike) {
  static const uint8_t unknown[sizeof device->description.uuid];
  const struct device_description *description = &device->description;
  uint64_t host = hash_text(device->host, 0);
  if (memcmp(description->uuid, unknown, sizeof unknown))
    return hash_bytes(description->uuid, sizeof unknown, host);
  uint64_t key = hash_text(description->name, hash_text(device->api, host));
  key = hash_bytes(&description->property[PROPERTY_DEVICE_ID], sizeof(uint64_t), key);
  uintptr_t earlier = (uintptr_t)map_get(alike, key);
  if (!map_put(alike, key, (void *)(earlier + 1))) out_of_memory();
  return hash_bytes(&earlier, sizeof earlier, key);
}

// Work that was neither timed nor estimated must not pass for idleness. A few kernels are always
// still to finish in a process that runs or was killed.
static double known_busy_ms(const struct report *report, const struct device_row *device) {
  if (isnan(device->busy_ms)) return device->kernels || report->totals.graph_launches ? NAN : 0;
  bool mostly_timed = (double)device->timed_kernels >= 0.9 * (double)device->kernels;
  return mostly_timed || device->estimated ? device->busy_ms : NAN;
}

static void add_devices(struct job_tally *tally, const struct report *report) {
  struct map alike = {0};
  LIST_EACH (device, report->devices) {
    uint64_t key = hardware_key(device, &alike);
    if (!was_used(device)) continue;
    struct hardware *hardware =
        map_get(&tally->hardware, key) ?: arena_alloc(&tally->arena, sizeof *hardware);
    if (!map_put(&tally->hardware, key, hardware)) out_of_memory();
    hardware->is_gpu = device->description.type == DEVICE_GPU;
    hardware->estimated |= device->estimated;
    hardware->busy_ms += known_busy_ms(report, device);
  }
  map_clear(&alike);
}

static void take_conclusions(struct job_tally *tally, const struct report *report) {
  tally->has_conclusions = true;
  tally->figures->bound = report->verdict.bound;
  if (!report->findings.count) return;
  const struct finding *first = report->findings.rows[0];
  keep_text(tally->texts->finding, first->rule);
  keep_text(tally->texts->finding_message, first->message);
  tally->figures->finding_severity = first->severity;
}

static void add_batch(struct job_tally *tally, const struct job *job, size_t first, size_t stride) {
  // No symbolizer: it would be slow, and would have root open whatever files the profiles name.
  struct report *report = report_create(NULL);
  for (size_t i = first; i < job->file_count; i += stride) {
    struct scanned_file *file = job->files[i];
    struct profile profile;
    if ((file->is_unreadable = !profile_open(&profile, file->path))) continue;
    file->member.wall_ms = profile_wall_ms(&profile); // it may have run on since the scan
    report_add_profile(report, &profile);
    profile_close(&profile);
  }
  if (report->processes.count) {
    report_finish(report);
    add_processes(tally, report);
    add_devices(tally, report);
    if (!tally->has_conclusions) take_conclusions(tally, report);
  }
  report_destroy(report);
}

// The files are in the order of their starts.
static void measure_extent(struct job_figures *figures, const struct job *job) {
  struct map ranks = {0};
  double reached_ms = 0;
  for (size_t i = 0; i < job->file_count; i++) {
    const struct run_member *member = &job->files[i]->member;
    if (job->files[i]->is_unreadable) continue;
    if (!figures->start_unix_ns) figures->start_unix_ns = member->start_unix_ns;
    double start_ms = (double)(member->start_unix_ns - figures->start_unix_ns) / 1e6;
    figures->wall_ms += fmax(0, start_ms + member->wall_ms - fmax(start_ms, reached_ms));
    reached_ms = fmax(reached_ms, start_ms + member->wall_ms);
    if (member->rank >= 0 && !map_put(&ranks, (uint64_t)member->rank + 1, figures)) out_of_memory();
  }
  figures->ranks = ranks.count ?: 1;
  map_clear(&ranks);
}

static void measure_idle_share(struct job_figures *figures, const struct map *all_hardware) {
  MAP_FOR_EACH (entry, all_hardware) figures->gpus += ((struct hardware *)entry->value)->is_gpu;
  double idle_ms = 0, held_ms = 0;
  MAP_FOR_EACH (entry, all_hardware) {
    const struct hardware *hardware = entry->value;
    if (figures->gpus && !hardware->is_gpu) continue;
    // Processes that share a device can add up to more than all of its time. NAN carries through.
    idle_ms += hardware->busy_ms > figures->wall_ms ? 0 : figures->wall_ms - hardware->busy_ms;
    held_ms += figures->wall_ms;
    figures->estimated |= hardware->estimated;
  }
  figures->idle_share = held_ms > 0 ? idle_ms / held_ms : NAN;
}

void job_measure(const struct job *job, struct job_figures *figures, struct job_texts *texts) {
  *figures = (struct job_figures){.state = PROCESS_EXITED};
  *texts->command = *texts->finding = *texts->finding_message = 0;
  struct job_tally tally = {.figures = figures, .texts = texts};
  size_t batches = (job->file_count + BATCH_MOST - 1) / BATCH_MOST;
  for (size_t batch = 0; batch < batches; batch++) add_batch(&tally, job, batch, batches);
  measure_extent(figures, job);
  measure_idle_share(figures, &tally.hardware);
  map_clear(&tally.hardware);
  arena_clear(&tally.arena);
}

double job_gpu_hours(const struct job *job) {
  return (double)job->figures.gpus * job->figures.wall_ms / 3.6e6;
}

double job_idle_gpu_hours(const struct job *job) {
  return job->figures.gpus ? job_gpu_hours(job) * job->figures.idle_share : 0;
}

static double idle_ms(const struct job *job) {
  return job->figures.wall_ms * job->figures.idle_share;
}

int job_order(const void *first, const void *second) {
  const struct job *a = first, *b = second;
  int order = descending(job_idle_gpu_hours(a), job_idle_gpu_hours(b));
  if (!order) order = descending(job_gpu_hours(a), job_gpu_hours(b));
  return order ?: descending(idle_ms(a), idle_ms(b));
}
