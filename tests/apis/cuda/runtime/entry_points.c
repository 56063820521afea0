// Reaches the driver through the runtime's look-up, as PyTorch's allocator does.
#include "tests/drivers/cudart/cudart.h"

static void *entry_point(const char *name, unsigned long long flags) {
  void *address = NULL;
  OK(cudaGetDriverEntryPointByVersion(name, &address, 12000, flags, NULL));
  return address;
}

#define DRIVER(name, flags, ...) OK(((__typeof__(&(name)))entry_point(#name, flags))(__VA_ARGS__))

int main(void) {
  CUmemGenericAllocationHandle handle;
  CUmemAllocationProp properties = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                    .location.type = CU_MEM_LOCATION_TYPE_DEVICE};
  CUdeviceptr address;
  DRIVER(cuMemCreate, cudaEnableDefault, &handle, 4096, &properties, 0); // creates
  DRIVER(cuMemAlloc, cudaEnableLegacyStream, &address, 100);
  DRIVER(cuMemsetD8, cudaEnablePerThreadDefaultStream, address, 0, 100);
  DRIVER(cuMemFree, cudaEnableDefault, address);
}
