#include "tests/apis/cuda/random/program.h"

// What one transfer can choose from. Addresses lie inside their buffers, not only at the start.
struct choice {
  CUdeviceptr device, other_device, any, other_any;
  void *host;
  CUarray array, other_array;
  size_t bytes;
  const struct buffer *to, *from; // of any type
};

static bool choose(struct choice *choice) {
  static const CUmemorytype types[] = {CU_MEMORYTYPE_HOST, CU_MEMORYTYPE_DEVICE,
                                       CU_MEMORYTYPE_ARRAY};
  const struct buffer *of[6];
  for (int i = 0; i < 6; i++)
    if (!(of[i] = buffer_of_type(types[i % 3]))) return false;
  unsigned offset = below(2) * below(ROOM / 2);
  choice->host = (char *)of[0]->address + offset;
  choice->device = of[1]->address + offset;
  choice->other_device = of[4]->address;
  choice->array = (CUarray)of[2]->address;
  choice->other_array = (CUarray)of[5]->address;
  choice->any = of[below(2)]->address + offset;
  choice->other_any = of[3 + below(2)]->address;
  choice->bytes = below(20) ? below(ROOM / 2) : 0;
  choice->to = of[below(3)];
  choice->from = of[3 + below(3)];
  return true;
}

static CUmemorytype stated_type(const struct buffer *buffer) {
  return buffer->type == CU_MEMORYTYPE_ARRAY || below(2) ? buffer->type : CU_MEMORYTYPE_UNIFIED;
}

#define END(side, buffer)                                                                          \
  .side##MemoryType = stated_type(buffer), .side##Host = (void *)(buffer)->address,                \
  .side##Device = (buffer)->address, .side##Array = (CUarray)(buffer)->address, .side##Pitch = 64, \
  .side##Y = below(4)
#define BOX(c)                                                                                     \
  END(dst, (c).to), END(src, (c).from), .WidthInBytes = 1 + below(64), .Height = 1 + below(8)
#define FLAT(c) (&(CUDA_MEMCPY2D){BOX(c)})
#define DEEP(c) (&(CUDA_MEMCPY3D){BOX(c), .Depth = 1 + below(4)})
#define ACROSS(c) (&(CUDA_MEMCPY3D_PEER){BOX(c), .Depth = 1 + below(4)})

void transfer_at_once(void) {
  struct choice c;
  if (!choose(&c)) return;
  switch (below(17)) {
  case 0: CALL(cuMemcpy, c.any, c.other_any, c.bytes); break;
  case 1: CALL(cuMemcpyHtoD_v2, c.device, c.host, c.bytes); break;
  case 2: CALL(cuMemcpyDtoH_v2, c.host, c.device, c.bytes); break;
  case 3: CALL(cuMemcpyDtoD_v2, c.device, c.other_device, c.bytes); break;
  case 4: CALL(cuMemcpyPeer, c.device, context, c.other_device, context, c.bytes); break;
  case 5: CALL(cuMemcpyHtoA_v2, c.array, 0, c.host, c.bytes); break;
  case 6: CALL(cuMemcpyAtoH_v2, c.host, c.array, 0, c.bytes); break;
  case 7: CALL(cuMemcpyDtoA_v2, c.array, 0, c.device, c.bytes); break;
  case 8: CALL(cuMemcpyAtoD_v2, c.device, c.array, 0, c.bytes); break;
  case 9: CALL(cuMemcpyAtoA_v2, c.array, 0, c.other_array, 0, c.bytes); break;
  case 10: CALL(cuMemcpy2D_v2, FLAT(c)); break;
  case 11: CALL(cuMemcpy2DUnaligned_v2, FLAT(c)); break;
  case 12: CALL(cuMemcpy3D_v2, DEEP(c)); break;
  case 13: CALL(cuMemcpy3DPeer, ACROSS(c)); break;
  case 14: CALL(cuMemsetD8_v2, c.device, 1, c.bytes); break;
  case 15: CALL(cuMemsetD32_v2, c.device, 1, c.bytes / 4); break;
  default: CALL(cuMemsetD2D16_v2, c.device, 64, 1, below(32), below(8));
  }
}

static void batch(struct choice c) {
  CUdeviceptr to[] = {c.any, c.device, c.other_any}, from[] = {c.other_any, c.any, c.other_device};
  size_t bytes[] = {c.bytes, 7, 900}, failed, count = 1 + below(3);
  if (below(2))
    CALL(cuMemcpyBatchAsync, to, from, bytes, count, NULL, NULL, 0, &failed, stream);
  else
    CALL(cuMemcpyBatchAsync_v2, to, from, bytes, count, NULL, NULL, 0, stream);
}

static CUmemcpy3DOperand operand(const struct buffer *buffer) {
  if (buffer->type == CU_MEMORYTYPE_ARRAY)
    return (CUmemcpy3DOperand){CU_MEMCPY_OPERAND_TYPE_ARRAY,
                               .op.array.array = (CUarray)buffer->address};
  return (CUmemcpy3DOperand){CU_MEMCPY_OPERAND_TYPE_POINTER, .op.ptr.ptr = buffer->address};
}

static void batch_3d(struct choice c) {
  // Two arrays would need elements of one size.
  if (c.to->type == CU_MEMORYTYPE_ARRAY && c.from->type == CU_MEMORYTYPE_ARRAY) c.from = c.to;
  CUDA_MEMCPY3D_BATCH_OP copies[] = {
      {.src = operand(c.from), .dst = operand(c.to), .extent = {1 + below(8), 3, 2}},
      {.src = operand(c.to), .dst = operand(c.from), .extent = {5, 1 + below(8), 1}}};
  size_t failed;
  if (below(2))
    CALL(cuMemcpy3DBatchAsync, 2, copies, &failed, 0, stream);
  else
    CALL(cuMemcpy3DBatchAsync_v2, 2, copies, 0, stream);
}

static void prefetch(size_t bytes) {
  const struct buffer *one = buffer_managed(NULL), *other = buffer_managed(one);
  if (!other) return;
  CUmemLocation targets[] = {
      {.type = CU_MEM_LOCATION_TYPE_DEVICE, .id = below(2)},
      {.type = below(2) ? CU_MEM_LOCATION_TYPE_DEVICE : CU_MEM_LOCATION_TYPE_HOST}};
  CUdeviceptr starts[] = {one->address, other->address};
  size_t sizes[] = {bytes + 1, ROOM}, firsts[] = {0, 1};
  switch (below(3)) {
  case 0: CALL(cuMemPrefetchAsync, starts[0], bytes, (int)below(3) - 1, stream); break;
  case 1: CALL(cuMemPrefetchAsync_v2, starts[1], bytes, targets[1], 0, stream); break;
  default:
    CALL(cuMemPrefetchBatchAsync, starts, sizes, 2, targets, firsts, 1 + below(2), 0, stream);
  }
}

void transfer_queued(void) {
  struct choice c;
  if (!choose(&c)) return;
  switch (below(18)) {
  case 0: CALL(cuMemcpyAsync, c.any, c.other_any, c.bytes, stream); break;
  case 1: CALL(cuMemcpyHtoDAsync_v2, c.device, c.host, c.bytes, stream); break;
  case 2: CALL(cuMemcpyDtoHAsync_v2, c.host, c.device, c.bytes, stream); break;
  case 3: CALL(cuMemcpyDtoDAsync_v2, c.device, c.other_device, c.bytes, stream); break;
  case 4:
    CALL(cuMemcpyPeerAsync, c.device, context, c.other_device, context, c.bytes, stream);
    break;
  case 5: CALL(cuMemcpyHtoAAsync_v2, c.array, 0, c.host, c.bytes, stream); break;
  case 6: CALL(cuMemcpyAtoHAsync_v2, c.host, c.array, 0, c.bytes, stream); break;
  case 7: CALL(cuMemcpy2DAsync_v2, FLAT(c), stream); break;
  case 8: CALL(cuMemcpy3DAsync_v2, DEEP(c), stream); break;
  case 9: CALL(cuMemcpy3DPeerAsync, ACROSS(c), stream); break;
  case 10: CALL(cuMemsetD16Async, c.device, 1, c.bytes / 2, stream); break;
  case 11: CALL(cuMemsetD2D8Async, c.device, 64, 1, below(64), below(8), stream); break;
  case 12: CALL(cuMemsetD2D32Async, c.device, 64, 1, below(16), below(8), stream); break;
  case 13: batch(c); break;
  case 14: batch_3d(c); break;
  default: prefetch(c.bytes);
  }
}
