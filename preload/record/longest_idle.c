#include "preload/record/longest_idle.h"

enum { BUILDS_KEPT = 256 };

static PER_PROCESS struct {
  struct lock lock;
  size_t count;
  struct interval {
    uint64_t start, end;
  } latest[BUILDS_KEPT];
} builds;

void build_interval_record(uint64_t start_tick, uint64_t ticks) {
  lock_take(&builds.lock);
  builds.latest[builds.count++ % BUILDS_KEPT] = (struct interval){start_tick, start_tick + ticks};
  lock_drop(&builds.lock);
}

static uint64_t shared_ticks(struct interval a, struct interval b) {
  uint64_t start = a.start > b.start ? a.start : b.start, end = a.end < b.end ? a.end : b.end;
  return end > start ? end - start : 0;
}

static void explain(struct profile_idle *idle, const struct device_clock *clock,
                    uint64_t submitted_tick) {
  struct interval stretch = {host_tick_at_most(clock, idle->start_ns),
                             host_tick_at_most(clock, idle->end_ns)};
  uint64_t queued = 0, building = 0;
  if (submitted_tick) queued = shared_ticks(stretch, (struct interval){submitted_tick, UINT64_MAX});
  stretch.end -= queued;
  lock_take(&builds.lock);
  for (size_t i = 0; i < builds.count && i < BUILDS_KEPT; i++)
    building += shared_ticks(stretch, builds.latest[i]);
  lock_drop(&builds.lock);
  idle->first_sites = !submitted_tick;
  idle->queued_ns = (uint64_t)((double)queued * clock->ns_per_tick);
  idle->build_ns = (uint64_t)((double)building * clock->ns_per_tick);
}

static uint64_t length_of(const struct profile_idle *idle) { return idle->end_ns - idle->start_ns; }

static struct profile_idle *shortest_idle(struct profile_device *record) {
  struct profile_idle *shortest = record->longest_idle;
  for (size_t i = 1; i < PROFILE_IDLE_STRETCHES; i++)
    if (length_of(&record->longest_idle[i]) < length_of(shortest))
      shortest = &record->longest_idle[i];
  return shortest;
}

OUT_OF_LINE static void offer(struct device *device, uint64_t start_ns, uint64_t end_ns,
                              struct command_refs before, struct command_refs after,
                              uint64_t submitted_tick) {
  if (end_ns <= start_ns || end_ns - start_ns <= device->shortest_idle_kept) return;
  struct profile_idle idle = {start_ns,   end_ns,      before.work,
                              after.work, before.site, .site_after = after.site};
  explain(&idle, &device->clock, submitted_tick);
  *shortest_idle(device->record) = idle;
  device->shortest_idle_kept = length_of(shortest_idle(device->record));
}

// Another queue's commands, collected later, can fall into what looked idle.
OUT_OF_LINE static void split_around(struct device *device, uint64_t start_ns, uint64_t end_ns,
                                     struct command_refs command, uint64_t submitted_tick) {
  for (size_t i = 0; i < PROFILE_IDLE_STRETCHES; i++) {
    struct profile_idle *kept = &device->record->longest_idle[i];
    if (start_ns >= kept->end_ns || end_ns <= kept->start_ns) continue;
    struct profile_idle idle = *kept;
    *kept = (struct profile_idle){0};
    device->shortest_idle_kept = 0;
    offer(device, idle.start_ns, start_ns,
          (struct command_refs){idle.work_before, idle.site_before}, command, submitted_tick);
    offer(device, end_ns, idle.end_ns, command,
          (struct command_refs){idle.work_after, idle.site_after},
          idle.first_sites ? 0 : host_tick_at_most(&device->clock, idle.end_ns - idle.queued_ns));
  }
}

void longest_idle_update(struct device *device, uint64_t start_ns, uint64_t end_ns,
                         struct command_refs command, uint64_t submitted_tick) {
  uint64_t last_end = device->idle.last_end;
  if (start_ns < last_end)
    split_around(device, start_ns, end_ns, command, submitted_tick);
  else if (last_end && start_ns - last_end > device->shortest_idle_kept)
    offer(device, last_end, start_ns, device->latest, command, submitted_tick);
}
