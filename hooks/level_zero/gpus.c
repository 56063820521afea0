#include "hooks/level_zero/gpus.h"

#include <stdlib.h>
#include <string.h>

#include "devices/describe.h"
#include "hooks/common/registry.h"
#include "level_zero_functions.h"
#include "preload/record/choices.h"

// What a listing told of a handle. A forked child keeps none of it.
struct listed {
  struct object object;
  ze_device_handle_t parent;
  int id; // a sub-device has its parent's
};

static PER_PROCESS struct registry listings;
static PER_PROCESS atomic_int roots_listed;
static PER_PROCESS _Atomic ze_driver_handle_t listed_driver;
// It only grows, so it is read without a lock.
static PER_PROCESS struct gpu *_Atomic gpus;

static int id_of(ze_device_handle_t handle) {
  const struct listed *listed = registry_look_up(&listings, handle);
  return listed ? listed->id : -1;
}

// `driver` is NULL for a sub-device.
static void note_listed(ze_device_handle_t handle, ze_driver_handle_t driver,
                        ze_device_handle_t parent) {
  if (registry_look_up(&listings, handle)) return;
  int id = parent ? id_of(parent) : roots_listed++;
  struct listed *listed = registry_add(&listings, handle, sizeof *listed);
  if (!listed) return;
  listed->parent = parent;
  listed->id = id;
  ze_device_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
  if (REAL_zeDeviceGetProperties && !REAL_zeDeviceGetProperties(handle, &properties) &&
      properties.type == ZE_DEVICE_TYPE_GPU) {
    gpu_listed();
    if (driver) listed_driver = driver;
  }
}

// Given room for more devices than it has, Intel's driver 22.43 leaves the count as it was.
static uint32_t device_count(ze_driver_handle_t driver, uint32_t room) {
  uint32_t count = 0;
  if (!driver || !REAL_zeDeviceGet || REAL_zeDeviceGet(driver, &count, NULL)) return 0;
  return count < room ? count : room;
}

ze_result_t on_zeDeviceGet(struct call *call, ze_driver_handle_t driver, uint32_t *count,
                           ze_device_handle_t *devices) {
  bool has_room = count && *count && devices;
  ze_result_t result = forward_zeDeviceGet(call, driver, count, devices);
  uint32_t listed = !result && has_room ? device_count(driver, *count) : 0;
  for (uint32_t i = 0; i < listed; i++) note_listed(devices[i], driver, NULL);
  return result;
}

ze_result_t on_zeDeviceGetSubDevices(struct call *call, ze_device_handle_t parent, uint32_t *count,
                                     ze_device_handle_t *devices) {
  bool has_room = count && *count && devices;
  ze_result_t result = forward_zeDeviceGetSubDevices(call, parent, count, devices);
  for (uint32_t i = 0; !result && has_room && i < *count; i++)
    note_listed(devices[i], NULL, parent);
  return result;
}

static struct gpu *find_from(struct gpu *gpu, ze_device_handle_t handle) {
  while (gpu && gpu->handle != handle) gpu = gpu->next;
  return gpu;
}

static void *look_up(const char *name) { return library_symbol(&level_zero_library, name); }

static __attribute__((noinline)) struct gpu *add(ze_device_handle_t handle) {
  struct gpu *gpu = calloc(1, sizeof *gpu);
  if (!gpu) return NULL;
  const struct listed *listed = registry_look_up(&listings, handle);
  struct device_description description;
  level_zero_describe_device(look_up, handle, id_of(handle), &description);
  gpu->handle = handle;
  gpu->parent = listed ? listed->parent : NULL;
  gpu->device = device_add(&level_zero_api, (uintptr_t)handle, &description);
  timer_open(&gpu->timer, handle);
  gpu->next = gpus;
  do {
    struct gpu *earlier = find_from(gpu->next, handle);
    if (earlier) {
      free(gpu);
      return earlier;
    }
  } while (!atomic_compare_exchange_weak(&gpus, &gpu->next, gpu));
  return gpu;
}

struct gpu *gpu_of(ze_device_handle_t handle) {
  return handle ? find_from(gpus, handle) ?: add(handle) : NULL;
}

// Those of the driver that last showed the program a GPU.
static unsigned count_gpus(char name[static ZE_MAX_DEVICE_NAME]) {
  enum { MOST = 64 };
  ze_driver_handle_t driver = listed_driver;
  ze_device_handle_t devices[MOST];
  uint32_t count = device_count(driver, MOST), gpu_count = 0;
  if (!count || !REAL_zeDeviceGetProperties || REAL_zeDeviceGet(driver, &count, devices)) return 0;
  for (uint32_t i = 0; i < count; i++) {
    ze_device_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
    if (REAL_zeDeviceGetProperties(devices[i], &properties) ||
        properties.type != ZE_DEVICE_TYPE_GPU)
      continue;
    if (!gpu_count++) memcpy(name, properties.name, ZE_MAX_DEVICE_NAME - 1);
  }
  return gpu_count;
}

SLOW_PATH void gpu_chosen(const struct call *call, const struct gpu *gpu) {
  static PER_PROCESS atomic_bool has_counted;
  device_chosen(call, device_of(gpu));
  if (atomic_exchange(&has_counted, true)) return;
  char name[ZE_MAX_DEVICE_NAME] = "";
  unsigned count = count_gpus(name);
  if (count) host_gpus_record(&level_zero_api, count, name);
}

struct work *gpu_transfer_work(struct gpu *gpu, enum work_kind kind) {
  if (!gpu) return work_of_transfer(&level_zero_api, NULL, kind);
  return transfer_row(&gpu->transfers, &level_zero_api, gpu->device, kind);
}

static const struct gpu *gpu_holding(const struct device *device) {
  const struct gpu *gpu = gpus;
  while (gpu && gpu->device != device) gpu = gpu->next;
  return gpu;
}

bool devices_are_peers(const struct device *first, const struct device *second) {
  if (!first || !second || first == second) return false;
  const struct gpu *one = gpu_holding(first), *other = gpu_holding(second);
  return one && other && one->parent != other->handle && other->parent != one->handle;
}
