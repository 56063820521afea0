// The driver's own count of what it was asked to do, under the names of gputrace's report.
#include <pthread.h>
#include <stdio.h>

#include "tests/drivers/cuda/driver.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct tally *tallies;
static __thread struct tally *own;
static char *kernel_names[KERNEL_LIMIT];
static int kernel_count;

static struct {
  size_t allocations, bytes_allocated, frees, bytes_freed, managed;
  size_t live[KIND_COUNT], peak, device_peak, on_device[DEVICE_LIMIT];
} memory;

struct tally *tally(void) {
  if (own) return own;
  own = calloc(1, sizeof *own);
  pthread_mutex_lock(&lock);
  own->next = tallies;
  tallies = own;
  pthread_mutex_unlock(&lock);
  return own;
}

int tally_kernel(const char *name) {
  pthread_mutex_lock(&lock);
  int index = 0;
  while (index < kernel_count && strcmp(kernel_names[index], name)) index++;
  if (index == KERNEL_LIMIT)
    index--;
  else if (index == kernel_count)
    kernel_names[kernel_count++] = strdup(name);
  pthread_mutex_unlock(&lock);
  return index;
}

const char *tally_kernel_name(int index) { return kernel_names[index]; }

void tally_allocation(const struct block *block) {
  size_t bytes = block->bytes - block->padding;
  memory.allocations++;
  memory.bytes_allocated += bytes;
  memory.managed += block->kind == SHARED;
  memory.live[block->kind] += bytes;
  if (block->kind == DEVICE) memory.on_device[block->device] += bytes;
  size_t live = memory.bytes_allocated - memory.bytes_freed;
  if (live > memory.peak) memory.peak = live;
  if (memory.live[DEVICE] > memory.device_peak) memory.device_peak = memory.live[DEVICE];
}

void tally_free(const struct block *block) {
  size_t bytes = block->bytes - block->padding;
  memory.frees++;
  memory.bytes_freed += bytes;
  memory.live[block->kind] -= bytes;
  if (block->kind == DEVICE) memory.on_device[block->device] -= bytes;
}

size_t tally_device_bytes(int device) { return memory.on_device[device]; }

static void write_memory(FILE *file) {
  fprintf(file,
          "\"total_allocations\": %zu, \"bytes_allocated\": %zu, \"total_deallocations\": %zu, "
          "\"bytes_deallocated\": %zu, \"usm_allocations\": %zu, \"device_memory_used\": %zu, "
          "\"host_memory_used\": %zu, \"shared_memory_used\": %zu, \"peak_memory_usage\": %zu, "
          "\"gpu_memory_usage\": %zu, \"device_bytes\": [%zu, %zu]",
          memory.allocations, memory.bytes_allocated, memory.frees, memory.bytes_freed,
          memory.managed, memory.live[DEVICE], memory.live[HOST], memory.live[SHARED], memory.peak,
          memory.device_peak, memory.on_device[0], memory.on_device[1]);
}

static void write_commands(FILE *file, const struct tally *sum) {
  static const char *const names[COUNT_COUNT] = {
      "host_to_host", "host_to_device",  "device_to_host",      "device_to_device", "peer",
      "fill",         "migrate",         "queue_operations",    "graph_launches",   "host_waits",
      "queued_waits", "event_signals",   "crossing_prefetches", "wrong_handles",    "queries",
      "events_made",  "spoiled_captures"};
  for (int i = DIRECTION_COUNT; i < COUNT_COUNT; i++)
    fprintf(file, ", \"%s\": %zu", names[i], sum->count[i]);
  fputs(", \"transfers\": {", file);
  for (int i = 0; i < DIRECTION_COUNT; i++)
    fprintf(file, "%s\"%s\": [%zu, %zu]", i ? ", " : "", names[i], sum->count[i], sum->bytes[i]);
  fputs("}, \"kernels\": {", file);
  for (int i = 0; i < kernel_count; i++)
    fprintf(file, "%s\"%s\": %zu", i ? ", " : "", kernel_names[i], sum->launches[i]);
  fputs("}", file);
}

// A span runs from the start of a device's first command to the end of its last.
static void write_times(FILE *file) {
  fputs(", \"device_times\": [", file);
  for (int i = 0; i < DEVICE_LIMIT; i++) {
    struct busy_time any = timeline_busy(i, false);
    fprintf(file, "%s{\"busy_ms\": %f, \"kernel_busy_ms\": %f, \"span_ms\": %f}", i ? ", " : "",
            any.ns / 1e6, timeline_busy(i, true).ns / 1e6, (any.last_end - any.first_start) / 1e6);
  }
  fputs("], \"kernel_times\": {", file);
  for (int i = 0; i < kernel_count; i++)
    fprintf(file, "%s\"%s\": {\"time_ms\": %f, \"idle_before_ms\": %f}", i ? ", " : "",
            kernel_names[i], timeline_kernel(i).ns / 1e6, timeline_kernel(i).idle_before_ns / 1e6);
  fputs("}", file);
}

__attribute__((destructor)) static void write_tally(void) {
  const char *path = getenv("TEST_CUDA_TALLY");
  FILE *file = path ? fopen(path, "w") : NULL;
  if (!file) return;
  static struct tally sum;
  for (const struct tally *each = tallies; each; each = each->next) {
    for (int i = 0; i < COUNT_COUNT; i++) sum.count[i] += each->count[i];
    for (int i = 0; i < DIRECTION_COUNT; i++) sum.bytes[i] += each->bytes[i];
    for (int i = 0; i < kernel_count; i++) sum.launches[i] += each->launches[i];
  }
  fputs("{", file);
  write_memory(file);
  write_commands(file, &sum);
  write_times(file);
  fputs("}\n", file);
  fclose(file);
}
