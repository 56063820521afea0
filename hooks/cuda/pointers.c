#include "hooks/cuda/pointers.h"

bool pointer_ask(CUdeviceptr address, struct memory *found) {
  CUpointer_attribute questions[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                     CU_POINTER_ATTRIBUTE_IS_MANAGED,
                                     CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
  int type = 0, managed = 0, ordinal = CU_DEVICE_INVALID;
  void *answers[] = {&type, &managed, &ordinal};
  // Unlike the call for one attribute, this one does not take an unknown address for an error.
  if (DRIVER(cuPointerGetAttributes, 3, questions, answers, address) || !type) return false;
  found->kind = managed ? MEMORY_SHARED : type == CU_MEMORYTYPE_HOST ? MEMORY_HOST : MEMORY_DEVICE;
  found->device = cuda_device(ordinal);
  return true;
}
