// What can be appended to a list.
#include "driver.h"

#define LIST ze_command_list_handle_t list
#define PASS signal, wait_count, waits

static ze_result_t launch(LIST, ze_kernel_handle_t kernel, const ze_group_count_t *groups,
                          SIGNAL_AND_WAITS) {
  if (!groups->groupCountX) return ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION;
  struct command command = {kernel->tally, .ticks = 100 + groups->groupCountX};
  return list_append(list, &command, PASS);
}

static ze_result_t launch_with_parameters(LIST, ze_kernel_handle_t kernel,
                                          const ze_group_count_t *groups, const void *next,
                                          SIGNAL_AND_WAITS) {
  return launch(list, kernel, groups, PASS);
}

static ze_result_t launch_with_arguments(LIST, ze_kernel_handle_t kernel, ze_group_count_t groups,
                                         struct group_sizes sizes, void **arguments,
                                         const void *next, SIGNAL_AND_WAITS) {
  REQUIRE(sizes.x && sizes.y && sizes.z, "an empty group");
  return launch(list, kernel, &groups, PASS);
}

static ze_result_t barrier(LIST, SIGNAL_AND_WAITS) {
  return list_append(list, &(struct command){0}, PASS);
}

static ze_result_t launch_several(LIST, uint32_t most, ze_kernel_handle_t *kernels,
                                  const uint32_t *count, const ze_group_count_t *groups,
                                  SIGNAL_AND_WAITS) {
  ze_result_t result = barrier(list, NULL, wait_count, waits);
  for (uint32_t i = 0; !result && i < *count; i++)
    result = launch(list, kernels[i], &groups[i], NULL, 0, NULL);
  return result ?: barrier(list, signal, 0, NULL);
}

static struct command transfer(const char *direction, uint64_t bytes) {
  return (struct command){settings.instant ? NULL : tally_of("transfer ", direction), bytes,
                          .ticks = 10 + bytes / 1024};
}

static struct command copy_between(ze_device_handle_t to, ze_device_handle_t from, uint64_t bytes) {
  if (!to) return transfer(from ? "device_to_host" : "host_to_host", bytes);
  if (!from) return transfer("host_to_device", bytes);
  bool same = to == from || to->parent == from || from->parent == to;
  return transfer(same ? "device_to_device" : "peer", bytes);
}

// Each side is an image, or else an address.
static struct command copy_of(ze_image_handle_t to_image, const void *to,
                              ze_image_handle_t from_image, const void *from, uint64_t bytes) {
  if (settings.instant) return transfer("", bytes);
  LOCKED;
  return copy_between(to_image ? to_image->device : memory_device(to),
                      from_image ? from_image->device : memory_device(from), bytes);
}

static struct rows rows_at(const void *base, const ze_copy_region_t *region, size_t pitch,
                           size_t slice_pitch) {
  size_t offset = region->originX + region->originY * pitch + region->originZ * slice_pitch;
  return (struct rows){(char *)base + offset, pitch, slice_pitch};
}

static ze_result_t copy_region(LIST, void *to, const ze_copy_region_t *to_region, uint32_t to_pitch,
                               uint32_t to_slice, const void *from, const ze_copy_region_t *region,
                               uint32_t pitch, uint32_t slice, SIGNAL_AND_WAITS) {
  uint64_t depth = region->depth ?: 1;
  struct command command = copy_of(NULL, to, NULL, from, depth * region->height * region->width);
  command.to = rows_at(to, to_region, to_pitch, to_slice);
  command.from = rows_at(from, region, pitch, slice);
  command.width = region->width;
  command.height = region->height;
  command.depth = depth;
  return list_append(list, &command, PASS);
}

static ze_result_t copy(LIST, void *to, const void *from, size_t size, SIGNAL_AND_WAITS) {
  ze_copy_region_t row = {.width = size, .height = 1};
  return copy_region(list, to, &row, 0, 0, from, &row, 0, 0, PASS);
}

static ze_result_t copy_with(LIST, void *to, const void *from, size_t size, const void *next,
                             SIGNAL_AND_WAITS) {
  return copy(list, to, from, size, PASS);
}

static ze_result_t copy_from_context(LIST, void *to, ze_context_handle_t context, const void *from,
                                     size_t size, SIGNAL_AND_WAITS) {
  return copy(list, to, from, size, PASS);
}

static struct command locked_transfer(const char *direction, uint64_t bytes) {
  LOCKED;
  return transfer(direction, bytes);
}

static ze_result_t fill(LIST, void *to, const void *pattern, size_t pattern_size, size_t size,
                        SIGNAL_AND_WAITS) {
  struct command command = locked_transfer("fill", size);
  REQUIRE(pattern_size <= sizeof command.pattern, "too long a pattern");
  memcpy(command.pattern, pattern, pattern_size);
  command.pattern_size = pattern_size;
  command.to.base = to;
  return list_append(list, &command, PASS);
}

static ze_result_t fill_with(LIST, void *to, const void *pattern, size_t pattern_size, size_t size,
                             const void *next, SIGNAL_AND_WAITS) {
  return fill(list, to, pattern, pattern_size, size, PASS);
}

static ze_result_t prefetch(LIST, const void *address, size_t size) {
  struct command command = locked_transfer("migrate", size);
  command.ticks = 0;
  return list_append(list, &command, NULL, 0, NULL);
}

static uint64_t region_bytes(ze_image_handle_t image, const ze_image_region_t *region) {
  if (!region) return image->bytes;
  return image->pixel_bytes * region->width * region->height * region->depth;
}

static ze_result_t image_region(LIST, ze_image_handle_t to, ze_image_handle_t from,
                                const ze_image_region_t *to_region, const ze_image_region_t *region,
                                SIGNAL_AND_WAITS) {
  struct command command = copy_of(to, NULL, from, NULL, region_bytes(from, region));
  return list_append(list, &command, PASS);
}

static ze_result_t image_copy(LIST, ze_image_handle_t to, ze_image_handle_t from,
                              SIGNAL_AND_WAITS) {
  return image_region(list, to, from, NULL, NULL, PASS);
}

static ze_result_t image_read(LIST, void *to, ze_image_handle_t from,
                              const ze_image_region_t *region, SIGNAL_AND_WAITS) {
  struct command command = copy_of(NULL, to, from, NULL, region_bytes(from, region));
  return list_append(list, &command, PASS);
}

static ze_result_t image_write(LIST, ze_image_handle_t to, const void *from,
                               const ze_image_region_t *region, SIGNAL_AND_WAITS) {
  struct command command = copy_of(to, NULL, NULL, from, region_bytes(to, region));
  return list_append(list, &command, PASS);
}

static ze_result_t image_read_rows(LIST, void *to, ze_image_handle_t from,
                                   const ze_image_region_t *region, uint32_t pitch, uint32_t slice,
                                   SIGNAL_AND_WAITS) {
  return image_read(list, to, from, region, PASS);
}

static ze_result_t image_write_rows(LIST, ze_image_handle_t to, const void *from,
                                    const ze_image_region_t *region, uint32_t pitch, uint32_t slice,
                                    SIGNAL_AND_WAITS) {
  return image_write(list, to, from, region, PASS);
}

static ze_result_t ranges_barrier(LIST, uint32_t count, const size_t *sizes, const void **ranges,
                                  SIGNAL_AND_WAITS) {
  return barrier(list, PASS);
}

static ze_result_t write_timestamp(LIST, uint64_t *to, SIGNAL_AND_WAITS) {
  return barrier(list, PASS);
}

static ze_result_t signal_event(LIST, ze_event_handle_t event) {
  return barrier(list, event, 0, NULL);
}

static ze_result_t wait_on_events(LIST, uint32_t count, ze_event_handle_t *events) {
  return barrier(list, NULL, count, events);
}

static ze_result_t reset_event(LIST, ze_event_handle_t event) {
  REQUIRE(!event->counter_flags, "resetting a counter-based event");
  return list_append(list, &(struct command){.reset = event}, NULL, 0, NULL);
}

void fill_in_commands(ze_api_version_t version, ze_command_list_dditable_t *table) {
  table->pfnAppendLaunchKernel = launch;
  table->pfnAppendLaunchCooperativeKernel = launch;
  table->pfnAppendLaunchKernelIndirect = launch;
  table->pfnAppendLaunchMultipleKernelsIndirect = launch_several;
  table->pfnAppendMemoryCopy = copy;
  table->pfnAppendMemoryCopyRegion = copy_region;
  table->pfnAppendMemoryCopyFromContext = copy_from_context;
  table->pfnAppendMemoryFill = fill;
  table->pfnAppendMemoryPrefetch = prefetch;
  table->pfnAppendMemAdvise = SUCCEED;
  table->pfnAppendImageCopy = image_copy;
  table->pfnAppendImageCopyRegion = image_region;
  table->pfnAppendImageCopyToMemory = image_read;
  table->pfnAppendImageCopyFromMemory = image_write;
  table->pfnAppendImageCopyToMemoryExt = image_read_rows;
  table->pfnAppendImageCopyFromMemoryExt = image_write_rows;
  table->pfnAppendBarrier = barrier;
  table->pfnAppendMemoryRangesBarrier = ranges_barrier;
  table->pfnAppendWriteGlobalTimestamp = write_timestamp;
  table->pfnAppendSignalEvent = signal_event;
  table->pfnAppendWaitOnEvents = wait_on_events;
  table->pfnAppendEventReset = reset_event;
  NEWER(14, 36, launch_with_parameters);
  NEWER(14, 37, launch_with_arguments);
  NEWER(16, 38, copy_with);
  NEWER(16, 39, fill_with);
}
