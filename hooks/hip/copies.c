#include "hooks/hip/copies.h"

#include "hooks/hip/memory.h"

// HIP goes by the address, whatever direction the call states.
static struct location locate(struct copy_end end) {
  if (!end.key.value) return (struct location){.on_device = true};
  struct memory memory = {0};
  // The books lack modules' variables, other processes' memory and the aliases of pinned memory.
  bool is_recorded = allocation_find(&hip_api, end.key, &memory);
  if (!is_recorded && !(end.key.is_address && hip_pointer_ask((void *)end.key.value, &memory)))
    return location_of_unknown(end.key);
  // Managed memory is wherever the call says, and is no one device's.
  if (memory.kind == MEMORY_SHARED) return (struct location){.on_device = !end.stated_on_host};
  struct location location = location_of(&memory);
  location.readable &= is_recorded;
  return location;
}

static struct stream_transfer describe(bool asynchronous, struct copy_end to, struct copy_end from,
                                       size_t bytes, bool is_one_run) {
  if (!bytes) return (struct stream_transfer){0};
  struct location target = locate(to), source = locate(from);
  struct stream_transfer copy = stream_copy(target, source, bytes, asynchronous);
  if (!asynchronous && copy.kind == WORK_DEVICE_TO_DEVICE && hip_version() < HIP_5_6)
    copy.transfer.blocking = true;
  copy.transfer.written.key = to.key;
  if (is_one_run && target.on_device && source.readable)
    copy.transfer.host_data = copy.transfer.uploaded_data = (void *)from.key.value;
  if (is_one_run && source.on_device && target.readable)
    copy.transfer.host_data = (void *)to.key.value;
  return copy;
}

struct stream_transfer hip_shaped_copy(bool asynchronous, struct copy_end to, struct copy_end from,
                                       size_t bytes) {
  return describe(asynchronous, to, from, bytes, false);
}

struct stream_transfer hip_copy(bool asynchronous, const void *to, const void *from, size_t bytes,
                                int kind) {
  return describe(asynchronous, to_address(to, kind), from_address(from, kind), bytes, true);
}

// The extent is in the elements of an array if there is one, and otherwise in bytes.
static struct stream_transfer box_copy(bool asynchronous, struct copy_end to, struct copy_end from,
                                       struct hip_extent extent) {
  uint64_t array = !to.key.is_address ? to.key.value : !from.key.is_address ? from.key.value : 0;
  struct hip_channels channels = {.bits = {8}};
  if (array && HIP(hipGetChannelDesc, &channels, array)) return (struct stream_transfer){0};
  return hip_shaped_copy(asynchronous, to, from,
                         extent.width * extent.height * extent.depth *
                             hip_element_bytes(&channels));
}

static struct stream_transfer between(bool asynchronous, const struct hip_box_end *to,
                                      const struct hip_box_end *from, struct hip_extent extent,
                                      int kind) {
  return box_copy(
      asynchronous, to->array ? in_array(to->array) : to_address(to->memory.address, kind),
      from->array ? in_array(from->array) : from_address(from->memory.address, kind), extent);
}

struct stream_transfer hip_copy_3d(bool asynchronous, const struct hip_copy_3d *copy) {
  if (!copy) return (struct stream_transfer){0};
  return between(asynchronous, &copy->to, &copy->from, copy->extent, copy->kind);
}

struct stream_transfer hip_peer_copy_3d(bool asynchronous, const struct hip_peer_copy_3d *copy) {
  if (!copy) return (struct stream_transfer){0};
  return between(asynchronous, &copy->to.end, &copy->from.end, copy->extent, DEVICE_TO_DEVICE);
}

static struct copy_end operand_end(const struct hip_operand *operand) {
  return (struct copy_end){
      .key = {(uintptr_t)operand->address_or_array, operand->type != OPERAND_ARRAY}};
}

struct stream_transfer hip_batched_copy_3d(const struct hip_batched_copy_3d *copy) {
  if (!copy) return (struct stream_transfer){0};
  return box_copy(true, operand_end(&copy->to), operand_end(&copy->from), copy->extent);
}

static struct copy_end typed_end(const struct hip_typed_end *end) {
  bool is_old = hip_version() < HIP_6;
  int host_type = is_old ? 0 : 1, array_type = is_old ? 2 : 10;
  if (end->type == array_type) return in_array(end->array);
  bool on_host = end->type == host_type;
  return (struct copy_end){address_key((uintptr_t)(on_host ? end->host : end->device)), on_host};
}

#define DRIVER_COPY(copy, depth)                                                                   \
  hip_shaped_copy(asynchronous, typed_end(&(copy)->to.end), typed_end(&(copy)->from.end),          \
                  (size_t)(copy)->width *(copy)->height *(depth))

struct stream_transfer hip_driver_copy_2d(bool asynchronous,
                                          const struct hip_driver_copy_2d *copy) {
  return copy ? DRIVER_COPY(copy, 1) : (struct stream_transfer){0};
}

struct stream_transfer hip_driver_copy_3d(bool asynchronous, const void *copy) {
  const HIP_DRIVER_COPY_3D(unsigned) *narrow = copy;
  const HIP_DRIVER_COPY_3D(size_t) *wide = copy;
  if (!copy) return (struct stream_transfer){0};
  return hip_version() < HIP_6 ? DRIVER_COPY(narrow, narrow->depth)
                               : DRIVER_COPY(wide, wide->depth);
}

// Unlike CUDA's, a synchronous fill waits for the device, unless it starts a device's allocation.
static bool fill_blocks(struct memory_key start) {
  struct memory memory;
  if (hip_version() < HIP_5_4) return true;
  return allocation_find(&hip_api, start, &memory) &&
         (memory.kind != MEMORY_DEVICE || memory.key.value != start.value);
}

struct stream_transfer hip_fill(bool asynchronous, const void *to, size_t bytes) {
  struct memory_key start = address_key((uintptr_t)to);
  return (struct stream_transfer){
      WORK_FILL,
      {.bytes = bytes, .blocking = !asynchronous && fill_blocks(start), .written.key = start}};
}
