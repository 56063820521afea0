// On Level Zero, SYCL serves USM from pools and frees them whole, so the driver never sees a
// missing sycl::free. The runtime asks the Unified Runtime's loader for each block.
#include <string.h>

#include "hooks/common/interpose.h"
#include "hooks/sycl.h"
#include "preload/options.h"
#include "preload/record/allocations.h"
#include "preload/record/pools.h"

// Under another version the parameters may differ, and the calls do not come here.
#define INTERPOSE_UR(...) INTERPOSE_VERSION("LIBUR_LOADER_0.12", int, __VA_ARGS__)

static const struct pool_kind usm = {
    .name = "sycl",
    .runtime_modules = SYCL_MODULES,
    .runtime_functions = SYCL_FUNCTIONS,
    .flags = POOL_FREED_BY_HAND,
};

// On OpenCL each block is a driver allocation, which is counted already.
static bool is_from_a_pool(void *address, struct memory *around) {
  API_FOR_EACH (api)
    if (!strcmp((*api)->name, "level_zero"))
      return allocation_find(*api, address_key((uintptr_t)address), around);
  return false;
}

static int allocated(int status, void *const *address, size_t bytes, const void *caller) {
  struct memory around;
  if (!status && options.pools && is_from_a_pool(*address, &around))
    pool_allocation_record(&(struct pool_event){&usm, (uintptr_t)around.device, caller,
                                                (uintptr_t)*address, bytes, 0});
  return status;
}

INTERPOSE_UR(host_alloc, "urUSMHostAlloc", void *context, const void *description, void *pool,
             size_t bytes, void **address) {
  int status = FORWARD(host_alloc, "urUSMHostAlloc", context, description, pool, bytes, address);
  return allocated(status, address, bytes, __builtin_return_address(0));
}

#define INTERPOSE_ON_DEVICE(function, symbol)                                                      \
  INTERPOSE_UR(function, symbol, void *context, void *device, const void *description, void *pool, \
               size_t bytes, void **address) {                                                     \
    int status = FORWARD(function, symbol, context, device, description, pool, bytes, address);    \
    return allocated(status, address, bytes, __builtin_return_address(0));                         \
  }

INTERPOSE_ON_DEVICE(device_alloc, "urUSMDeviceAlloc")
INTERPOSE_ON_DEVICE(shared_alloc, "urUSMSharedAlloc")

INTERPOSE_UR(usm_free, "urUSMFree", void *context, void *address) {
  pool_free_record(&(struct pool_event){.address = (uintptr_t)address});
  return FORWARD(usm_free, "urUSMFree", context, address);
}
