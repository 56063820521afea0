#include "devices/inventory.h"
#include "devices/vendor.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

// HIP comes before OpenCL: see devices/hip/runtime.c.
static const struct vendor *const vendors[VENDOR_COUNT] = {&cuda_vendor, &hip_vendor,
                                                           &opencl_vendor, &level_zero_vendor};

struct found_device *inventory_add(struct inventory *inventory, const struct vendor *vendor,
                                   void *handle) {
  size_t count = inventory->device_count;
  struct found_device *devices = reallocarray(inventory->devices, count + 1, sizeof *devices);
  if (!devices) {
    device_failure_set("out of memory");
    return NULL;
  }
  unsigned number =
      count && devices[count - 1].vendor == vendor ? devices[count - 1].number + 1 : 0;
  devices[count] = (struct found_device){vendor, vendor->api, number, handle, .description = {}};
  inventory->devices = devices;
  return &devices[inventory->device_count++];
}

// The library stays loaded: drivers leave threads and exit handlers behind.
static bool take_vendor(struct inventory *inventory, const struct vendor *vendor) {
  *vendor->handle = dlopen(vendor->library, RTLD_LAZY | RTLD_LOCAL);
  if (!*vendor->handle) return device_fail("%s", dlerror());
  size_t before = inventory->device_count;
  if (!vendor->list(inventory)) return false;
  return inventory->device_count > before || device_fail("%s has no device", vendor->library);
}

void inventory_take(struct inventory *inventory) {
  *inventory = (struct inventory){0};
  for (size_t i = 0; i < VENDOR_COUNT; i++) {
    if (take_vendor(inventory, vendors[i])) continue;
    struct inventory_gap *gap = &inventory->gaps[inventory->gap_count++];
    gap->api = vendors[i]->api;
    snprintf(gap->why, sizeof gap->why, "%s", device_failure());
  }
}

void inventory_clear(struct inventory *inventory) {
  free(inventory->devices);
  *inventory = (struct inventory){0};
}
