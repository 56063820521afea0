#include "hooks/hip/copies.h"

// For memory that no call that we know has allocated, such as a module's or another process's.
static bool runtime_finds_on_device(const void *address) {
  struct {
    int type;
    uint64_t rest[7];
  } attributes = {0};
  int version = 0;
  if (HIP(hipPointerGetAttributes, &attributes, address) || HIP(hipRuntimeGetVersion, &version))
    return false;
  return attributes.type == (version < 60000000 ? 1 : 2); // hipMemoryTypeDevice
}

// HIP goes by the address, whatever direction the call states.
static struct location locate(const void *address, int kind, enum copy_kind with_host_here) {
  if (!address) return (struct location){.on_device = true};
  struct memory_key key = address_key((uintptr_t)address);
  bool stated_on_host = kind == HOST_TO_HOST || kind == (int)with_host_here;
  struct memory memory;
  if (!allocation_find(&hip_api, key, &memory))
    return !stated_on_host && runtime_finds_on_device(address)
               ? (struct location){.on_device = true}
               : location_of_unknown(key);
  if (memory.kind == MEMORY_SHARED) return (struct location){.on_device = !stated_on_host};
  return location_of(&memory);
}

struct stream_transfer hip_copy(bool asynchronous, const void *to, const void *from, size_t bytes,
                                int kind) {
  if (!bytes) return (struct stream_transfer){0};
  struct location target = locate(to, kind, DEVICE_TO_HOST);
  struct location source = locate(from, kind, HOST_TO_DEVICE);
  struct stream_transfer copy = stream_copy(target, source, bytes, asynchronous);
  copy.transfer.written.key = address_key((uintptr_t)to);
  if (target.on_device && source.readable)
    copy.transfer.host_data = copy.transfer.uploaded_data = from;
  if (source.on_device && target.readable) copy.transfer.host_data = to;
  return copy;
}

struct stream_transfer hip_copy_of_rows(bool asynchronous, const void *to, const void *from,
                                        size_t bytes, int kind) {
  struct stream_transfer copy = hip_copy(asynchronous, to, from, bytes, kind);
  copy.transfer.host_data = copy.transfer.uploaded_data = NULL;
  return copy;
}

struct stream_transfer hip_copy_3d(bool asynchronous, const struct hip_copy_3d *copy) {
  if (!copy) return (struct stream_transfer){0};
  if (copy->to.array || copy->from.array) {
    hip_not_counted("a 3D copy with an array");
    return (struct stream_transfer){0};
  }
  return hip_copy_of_rows(asynchronous, copy->to.memory.address, copy->from.memory.address,
                          copy->extent.width * copy->extent.height * copy->extent.depth,
                          copy->kind);
}
