// Copies, fills and prefetches. Only the linear ones move bytes.
#include "tests/drivers/cuda/driver.h"

static bool count(enum direction direction, size_t bytes, CUstream stream) {
  int rate = SETTING("TEST_CUDA_COPY_MB_PER_S", 0);
  struct test_cuda_command command = {
      .direction = direction, .bytes = bytes, .ns = rate ? bytes * 1000 / rate + 1 : 0};
  return bytes && stream_submit(stream, command);
}

static CUresult counted(enum direction direction, size_t bytes, CUstream stream) {
  if (stream_check(stream)) return stream_check(stream);
  count(direction, bytes, stream);
  return CUDA_SUCCESS;
}

static enum direction direction_of(const void *to, const void *from) {
  const struct block *target = block_at(to), *source = block_at(from);
  if (target && source && target->kind == DEVICE && source->kind == DEVICE &&
      target->device != source->device)
    return PEER;
  return 2 * (source && source->kind != HOST) + (target && target->kind != HOST);
}

// A copy with no stream returns when it is done, unless it stays on the device.
static CUresult waited(CUresult result, enum direction direction) {
  if (!result && direction < DEVICE_TO_DEVICE) wait_until(stream_ready_at(NULL));
  return result;
}

// Even an asynchronous copy waits if the host's memory is pageable, unless it is a small upload.
static bool is_staged(enum direction direction, const void *to, const void *from, size_t bytes) {
  if (direction == HOST_TO_DEVICE) return bytes > 64 << 10 && !block_at(from);
  return direction == HOST_TO_HOST || (direction == DEVICE_TO_HOST && !block_at(to));
}

static CUresult move(enum direction direction, void *to, const void *from, size_t bytes,
                     CUstream stream) {
  if (stream_check(stream)) return stream_check(stream);
  if (!to || !from) return CUDA_ERROR_INVALID_VALUE;
  if (!count(direction, bytes, stream)) return CUDA_SUCCESS;
  memmove(to, from, bytes);
  uint64_t done_at = stream_ready_at(stream);
  if (done_at && is_staged(direction, to, from, bytes)) wait_until(done_at);
  return CUDA_SUCCESS;
}

static CUresult fill(CUdeviceptr to, unsigned value, size_t size, size_t times, CUstream stream) {
  if (stream_check(stream)) return stream_check(stream);
  if (!count(FILL, size * times, stream)) return CUDA_SUCCESS;
  for (size_t i = 0; size > 1 && i < times; i++) memcpy((char *)to + i * size, &value, size);
  if (size == 1) memset((void *)to, (int)value, times);
  return CUDA_SUCCESS;
}

static const void *end_of(CUmemorytype type, const void *host, CUdeviceptr address, CUarray array) {
  return type == CU_MEMORYTYPE_HOST ? host : type == CU_MEMORYTYPE_ARRAY ? array : (void *)address;
}

#define END(copy, side)                                                                            \
  end_of((copy)->side##MemoryType, (copy)->side##Host, (copy)->side##Device, (copy)->side##Array)
#define COUNTED_BOX(copy, depth, stream)                                                           \
  ((copy) ? counted(direction_of(END(copy, dst), END(copy, src)),                                  \
                    (copy)->WidthInBytes * (copy)->Height * (depth), stream)                       \
          : CUDA_ERROR_INVALID_VALUE)

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return move(direction_of((void *)to, (void *)from), (void *)to, (void *)from, bytes, stream);
}

CUresult cuMemcpy(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
  enum direction direction = direction_of((void *)to, (void *)from);
  return waited(move(direction, (void *)to, (void *)from, bytes, NULL), direction);
}

CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr to, const void *from, size_t bytes, CUstream stream) {
  return move(HOST_TO_DEVICE, (void *)to, from, bytes, stream);
}

CUresult cuMemcpyHtoD_v2(CUdeviceptr to, const void *from, size_t bytes) {
  return waited(cuMemcpyHtoDAsync_v2(to, from, bytes, NULL), HOST_TO_DEVICE);
}

CUresult cuMemcpyDtoHAsync_v2(void *to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return move(DEVICE_TO_HOST, to, (void *)from, bytes, stream);
}

CUresult cuMemcpyDtoH_v2(void *to, CUdeviceptr from, size_t bytes) {
  return waited(cuMemcpyDtoHAsync_v2(to, from, bytes, NULL), DEVICE_TO_HOST);
}

CUresult cuMemcpyDtoDAsync_v2(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return block_at((void *)to) && block_at((void *)from)
             ? cuMemcpyAsync(to, from, bytes, stream)
             : move(DEVICE_TO_DEVICE, (void *)to, (void *)from, bytes, stream);
}

CUresult cuMemcpyDtoD_v2(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
  return cuMemcpyDtoDAsync_v2(to, from, bytes, NULL);
}

CUresult cuMemcpyPeerAsync(CUdeviceptr to, CUcontext target, CUdeviceptr from, CUcontext source,
                           size_t bytes, CUstream stream) {
  return cuMemcpyAsync(to, from, bytes, stream);
}

CUresult cuMemcpyPeer(CUdeviceptr to, CUcontext target, CUdeviceptr from, CUcontext source,
                      size_t bytes) {
  return cuMemcpyPeerAsync(to, target, from, source, bytes, NULL);
}

CUresult cuMemcpyHtoAAsync_v2(CUarray to, size_t offset, const void *from, size_t bytes,
                              CUstream stream) {
  return counted(HOST_TO_DEVICE, bytes, stream);
}

CUresult cuMemcpyHtoA_v2(CUarray to, size_t offset, const void *from, size_t bytes) {
  return cuMemcpyHtoAAsync_v2(to, offset, from, bytes, NULL);
}

CUresult cuMemcpyAtoHAsync_v2(void *to, CUarray from, size_t offset, size_t bytes,
                              CUstream stream) {
  return counted(DEVICE_TO_HOST, bytes, stream);
}

CUresult cuMemcpyAtoH_v2(void *to, CUarray from, size_t offset, size_t bytes) {
  return cuMemcpyAtoHAsync_v2(to, from, offset, bytes, NULL);
}

CUresult cuMemcpyDtoA_v2(CUarray to, size_t offset, CUdeviceptr from, size_t bytes) {
  return counted(direction_of(to, (void *)from), bytes, NULL);
}

CUresult cuMemcpyAtoD_v2(CUdeviceptr to, CUarray from, size_t offset, size_t bytes) {
  return counted(direction_of((void *)to, from), bytes, NULL);
}

CUresult cuMemcpyAtoA_v2(CUarray to, size_t to_offset, CUarray from, size_t offset, size_t bytes) {
  return counted(direction_of(to, from), bytes, NULL);
}

CUresult cuMemcpy2DAsync_v2(const CUDA_MEMCPY2D *copy, CUstream stream) {
  return COUNTED_BOX(copy, 1, stream);
}

CUresult cuMemcpy2D_v2(const CUDA_MEMCPY2D *copy) { return cuMemcpy2DAsync_v2(copy, NULL); }

CUresult cuMemcpy2DUnaligned_v2(const CUDA_MEMCPY2D *copy) { return cuMemcpy2D_v2(copy); }

CUresult cuMemcpy3DAsync_v2(const CUDA_MEMCPY3D *copy, CUstream stream) {
  return COUNTED_BOX(copy, copy->Depth, stream);
}

CUresult cuMemcpy3D_v2(const CUDA_MEMCPY3D *copy) { return cuMemcpy3DAsync_v2(copy, NULL); }

CUresult cuMemcpy3DPeerAsync(const CUDA_MEMCPY3D_PEER *copy, CUstream stream) {
  return COUNTED_BOX(copy, copy->Depth, stream);
}

CUresult cuMemcpy3DPeer(const CUDA_MEMCPY3D_PEER *copy) { return cuMemcpy3DPeerAsync(copy, NULL); }

CUresult cuMemsetD8_v2(CUdeviceptr to, unsigned char value, size_t times) {
  return fill(to, value, sizeof value, times, NULL);
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t times, CUstream stream) {
  return fill(to, value, sizeof value, times, stream);
}

CUresult cuMemsetD2D8_v2(CUdeviceptr to, size_t pitch, unsigned char value, size_t width,
                         size_t height) {
  return counted(FILL, sizeof value * width * height, NULL);
}

CUresult cuMemsetD2D8Async(CUdeviceptr to, size_t pitch, unsigned char value, size_t width,
                           size_t height, CUstream stream) {
  return counted(FILL, sizeof value * width * height, stream);
}

CUresult cuMemsetD16_v2(CUdeviceptr to, unsigned short value, size_t times) {
  return fill(to, value, sizeof value, times, NULL);
}

CUresult cuMemsetD16Async(CUdeviceptr to, unsigned short value, size_t times, CUstream stream) {
  return fill(to, value, sizeof value, times, stream);
}

CUresult cuMemsetD2D16_v2(CUdeviceptr to, size_t pitch, unsigned short value, size_t width,
                          size_t height) {
  return counted(FILL, sizeof value * width * height, NULL);
}

CUresult cuMemsetD2D16Async(CUdeviceptr to, size_t pitch, unsigned short value, size_t width,
                            size_t height, CUstream stream) {
  return counted(FILL, sizeof value * width * height, stream);
}

CUresult cuMemsetD32_v2(CUdeviceptr to, unsigned value, size_t times) {
  return fill(to, value, sizeof value, times, NULL);
}

CUresult cuMemsetD32Async(CUdeviceptr to, unsigned value, size_t times, CUstream stream) {
  return fill(to, value, sizeof value, times, stream);
}

CUresult cuMemsetD2D32_v2(CUdeviceptr to, size_t pitch, unsigned value, size_t width,
                          size_t height) {
  return counted(FILL, sizeof value * width * height, NULL);
}

CUresult cuMemsetD2D32Async(CUdeviceptr to, size_t pitch, unsigned value, size_t width,
                            size_t height, CUstream stream) {
  return counted(FILL, sizeof value * width * height, stream);
}

CUresult cuMemcpyBatchAsync_v2(CUdeviceptr *to, CUdeviceptr *from, size_t *bytes, size_t copies,
                               CUmemcpyAttributes *attributes, size_t *starts,
                               size_t attribute_count, CUstream stream) {
  CUresult result = CUDA_SUCCESS;
  for (size_t i = 0; !result && i < copies; i++)
    result = cuMemcpyAsync(to[i], from[i], bytes[i], stream);
  return result;
}

CUresult cuMemcpyBatchAsync(CUdeviceptr *to, CUdeviceptr *from, size_t *bytes, size_t copies,
                            CUmemcpyAttributes *attributes, size_t *starts, size_t attribute_count,
                            size_t *failed, CUstream stream) {
  return cuMemcpyBatchAsync_v2(to, from, bytes, copies, attributes, starts, attribute_count,
                               stream);
}

static const void *operand(const CUmemcpy3DOperand *end, size_t *element_bytes) {
  if (end->type == CU_MEMCPY_OPERAND_TYPE_POINTER) return (void *)end->op.ptr.ptr;
  *element_bytes = block_at(end->op.array.array)->element_bytes;
  return end->op.array.array;
}

CUresult cuMemcpy3DBatchAsync_v2(size_t copies, CUDA_MEMCPY3D_BATCH_OP *list,
                                 unsigned long long flags, CUstream stream) {
  for (const CUDA_MEMCPY3D_BATCH_OP *copy = list; copy < list + copies; copy++) {
    size_t size = 1;
    enum direction direction = direction_of(operand(&copy->dst, &size), operand(&copy->src, &size));
    count(direction, size * copy->extent.width * copy->extent.height * copy->extent.depth, stream);
  }
  return CUDA_SUCCESS;
}

CUresult cuMemcpy3DBatchAsync(size_t copies, CUDA_MEMCPY3D_BATCH_OP *list, size_t *failed,
                              unsigned long long flags, CUstream stream) {
  return cuMemcpy3DBatchAsync_v2(copies, list, flags, stream);
}

CUresult cuMemPrefetchAsync(CUdeviceptr address, size_t bytes, CUdevice target, CUstream stream) {
  struct block *block = block_at((void *)address);
  if (!block || block->kind != SHARED) return CUDA_ERROR_INVALID_VALUE;
  if (!count(MIGRATE, bytes, stream)) return CUDA_SUCCESS;
  if (block->prefetched_to && target >= 0 && block->prefetched_to != target + 1)
    tally()->count[CROSSING_PREFETCHES]++;
  block->prefetched_to = target + 1;
  return CUDA_SUCCESS;
}

CUresult cuMemPrefetchAsync_v2(CUdeviceptr address, size_t bytes, CUmemLocation target,
                               unsigned flags, CUstream stream) {
  bool on_device = target.type == CU_MEM_LOCATION_TYPE_DEVICE;
  return cuMemPrefetchAsync(address, bytes, on_device ? target.id : CU_DEVICE_CPU, stream);
}

CUresult cuMemPrefetchBatchAsync(CUdeviceptr *addresses, size_t *bytes, size_t ranges,
                                 CUmemLocation *targets, size_t *starts, size_t target_count,
                                 unsigned long long flags, CUstream stream) {
  for (size_t target = 0; target < target_count; target++)
    for (size_t i = starts[target]; i < (target + 1 < target_count ? starts[target + 1] : ranges);
         i++)
      cuMemPrefetchAsync_v2(addresses[i], bytes[i], targets[target], 0, stream);
  return CUDA_SUCCESS;
}

CUresult cuMemRangeGetAttribute(void *value, size_t size, CUmem_range_attribute attribute,
                                CUdeviceptr address, size_t bytes) {
  const struct block *block = block_at((void *)address);
  if (!block || attribute != CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION)
    return CUDA_ERROR_INVALID_VALUE;
  *(int *)value = block->prefetched_to - 1;
  return CUDA_SUCCESS;
}
