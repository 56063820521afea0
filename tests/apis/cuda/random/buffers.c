#include "tests/apis/cuda/random/program.h"

enum { BUFFER_COUNT = 48 };

static struct buffer buffers[BUFFER_COUNT];
static char registered[BUFFER_COUNT][2 * ROOM], pageable[ROOM];

static CUmemLocation location_for(struct buffer *buffer) {
  if (below(3)) return (CUmemLocation){.type = CU_MEM_LOCATION_TYPE_DEVICE, .id = below(2)};
  buffer->type = CU_MEMORYTYPE_HOST;
  return (CUmemLocation){.type = CU_MEM_LOCATION_TYPE_HOST_NUMA};
}

static void allocate_pooled(struct buffer *buffer, size_t bytes) {
  if (below(2)) {
    CALL(cuMemAllocAsync, &buffer->address, bytes, stream);
    return;
  }
  CUmemPoolProps properties = {.allocType = CU_MEM_ALLOCATION_TYPE_MANAGED};
  if (below(4))
    properties = (CUmemPoolProps){.allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
                                  .location = location_for(buffer)};
  CUmemoryPool pool;
  CALL(cuMemPoolCreate, &pool, &properties);
  CALL(cuMemAllocFromPoolAsync, &buffer->address, bytes, pool, stream);
  CALL(cuMemPoolDestroy, pool);
}

// Neighbouring mappings, as in PyTorch's expandable segments.
static void allocate_mapped(struct buffer *buffer) {
  CUmemAllocationProp properties = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                    .location = location_for(buffer)};
  buffer->mapped_bytes = (1 + below(3)) * ROOM;
  CALL(cuMemAddressReserve, &buffer->address, buffer->mapped_bytes, 0, 0, 0);
  for (size_t offset = 0; offset < buffer->mapped_bytes; offset += ROOM) {
    CUmemGenericAllocationHandle handle;
    CALL(cuMemCreate, &handle, ROOM, &properties, 0);
    CALL(cuMemMap, buffer->address + offset, ROOM, 0, handle, 0);
    CALL(cuMemRelease, handle);
  }
  if (below(2)) CALL(cuMemRetainAllocationHandle, &buffer->held, (void *)buffer->address);
}

static void allocate_array(struct buffer *buffer) {
  static const CUarray_format formats[] = {CU_AD_FORMAT_UNSIGNED_INT8, CU_AD_FORMAT_HALF,
                                           CU_AD_FORMAT_FLOAT};
  CUDA_ARRAY3D_DESCRIPTOR shape = {64 + below(9), 64 + below(9),
                                   below(4),      formats[below(3)],
                                   1 << below(3), below(2) * CUDA_ARRAY3D_LAYERED};
  CUDA_ARRAY_DESCRIPTOR flat = {shape.Width, shape.Height, shape.Format, shape.NumChannels};
  void *array;
  if (buffer->origin == MIPMAPPED)
    CALL(cuMipmappedArrayCreate, (CUmipmappedArray *)&array, &shape, 1 + below(6));
  else if (below(2))
    CALL(cuArrayCreate_v2, (CUarray *)&array, &flat);
  else
    CALL(cuArray3DCreate_v2, (CUarray *)&array, &shape);
  buffer->address = (CUdeviceptr)array;
  buffer->type = buffer->origin == ARRAY ? CU_MEMORYTYPE_ARRAY : 0;
}

static void allocate_on_host(struct buffer *buffer, size_t bytes) {
  void *start = registered[buffer - buffers];
  if (buffer->origin == REGISTERED)
    CALL(cuMemHostRegister_v2, start, bytes, 0);
  else if (below(2))
    CALL(cuMemAllocHost_v2, &start, bytes);
  else
    CALL(cuMemHostAlloc, &start, bytes, 0);
  buffer->address = (CUdeviceptr)start;
  buffer->type = CU_MEMORYTYPE_HOST;
}

static void allocate(struct buffer *buffer) {
  *buffer = (struct buffer){
      .origin = below(ORIGIN_COUNT), .type = CU_MEMORYTYPE_DEVICE, .context = context};
  size_t bytes = ROOM + below(ROOM), pitch;
  switch (buffer->origin) {
  case PLAIN: CALL(cuMemAlloc_v2, &buffer->address, bytes); break;
  case PITCHED: CALL(cuMemAllocPitch_v2, &buffer->address, &pitch, bytes / 8, 8, 4); break;
  case MANAGED: CALL(cuMemAllocManaged, &buffer->address, bytes, CU_MEM_ATTACH_GLOBAL); break;
  case PINNED:
  case REGISTERED: allocate_on_host(buffer, bytes); break;
  case ARRAY:
  case MIPMAPPED: allocate_array(buffer); break;
  case POOLED: allocate_pooled(buffer, bytes); break;
  case MAPPED: allocate_mapped(buffer); break;
  default: *buffer = (struct buffer){0};
  }
}

static void release(const struct buffer *buffer) {
  void *start = (void *)buffer->address;
  switch (buffer->origin) {
  case EMPTY: break;
  case PINNED: CALL(cuMemFreeHost, start); break;
  case REGISTERED: CALL(cuMemHostUnregister, start); break;
  case ARRAY: CALL(cuArrayDestroy, start); break;
  case MIPMAPPED: CALL(cuMipmappedArrayDestroy, start); break;
  case POOLED: CALL(cuMemFreeAsync, buffer->address, stream); break;
  case MAPPED:
    CALL(cuMemUnmap, buffer->address, buffer->mapped_bytes);
    CALL(cuMemAddressFree, buffer->address, buffer->mapped_bytes);
    if (buffer->held && below(8)) CALL(cuMemRelease, buffer->held);
    break;
  default: CALL(cuMemFree_v2, buffer->address);
  }
}

void buffer_replace(void) {
  struct buffer *buffer = &buffers[below(BUFFER_COUNT)];
  release(buffer);
  allocate(buffer);
}

void buffers_forget_context(void) {
  for (struct buffer *buffer = buffers; buffer < buffers + BUFFER_COUNT; buffer++)
    if (buffer->context == context && buffer->origin <= MIPMAPPED) *buffer = (struct buffer){0};
}

const struct buffer *buffer_of_type(CUmemorytype type) {
  static struct buffer unpinned = {.type = CU_MEMORYTYPE_HOST};
  unpinned.address = (CUdeviceptr)pageable;
  if (type == CU_MEMORYTYPE_HOST && !below(3)) return &unpinned;
  for (unsigned first = below(BUFFER_COUNT), i = 0; i < BUFFER_COUNT; i++)
    if (buffers[(first + i) % BUFFER_COUNT].type == type)
      return &buffers[(first + i) % BUFFER_COUNT];
  return NULL;
}

const struct buffer *buffer_managed(const struct buffer *not_this) {
  for (const struct buffer *buffer = buffers; buffer < buffers + BUFFER_COUNT; buffer++)
    if (buffer->origin == MANAGED && buffer != not_this) return buffer;
  return NULL;
}
