#include "preload/record/work.h"

#include <stdlib.h>
#include <string.h>

#include "preload/exit.h"
#include "preload/record/device_state.h"
#include "preload/record/gaps.h"
#include "preload/record/handle_cache.h"
#include "preload/record/recording.h"
#include "preload/store/store.h"
#include "report/support/hash.h"

enum {
  KERNEL_LIMIT = 250000,
  SHAPES_PER_KERNEL = 16,
  SHAPE_LIMIT = 50000,
  THREAD_ROW_LIMIT = 100000, // past it, threads count in the work's own row, atomically
};

static const char other_kernels[] = "(other)";

static PER_PROCESS struct {
  struct lock lock;
  struct map by_key;
  size_t count, shaped_count; // the first includes the second
  atomic_size_t thread_rows;
  struct work without_memory[API_LIMIT][WORK_KIND_COUNT];
} works;

static struct work *add(const struct api *api, struct device *device, struct profile_work row,
                        uint64_t key) {
  struct work *work = malloc(sizeof *work);
  if (!work || !map_put(&works.by_key, key, work)) {
    free(work);
    gap_out_of_memory();
    work = &works.without_memory[api_index(api)][row.kind];
    if (work->api) return work;
    device = NULL;
    row = (struct profile_work){
        .api = row.api, .kind = row.kind, .name = row.name ? store_text(other_kernels) : 0};
  }
  row.device = device ? store_ref(device->record) : 0;
  *work = (struct work){api,
                        device,
                        works.count++,
                        api_index(api),
                        row.kind,
                        .unshaped = work,
                        .row = store_add(RECORD_WORK, &row, sizeof row, NULL, 0)};
  work->ref = store_ref(work->row);
  return work;
}

static bool has_room(void) {
  return works.count - works.shaped_count < KERNEL_LIMIT && store_has_room_for_detail();
}

static struct work *find_or_add(const struct api *api, struct device *device, enum work_kind kind,
                                const char *name, uint64_t program) {
  struct profile_work row = {.api = store_ref(api_record(api)), .kind = kind, .program = program};
  uint64_t key = hash_pair(hash_pair((uintptr_t)api, (uintptr_t)device),
                           name ? hash_text(name, program) : kind);
  lock_take(&works.lock);
  struct work *work = map_get(&works.by_key, key);
  if (!work && (!name || name == other_kernels || has_room())) {
    row.name = store_text(name);
    work = add(api, device, row, key);
  }
  lock_drop(&works.lock);
  return work;
}

SLOW_PATH struct work *work_of_program_kernel(const struct api *api, struct device *device,
                                              const char *name, uint64_t program) {
  struct work *work = find_or_add(api, device, WORK_KERNEL, name ?: "(unknown)", program);
  if (work) return work;
  GAP_RECORD_ONCE("too_many_kernels",
                  "the table of kernels is full (%d rows at most); later ones are in the row %s",
                  KERNEL_LIMIT, other_kernels);
  return find_or_add(api, device, WORK_KERNEL, other_kernels, 0);
}

SLOW_PATH struct work *work_of_transfer(const struct api *api, struct device *device,
                                        enum work_kind kind) {
  return find_or_add(api, device, kind, NULL, 0);
}

SLOW_PATH static struct work *find_shaped(struct work *kernel, const struct launch_shape *shape,
                                          uint64_t shape_key) {
  const struct profile_work *row = kernel->row;
  uint64_t key = hash_bytes(shape, sizeof *shape, (uintptr_t)kernel);
  lock_take(&works.lock);
  struct work *work = map_get(&works.by_key, key);
  if (!work && kernel->shape_count < SHAPES_PER_KERNEL && works.shaped_count < SHAPE_LIMIT &&
      store_has_room_for_detail()) {
    work = add(kernel->api, kernel->device,
               (struct profile_work){.api = row->api,
                                     .name = row->name,
                                     .kind = row->kind,
                                     .program = row->program,
                                     .shape = *shape},
               key);
    work->unshaped = kernel;
    work->shape_key = shape_key;
    if (!kernel->shape_count++) kernel->first_shaped = work;
    works.shaped_count++;
  }
  lock_drop(&works.lock);
  return work ?: kernel;
}

struct work *work_with_shape_key(struct thread *thread, struct work *kernel, uint64_t key) {
  struct work *first = atomic_load_explicit(&kernel->first_shaped, memory_order_acquire);
  if (LIKELY(first && first->shape_key == key)) return first;
  return *handle_cache_slot(thread, kernel, (void *)key);
}

SLOW_PATH struct work *work_add_shape_key(struct thread *thread, struct work *kernel, uint64_t key,
                                          const struct launch_shape *shape) {
  struct work *work = find_shaped(kernel, shape, key);
  return *handle_cache_slot(thread, kernel, (void *)key) = work;
}

struct work *work_with_shape(struct thread *thread, struct work *kernel,
                             const struct launch_shape *shape) {
  const uint32_t *grid = shape->grid, *block = shape->block;
  uint64_t key =
      hash_pair((uint64_t)grid[0] << 32 | grid[1],
                (uint64_t)grid[2] << 40 ^ (uint64_t)block[2] << 28 ^ block[1] << 14 ^ block[0]);
  struct work *work = work_with_shape_key(thread, kernel, key);
  return LIKELY(work) ? work : work_add_shape_key(thread, kernel, key, shape);
}

static bool make_place_for(struct thread *thread, size_t index) {
  if (index < thread->work_row_capacity) return true;
  size_t capacity = 2 * index + 16;
  struct profile_submissions **rows = realloc(thread->work_rows, capacity * sizeof *rows);
  if (!rows) return false;
  memset(rows + thread->work_row_capacity, 0,
         (capacity - thread->work_row_capacity) * sizeof *rows);
  thread->work_rows = rows;
  thread->work_row_capacity = capacity;
  return true;
}

SLOW_PATH struct profile_submissions *work_add_row(struct thread *thread, const struct work *work) {
  exit_watch_commands(work->api);
  counters_of(thread, work->api);
  if (works.thread_rows >= THREAD_ROW_LIMIT || !store_has_room_for_detail() ||
      !make_place_for(thread, work->index))
    return NULL;
  works.thread_rows++;
  return thread->work_rows[work->index] = STORE_ADD(RECORD_SUBMISSIONS, profile_submissions,
                                                    .work = work->ref, .thread = thread->number);
}
