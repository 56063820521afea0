// Arrays, mipmapped arrays and textures. An array's size is that of its elements, without padding.
#include "hooks/common/arrays.h"
#include "hooks/hip/memory.h"
#include "preload/record/objects.h"

static uint64_t elements_in(struct hip_extent extent, unsigned flags, unsigned levels) {
  enum { LAYERED = 1, CUBEMAP = 4 };
  return array_elements((struct array_shape){extent.width, extent.height, extent.depth, levels,
                                             flags & (LAYERED | CUBEMAP), .block = 1});
}

// Of one channel, by its hipArray_Format.
static unsigned format_bytes(unsigned format) {
  enum { UNSIGNED_8 = 1, UNSIGNED_16, SIGNED_8 = 8, SIGNED_16, HALF = 0x10 };
  if (format == UNSIGNED_8 || format == SIGNED_8) return 1;
  return format == UNSIGNED_16 || format == SIGNED_16 || format == HALF ? 2 : 4;
}

static uint64_t bytes_of(const struct hip_array *shape, unsigned levels) {
  if (!shape) return 0;
  return elements_in(shape->extent, shape->flags, levels) * format_bytes(shape->format) *
         shape->channels;
}

static uint64_t bytes_in_channels(const struct hip_channels *channels, uint64_t elements) {
  return channels ? elements * hip_element_bytes(channels) : 0;
}

static int created(struct call *call, void **array, int status) {
  if (!status) hip_allocation_record(call, handle_key(*array), MEMORY_DEVICE, 0);
  return status;
}

int on_hipMallocArray(struct call *call, void **array, const struct hip_channels *channels,
                      size_t width, size_t height, unsigned flags) {
  call->requested_bytes = bytes_in_channels(channels, width * (height ?: 1));
  return created(call, array, forward_hipMallocArray(call, array, channels, width, height, flags));
}

int on_hipMalloc3DArray(struct call *call, void **array, const struct hip_channels *channels,
                        struct hip_extent extent, unsigned flags) {
  call->requested_bytes = bytes_in_channels(channels, elements_in(extent, flags, 1));
  return created(call, array, forward_hipMalloc3DArray(call, array, channels, extent, flags));
}

int on_hipMallocMipmappedArray(struct call *call, void **array, const struct hip_channels *channels,
                               struct hip_extent extent, unsigned levels, unsigned flags) {
  call->requested_bytes = bytes_in_channels(channels, elements_in(extent, flags, levels));
  return created(call, array,
                 forward_hipMallocMipmappedArray(call, array, channels, extent, levels, flags));
}

int on_hipArrayCreate(struct call *call, void **array, const struct hip_flat_array *flat) {
  if (flat)
    call->requested_bytes = bytes_of(
        &(struct hip_array){{flat->width, flat->height, 0}, flat->format, flat->channels, 0}, 1);
  return created(call, array, forward_hipArrayCreate(call, array, flat));
}

int on_hipArray3DCreate(struct call *call, void **array, const struct hip_array *shape) {
  call->requested_bytes = bytes_of(shape, 1);
  return created(call, array, forward_hipArray3DCreate(call, array, shape));
}

int on_hipMipmappedArrayCreate(struct call *call, void **array, const struct hip_array *shape,
                               unsigned levels) {
  call->requested_bytes = bytes_of(shape, levels);
  return created(call, array, forward_hipMipmappedArrayCreate(call, array, shape, levels));
}

int on_hipFreeArray(struct call *call, void *array) {
  call_may_block(call, CAUSE_WAITING);
  struct release release = release_begin(&hip_api, handle_key(array));
  int status = forward_hipFreeArray(call, array);
  release_end(call, release, !status);
  return status;
}

int on_hipCreateTextureObject(struct call *call, void **texture, void *resource, void *sampling,
                              void *view) {
  int status = forward_hipCreateTextureObject(call, texture, resource, sampling, view);
  if (!status) object_made(call, OBJECT_SAMPLER, *texture);
  return status;
}

int on_hipDestroyTextureObject(struct call *call, void *texture) {
  object_released(OBJECT_SAMPLER, texture);
  return forward_hipDestroyTextureObject(call, texture);
}
