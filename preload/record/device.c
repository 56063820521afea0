#include "preload/record/device.h"

#include <stdlib.h>

#include "preload/record/device_state.h"
#include "preload/record/gaps.h"
#include "preload/record/recording.h"
#include "preload/store/store.h"
#include "report/support/hash.h"

static PER_PROCESS struct lock lock;
static PER_PROCESS struct map devices;

SLOW_PATH struct device *device_find(const struct api *api, uint64_t key) {
  lock_take(&lock);
  struct device *device = map_get(&devices, hash_pair((uintptr_t)api, key));
  lock_drop(&lock);
  return device;
}

SLOW_PATH struct device *device_add(const struct api *api, uint64_t key,
                                    const struct device_description *description) {
  profile_ref api_ref = store_ref(api_record(api));
  key = hash_pair((uintptr_t)api, key);
  lock_take(&lock);
  struct device *device = map_get(&devices, key);
  if (!device && (device = calloc(1, sizeof *device))) {
    device->record = STORE_ADD(RECORD_DEVICE, profile_device, .api = api_ref,
                               .unix_clock = api->unix_clock, .description = *description);
    map_put(&devices, key, device);
  }
  lock_drop(&lock);
  if (!device) gap_out_of_memory();
  return device;
}

void device_clock_record(struct device *device, unsigned clock_mhz, uint64_t throttle_reasons) {
  struct profile_device *record = device->record;
  lock_take(&lock);
  if (clock_mhz && (!record->clock_min_mhz || clock_mhz < record->clock_min_mhz))
    record->clock_min_mhz = clock_mhz;
  if (clock_mhz > record->clock_max_mhz) record->clock_max_mhz = clock_mhz;
  record->throttle_reasons |= throttle_reasons;
  lock_drop(&lock);
}
