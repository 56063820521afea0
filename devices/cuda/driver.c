#include "devices/cuda/driver.h"
#include "devices/describe.h"

#include <dlfcn.h>

static void *library;

void *cuda_lookup(const char *name) { return dlsym(library, name); }

bool cuda_succeeded(const char *function, CUresult status) {
  if (status == CUDA_SUCCESS) return true;
  const char *name = NULL;
  if (CALL_OR(CUDA_ERROR_NOT_FOUND, cuda_lookup, cuGetErrorName, status, &name) || !name)
    return device_fail("%s failed with error %d", function, (int)status);
  return device_fail("%s failed with %s", function, name);
}

static bool list(struct inventory *inventory) {
  int count = 0;
  if (!CUDA_CALL(cuInit, 0) || !CUDA_CALL(cuDeviceGetCount, &count)) return false;
  for (int ordinal = 0; ordinal < count; ordinal++) {
    CUdevice device = 0;
    if (!CUDA_CALL(cuDeviceGet, &device, ordinal)) return false;
    struct found_device *found = inventory_add(inventory, &cuda_vendor, (void *)(intptr_t)device);
    if (!found) return false;
    cuda_describe_device(cuda_lookup, device, &found->description);
  }
  return true;
}

const struct vendor cuda_vendor = {"cuda", "libcuda.so.1", &library, list};
