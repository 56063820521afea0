// Copies, fills and prefetches.

#include "hooks/common/location.h"
#include "hooks/level_zero/append.h"
#include "hooks/level_zero/images.h"
#include "hooks/level_zero/memory.h"
#include "level_zero_functions.h"
#include "preload/options.h"

// Begins an append and makes its real call: see APPEND_FORWARD. `bytes` may be a guess.
#define TRANSFER(append, bytes, function, ...)                                                     \
  ({                                                                                               \
    append_begin(append, call, list, signal, wait_count, waits);                                   \
    append_time(append, NULL, (bytes) ?: 1);                                                       \
    APPEND_FORWARD(append, function, __VA_ARGS__);                                                 \
  })

// A device and its own sub-device are not peers.
static enum work_kind direction(struct location to, struct location from) {
  enum work_kind kind = copy_direction(to, from);
  return kind == WORK_PEER && !devices_are_peers(to.device, from.device) ? WORK_DEVICE_TO_DEVICE
                                                                         : kind;
}

// An address that we do not know may still be a device's, imported by a way that we do not watch.
static bool host_can_read(const struct append *append, const void *address) {
  ze_memory_allocation_properties_t properties = {
      .stype = ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES};
  return append->list && REAL_zeMemGetAllocProperties &&
         !REAL_zeMemGetAllocProperties(append->list->context, address, &properties, NULL) &&
         properties.type != ZE_MEMORY_TYPE_DEVICE;
}

static ze_result_t end_copy(struct append *append, struct memory_key to_key,
                            struct memory_key from_key, uint64_t bytes, bool is_contiguous) {
  struct location to = location_find(&level_zero_api, to_key);
  struct location from = location_find(&level_zero_api, from_key);
  enum work_kind kind = direction(to, from);
  struct transfer transfer = {.work = gpu_transfer_work(append_gpu(append), kind),
                              .bytes = bytes,
                              .pageable = copy_is_pageable(to, from),
                              .crosses_devices = kind == WORK_PEER,
                              .written = {to_key, 0}};
  if (is_contiguous && to.on_device != from.on_device)
    transfer.host_data = (const void *)(uintptr_t)(to.on_device ? from_key : to_key).value;
  if (UNLIKELY(options.hash_copies) && transfer.host_data) {
    if (!host_can_read(append, transfer.host_data)) transfer.host_data = NULL;
    if (to.on_device) transfer.uploaded_data = transfer.host_data;
  }
  return append_transfer(append, &transfer);
}

static ze_result_t end_plain_copy(struct append *append, ze_result_t result, void *to,
                                  const void *from, size_t size) {
  if (result) return append_failed(append, result);
  return end_copy(append, pointer_key(to), pointer_key(from), size, true);
}

static ze_result_t end_write(struct append *append, ze_result_t result, enum work_kind kind,
                             const void *written, size_t size) {
  if (result) return append_failed(append, result);
  return append_transfer(append,
                         &(struct transfer){.work = gpu_transfer_work(append_gpu(append), kind),
                                            .bytes = size,
                                            .written = {pointer_key(written), 0}});
}

HOT_PATH ze_result_t on_zeCommandListAppendMemoryCopy(struct call *call,
                                                      ze_command_list_handle_t list, void *to,
                                                      const void *from, size_t size,
                                                      SIGNAL_AND_WAITS) {
  struct append append;
  ze_result_t result = TRANSFER(&append, size, zeCommandListAppendMemoryCopy, to, from, size);
  return end_plain_copy(&append, result, to, from, size);
}

ze_result_t on_zeCommandListAppendMemoryCopyWithParameters(struct call *call,
                                                           ze_command_list_handle_t list, void *to,
                                                           void *from, size_t size, void *next,
                                                           SIGNAL_AND_WAITS) {
  struct append append;
  ze_result_t result =
      TRANSFER(&append, size, zeCommandListAppendMemoryCopyWithParameters, to, from, size, next);
  return end_plain_copy(&append, result, to, from, size);
}

ze_result_t on_zeCommandListAppendMemoryCopyFromContext(struct call *call,
                                                        ze_command_list_handle_t list, void *to,
                                                        ze_context_handle_t context,
                                                        const void *from, size_t size,
                                                        SIGNAL_AND_WAITS) {
  struct append append;
  ze_result_t result =
      TRANSFER(&append, size, zeCommandListAppendMemoryCopyFromContext, to, context, from, size);
  return end_plain_copy(&append, result, to, from, size);
}

// A region of depth 0 has two dimensions.
static uint64_t region_bytes(const ze_copy_region_t *region) {
  return region ? (uint64_t)region->width * region->height * (region->depth ?: 1) : 0;
}

static struct memory_key region_start(const void *base, const ze_copy_region_t *region,
                                      uint64_t pitch, uint64_t slice_pitch) {
  uint64_t slices = region->depth ? region->originZ * slice_pitch : 0;
  return address_key((uintptr_t)base + region->originX + region->originY * pitch + slices);
}

ze_result_t on_zeCommandListAppendMemoryCopyRegion(struct call *call, ze_command_list_handle_t list,
                                                   void *to, const ze_copy_region_t *to_region,
                                                   uint32_t to_pitch, uint32_t to_slice_pitch,
                                                   const void *from, const ze_copy_region_t *region,
                                                   uint32_t pitch, uint32_t slice_pitch,
                                                   SIGNAL_AND_WAITS) {
  struct append append;
  ze_result_t result =
      TRANSFER(&append, region_bytes(region), zeCommandListAppendMemoryCopyRegion, to, to_region,
               to_pitch, to_slice_pitch, from, region, pitch, slice_pitch);
  if (result) return append_failed(&append, result);
  return end_copy(&append, region_start(to, to_region, to_pitch, to_slice_pitch),
                  region_start(from, region, pitch, slice_pitch), region_bytes(region), false);
}

ze_result_t on_zeCommandListAppendMemoryFill(struct call *call, ze_command_list_handle_t list,
                                             void *to, const void *pattern, size_t pattern_size,
                                             size_t size, SIGNAL_AND_WAITS) {
  struct append append;
  ze_result_t result =
      TRANSFER(&append, size, zeCommandListAppendMemoryFill, to, pattern, pattern_size, size);
  return end_write(&append, result, WORK_FILL, to, size);
}

ze_result_t on_zeCommandListAppendMemoryFillWithParameters(struct call *call,
                                                           ze_command_list_handle_t list, void *to,
                                                           void *pattern, size_t pattern_size,
                                                           size_t size, void *next,
                                                           SIGNAL_AND_WAITS) {
  struct append append;
  ze_result_t result = TRANSFER(&append, size, zeCommandListAppendMemoryFillWithParameters, to,
                                pattern, pattern_size, size, next);
  return end_write(&append, result, WORK_FILL, to, size);
}

ze_result_t on_zeCommandListAppendMemoryPrefetch(struct call *call, ze_command_list_handle_t list,
                                                 const void *address, size_t size) {
  struct append append;
  append_begin(&append, call, list, NULL, 0, NULL);
  append_leave_untimed(&append, UNTIMED_PREFETCH);
  ze_result_t result = forward_zeCommandListAppendMemoryPrefetch(call, list, address, size);
  return end_write(&append, result, WORK_MIGRATE, NULL, size);
}

// `image` is the side whose region gives the size.
static ze_result_t end_image_copy(struct append *append, ze_result_t result, struct memory_key to,
                                  struct memory_key from, ze_image_handle_t image,
                                  const ze_image_region_t *region) {
  if (result) return append_failed(append, result);
  return end_copy(append, to, from, image_bytes(image, region), false);
}

ze_result_t on_zeCommandListAppendImageCopy(struct call *call, ze_command_list_handle_t list,
                                            ze_image_handle_t to, ze_image_handle_t from,
                                            SIGNAL_AND_WAITS) {
  struct append append;
  ze_result_t result =
      TRANSFER(&append, image_bytes(from, NULL), zeCommandListAppendImageCopy, to, from);
  return end_image_copy(&append, result, handle_key(to), handle_key(from), from, NULL);
}

ze_result_t on_zeCommandListAppendImageCopyRegion(struct call *call, ze_command_list_handle_t list,
                                                  ze_image_handle_t to, ze_image_handle_t from,
                                                  const ze_image_region_t *to_region,
                                                  const ze_image_region_t *region,
                                                  SIGNAL_AND_WAITS) {
  struct append append;
  ze_result_t result = TRANSFER(&append, image_bytes(from, region),
                                zeCommandListAppendImageCopyRegion, to, from, to_region, region);
  return end_image_copy(&append, result, handle_key(to), handle_key(from), from, region);
}

ze_result_t on_zeCommandListAppendImageCopyToMemory(struct call *call,
                                                    ze_command_list_handle_t list, void *to,
                                                    ze_image_handle_t from,
                                                    const ze_image_region_t *region,
                                                    SIGNAL_AND_WAITS) {
  struct append append;
  ze_result_t result = TRANSFER(&append, image_bytes(from, region),
                                zeCommandListAppendImageCopyToMemory, to, from, region);
  return end_image_copy(&append, result, pointer_key(to), handle_key(from), from, region);
}

ze_result_t on_zeCommandListAppendImageCopyToMemoryExt(
    struct call *call, ze_command_list_handle_t list, void *to, ze_image_handle_t from,
    const ze_image_region_t *region, uint32_t pitch, uint32_t slice_pitch, SIGNAL_AND_WAITS) {
  struct append append;
  ze_result_t result =
      TRANSFER(&append, image_bytes(from, region), zeCommandListAppendImageCopyToMemoryExt, to,
               from, region, pitch, slice_pitch);
  return end_image_copy(&append, result, pointer_key(to), handle_key(from), from, region);
}

ze_result_t on_zeCommandListAppendImageCopyFromMemory(struct call *call,
                                                      ze_command_list_handle_t list,
                                                      ze_image_handle_t to, const void *from,
                                                      const ze_image_region_t *region,
                                                      SIGNAL_AND_WAITS) {
  struct append append;
  ze_result_t result = TRANSFER(&append, image_bytes(to, region),
                                zeCommandListAppendImageCopyFromMemory, to, from, region);
  return end_image_copy(&append, result, handle_key(to), pointer_key(from), to, region);
}

ze_result_t on_zeCommandListAppendImageCopyFromMemoryExt(
    struct call *call, ze_command_list_handle_t list, ze_image_handle_t to, const void *from,
    const ze_image_region_t *region, uint32_t pitch, uint32_t slice_pitch, SIGNAL_AND_WAITS) {
  struct append append;
  ze_result_t result =
      TRANSFER(&append, image_bytes(to, region), zeCommandListAppendImageCopyFromMemoryExt, to,
               from, region, pitch, slice_pitch);
  return end_image_copy(&append, result, handle_key(to), pointer_key(from), to, region);
}
