// The caching allocator tells the profiler of each block that it hands out or takes back, whether
// or not one is running. It does so under its own lock.
#include "hooks/pytorch/symbols.h"
#include "preload/options.h"
#include "preload/record/pools.h"

// c10::Device
struct torch_device {
  int8_t type, index;
};

enum { TYPE_CPU = 0 };

static const struct pool_kind tensors = {
    .name = "pytorch",
    .runtime_modules = "libc10.so libc10_*.so libtorch_*.so",
    .flags = POOL_HAS_RESERVED,
};

static bool is_recorded(struct torch_device device) {
  return device.type != TYPE_CPU && options.pools;
}

static uint64_t number_of(struct torch_device device) {
  return (uint8_t)device.type << 8 | (uint8_t)device.index;
}

INTERPOSE(void, report_memory, REPORT_MEMORY, void *address, int64_t change, size_t allocated,
          size_t reserved, struct torch_device device) {
  if (is_recorded(device)) {
    struct pool_event event = {
        &tensors, number_of(device), __builtin_return_address(0), (uintptr_t)address,
        change,   reserved};
    if (change > 0) pool_allocation_record(&event);
    if (change < 0) pool_free_record(&event);
  }
  FORWARD(report_memory, REPORT_MEMORY, address, change, allocated, reserved, device);
}

// Only once emptying the cache and trying again has failed too.
INTERPOSE(void, report_out_of_memory, REPORT_OUT_OF_MEMORY, int64_t bytes, size_t allocated,
          size_t reserved, struct torch_device device) {
  if (is_recorded(device))
    pool_failure_record(&(struct pool_event){&tensors, number_of(device),
                                             __builtin_return_address(0), 0, bytes, reserved});
  FORWARD(report_out_of_memory, REPORT_OUT_OF_MEMORY, bytes, allocated, reserved, device);
}
