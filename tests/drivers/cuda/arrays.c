// Arrays of the plain formats. A handle is the address of the array's bytes.
#include "tests/drivers/cuda/driver.h"

static size_t halved(size_t extent, unsigned times) {
  return extent >> times ? extent >> times : 1;
}

static size_t channel_bytes(CUarray_format format) {
  switch (format) {
  case CU_AD_FORMAT_UNSIGNED_INT8: return 1;
  case CU_AD_FORMAT_HALF: return 2;
  default: return 4;
  }
}

CUresult cuMipmappedArrayCreate(CUmipmappedArray *array, const CUDA_ARRAY3D_DESCRIPTOR *shape,
                                unsigned levels) {
  CUcontext context = context_current();
  if (!context) return CUDA_ERROR_INVALID_CONTEXT;
  if (!shape || !shape->Width) return CUDA_ERROR_INVALID_VALUE;
  struct block model = {.device = context->device, .owner = context};
  model.element_bytes = channel_bytes(shape->Format) * shape->NumChannels;
  for (unsigned level = 0; level < levels; level++)
    model.bytes += model.element_bytes * halved(shape->Width, level) *
                   halved(shape->Height, level) *
                   halved(shape->Depth, shape->Flags & CUDA_ARRAY3D_LAYERED ? 0 : level);
  struct block *block = block_add(model);
  if (block) *array = (CUmipmappedArray)block->start;
  return block ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuMipmappedArrayGetLevel(CUarray *array, CUmipmappedArray levels, unsigned level) {
  *array = (CUarray)((char *)levels + 1 + level);
  return CUDA_SUCCESS;
}

CUresult cuArray3DCreate_v2(CUarray *array, const CUDA_ARRAY3D_DESCRIPTOR *shape) {
  return cuMipmappedArrayCreate((CUmipmappedArray *)array, shape, 1);
}

CUresult cuArrayCreate_v2(CUarray *array, const CUDA_ARRAY_DESCRIPTOR *flat) {
  if (!flat) return CUDA_ERROR_INVALID_VALUE;
  CUDA_ARRAY3D_DESCRIPTOR shape = {flat->Width,  flat->Height,      0,
                                   flat->Format, flat->NumChannels, 0};
  return cuArray3DCreate_v2(array, &shape);
}

// Only the size of an element is true.
CUresult cuArray3DGetDescriptor_v2(CUDA_ARRAY3D_DESCRIPTOR *shape, CUarray array) {
  const struct block *block = block_at(array);
  if (!block) return CUDA_ERROR_INVALID_HANDLE;
  *shape = (CUDA_ARRAY3D_DESCRIPTOR){.Format = CU_AD_FORMAT_UNSIGNED_INT8,
                                     .NumChannels = block->element_bytes};
  return CUDA_SUCCESS;
}

CUresult cuArrayDestroy(CUarray array) { return block_release(array); }
CUresult cuMipmappedArrayDestroy(CUmipmappedArray array) { return block_release(array); }
