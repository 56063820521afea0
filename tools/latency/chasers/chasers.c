#include "tools/latency/chasers/chasers.h"

#include "devices/vendor.h"

bool can_chase_on(const struct found_device *device) {
  return device->vendor == &cuda_vendor || device->vendor == &opencl_vendor;
}

struct chaser *chaser_open(const struct found_device *device) {
  return device->vendor == &cuda_vendor ? cuda_open_chaser(device) : opencl_open_chaser(device);
}
