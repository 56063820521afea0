// The devices that the program has used.
#pragma once

#include "preload/api.h"
#include "report/format/profile.h"

// It lasts as long as the process, but not into a forked child.
struct device;

// `key` is any value that names the device within its API. Both take a lock, so keep the result.
struct device *device_find(const struct api *api, uint64_t key);
// Returns the device already there if another thread was first, and NULL if memory ran out.
struct device *device_add(const struct api *api, uint64_t key,
                          const struct device_description *description);

// Records one reading of the device's clock rate and of its enum throttle_reason bits.
void device_clock_record(struct device *device, unsigned clock_mhz, uint64_t throttle_reasons);
