// Arrays and mipmapped arrays. An array's size is that of its elements, without padding.
#include "hooks/common/arrays.h"
#include "hooks/cuda/contexts.h"
#include "hooks/cuda/pointers.h"
#include "preload/record/gaps.h"

unsigned array_element_bits(CUarray_format format, unsigned channels) {
  switch (format) {
  case CU_AD_FORMAT_UNSIGNED_INT8:
  case CU_AD_FORMAT_SIGNED_INT8: return 8 * channels;
  case CU_AD_FORMAT_UNSIGNED_INT16:
  case CU_AD_FORMAT_SIGNED_INT16:
  case CU_AD_FORMAT_HALF: return 16 * channels;
  case CU_AD_FORMAT_UNSIGNED_INT32:
  case CU_AD_FORMAT_SIGNED_INT32:
  case CU_AD_FORMAT_FLOAT: return 32 * channels;
  // Each of these ranges has one, two and four channels.
  case CU_AD_FORMAT_UNORM_INT8X1 ... CU_AD_FORMAT_UNORM_INT8X4:
    return 8 << (format - CU_AD_FORMAT_UNORM_INT8X1);
  case CU_AD_FORMAT_SNORM_INT8X1 ... CU_AD_FORMAT_SNORM_INT8X4:
    return 8 << (format - CU_AD_FORMAT_SNORM_INT8X1);
  case CU_AD_FORMAT_UNORM_INT16X1 ... CU_AD_FORMAT_UNORM_INT16X4:
    return 16 << (format - CU_AD_FORMAT_UNORM_INT16X1);
  case CU_AD_FORMAT_SNORM_INT16X1 ... CU_AD_FORMAT_SNORM_INT16X4:
    return 16 << (format - CU_AD_FORMAT_SNORM_INT16X1);
  case CU_AD_FORMAT_BC1_UNORM ... CU_AD_FORMAT_BC1_UNORM_SRGB:
  case CU_AD_FORMAT_BC4_UNORM ... CU_AD_FORMAT_BC4_SNORM: return 4;
  case CU_AD_FORMAT_BC2_UNORM ... CU_AD_FORMAT_BC3_UNORM_SRGB:
  case CU_AD_FORMAT_BC5_UNORM ... CU_AD_FORMAT_BC7_UNORM_SRGB: return 8;
  case CU_AD_FORMAT_NV12: return 12;
  case CU_AD_FORMAT_NV16:
  case CU_AD_FORMAT_YUY2: return 16;
  case CU_AD_FORMAT_P010:
  case CU_AD_FORMAT_P016:
  case CU_AD_FORMAT_Y444_PLANAR8:
  case CU_AD_FORMAT_YUV444_8bit_SemiPlanar: return 24;
  case CU_AD_FORMAT_P210 ... CU_AD_FORMAT_P216:
  case CU_AD_FORMAT_Y210 ... CU_AD_FORMAT_Y410:
  case CU_AD_FORMAT_UNORM_INT_101010_2: return 32;
  case CU_AD_FORMAT_Y444_PLANAR10:
  case CU_AD_FORMAT_YUV444_16bit_SemiPlanar: return 48;
  case CU_AD_FORMAT_Y416: return 64;
  default: return 0;
  }
}

static uint64_t array_bytes(const CUDA_ARRAY3D_DESCRIPTOR *shape, unsigned levels) {
  bool has_layers = shape->Flags & (CUDA_ARRAY3D_LAYERED | CUDA_ARRAY3D_CUBEMAP);
  bool compressed =
      shape->Format >= CU_AD_FORMAT_BC1_UNORM && shape->Format <= CU_AD_FORMAT_BC7_UNORM_SRGB;
  uint64_t elements = array_elements((struct array_shape){shape->Width, shape->Height, shape->Depth,
                                                          levels, has_layers, compressed ? 4 : 1});
  return elements * array_element_bits(shape->Format, shape->NumChannels) / 8;
}

static void array_created(struct call *call, const void *array, unsigned flags) {
  // These have no memory but what is mapped into them, which cuMemCreate has counted.
  if (flags & (CUDA_ARRAY3D_SPARSE | CUDA_ARRAY3D_DEFERRED_MAPPING)) return;
  if (!call->requested_bytes)
    gap_record("cuda_array_format", "an array has a format of unknown size, and counts as 0 bytes");
  context_allocation_record(call, handle_key(array), 0, MEMORY_DEVICE);
}

CUresult on_cuArrayCreate_v2(struct call *call, CUarray *array, const CUDA_ARRAY_DESCRIPTOR *flat) {
  if (flat) {
    CUDA_ARRAY3D_DESCRIPTOR shape = {flat->Width,  flat->Height,      0,
                                     flat->Format, flat->NumChannels, 0};
    call->requested_bytes = array_bytes(&shape, 1);
  }
  CUresult result = forward_cuArrayCreate_v2(call, array, flat);
  if (!result) array_created(call, *array, 0);
  return result;
}

CUresult on_cuArray3DCreate_v2(struct call *call, CUarray *array,
                               const CUDA_ARRAY3D_DESCRIPTOR *shape) {
  if (shape) call->requested_bytes = array_bytes(shape, 1);
  CUresult result = forward_cuArray3DCreate_v2(call, array, shape);
  if (!result && shape) array_created(call, *array, shape->Flags);
  return result;
}

CUresult on_cuMipmappedArrayCreate(struct call *call, CUmipmappedArray *array,
                                   const CUDA_ARRAY3D_DESCRIPTOR *shape, unsigned levels) {
  if (shape) call->requested_bytes = array_bytes(shape, levels);
  CUresult result = forward_cuMipmappedArrayCreate(call, array, shape, levels);
  if (!result && shape) array_created(call, *array, shape->Flags);
  return result;
}

CUresult on_cuArrayDestroy(struct call *call, CUarray array) {
  call_may_block(call, CAUSE_WAITING);
  struct release release = release_begin(&cuda_api, handle_key(array));
  CUresult result = forward_cuArrayDestroy(call, array);
  release_end(call, release, !result);
  return result;
}

CUresult on_cuMipmappedArrayDestroy(struct call *call, CUmipmappedArray array) {
  call_may_block(call, CAUSE_WAITING);
  struct release release = release_begin(&cuda_api, handle_key(array));
  CUresult result = forward_cuMipmappedArrayDestroy(call, array);
  release_end(call, release, !result);
  return result;
}
