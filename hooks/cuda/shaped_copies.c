// Copies that a structure or a list describes: 2D, 3D and batches.
#include "hooks/cuda/pointers.h"
#include "hooks/cuda/transfers.h"

// `offset` is that of the first copied byte; the pointer itself may lie outside the allocation.
static struct copy_end box_end(CUmemorytype type, const void *host, CUdeviceptr address,
                               CUarray array, uint64_t offset, bool dense) {
  if (type == CU_MEMORYTYPE_ARRAY)
    return (struct copy_end){.type = type, .in_rows = true, .value = (uintptr_t)array};
  uint64_t start = type == CU_MEMORYTYPE_HOST ? (uintptr_t)host : address;
  return (struct copy_end){.type = type, .in_rows = !dense, .value = start + offset};
}

// `side` is src or dst. The three structures name their fields alike.
#define END_AT(copy, side, row, dense_slices)                                                      \
  box_end((copy)->side##MemoryType, (copy)->side##Host, (copy)->side##Device, (copy)->side##Array, \
          (copy)->side##Pitch *(row) + (copy)->side##XInBytes,                                     \
          (dense_slices) && (copy)->side##Pitch == (copy)->WidthInBytes)
#define END_2D(copy, side) END_AT(copy, side, (copy)->side##Y, true)
#define END_3D(copy, side)                                                                         \
  END_AT(copy, side, (copy)->side##Z *(copy)->side##Height + (copy)->side##Y,                      \
         (copy)->Depth == 1 || (copy)->side##Height == (copy)->Height)

struct stream_transfer copy_2d(bool asynchronous, const CUDA_MEMCPY2D *copy) {
  if (!copy) return (struct stream_transfer){0};
  return linear_copy(asynchronous, END_2D(copy, dst), END_2D(copy, src),
                     copy->WidthInBytes * copy->Height);
}

struct stream_transfer copy_3d(bool asynchronous, const CUDA_MEMCPY3D *copy) {
  if (!copy) return (struct stream_transfer){0};
  return linear_copy(asynchronous, END_3D(copy, dst), END_3D(copy, src),
                     copy->WidthInBytes * copy->Height * copy->Depth);
}

struct stream_transfer copy_3d_peer(bool asynchronous, const CUDA_MEMCPY3D_PEER *copy) {
  if (!copy) return (struct stream_transfer){0};
  struct copy_end to = END_3D(copy, dst), from = END_3D(copy, src);
  to.context = copy->dstContext;
  from.context = copy->srcContext;
  return linear_copy(asynchronous, to, from, copy->WidthInBytes * copy->Height * copy->Depth);
}

void copy_batch_record(struct call *call, CUstream stream, const CUdeviceptr *to,
                       const CUdeviceptr *from, const size_t *bytes, size_t count) {
  for (size_t i = 0; i < count; i++)
    batched_transfer_record(call, stream,
                            linear_copy(true, anywhere(to[i]), anywhere(from[i]), bytes[i]));
}

// The extents of a batch are in elements: an array's if there is one, or else bytes.
static struct copy_end operand_end(const CUmemcpy3DOperand *operand, unsigned *element_bits) {
  if (operand->type != CU_MEMCPY_OPERAND_TYPE_ARRAY)
    return box_end(CU_MEMORYTYPE_UNIFIED, NULL, operand->op.ptr.ptr, NULL, 0,
                   !operand->op.ptr.rowLength && !operand->op.ptr.layerHeight);
  CUDA_ARRAY3D_DESCRIPTOR shape;
  if (!DRIVER(cuArray3DGetDescriptor_v2, &shape, operand->op.array.array))
    *element_bits = array_element_bits(shape.Format, shape.NumChannels);
  return box_end(CU_MEMORYTYPE_ARRAY, NULL, 0, operand->op.array.array, 0, false);
}

struct stream_transfer copy_3d_operation(const CUDA_MEMCPY3D_BATCH_OP *copy) {
  if (!copy) return (struct stream_transfer){0};
  unsigned bits = 8;
  struct copy_end to = operand_end(&copy->dst, &bits), from = operand_end(&copy->src, &bits);
  uint64_t elements = copy->extent.width * copy->extent.height * copy->extent.depth;
  return linear_copy(true, to, from, elements * bits / 8);
}

void copy_3d_batch_record(struct call *call, CUstream stream, const CUDA_MEMCPY3D_BATCH_OP *copies,
                          size_t count) {
  for (size_t i = 0; i < count; i++)
    batched_transfer_record(call, stream, copy_3d_operation(&copies[i]));
}
