#include "devices/describe.h"
#include "devices/lookup.h"
#include "devices/vendor.h"

#include <dlfcn.h>
#include <level_zero/ze_api.h>

static void *library;

static void *lookup(const char *name) { return dlsym(library, name); }

static bool succeeded(const char *function, ze_result_t status) {
  if (status == ZE_RESULT_ERROR_UNINITIALIZED) return device_fail("%s found no driver", function);
  return status == ZE_RESULT_SUCCESS ||
         device_fail("%s failed with error %#x", function, (unsigned)status);
}

#define ZE_CALL(name, ...)                                                                         \
  succeeded(#name, CALL_OR(ZE_RESULT_ERROR_UNSUPPORTED_FEATURE, lookup, name, __VA_ARGS__))

static bool list_driver(struct inventory *inventory, ze_driver_handle_t driver) {
  uint32_t count = 0;
  if (!ZE_CALL(zeDeviceGet, driver, &count, NULL)) return false;
  if (!count) return true;
  ze_device_handle_t devices[count];
  if (!ZE_CALL(zeDeviceGet, driver, &count, devices)) return false;
  for (uint32_t i = 0; i < count; i++) {
    struct found_device *found = inventory_add(inventory, &level_zero_vendor, devices[i]);
    if (!found) return false;
    level_zero_describe_device(lookup, devices[i], (int)found->number, &found->description);
  }
  return true;
}

static bool list(struct inventory *inventory) {
  uint32_t count = 0;
  if (!ZE_CALL(zeInit, 0) || !ZE_CALL(zeDriverGet, &count, NULL)) return false;
  if (!count) return true;
  ze_driver_handle_t drivers[count];
  if (!ZE_CALL(zeDriverGet, &count, drivers)) return false;
  bool whole = true;
  for (uint32_t i = 0; i < count; i++) whole &= list_driver(inventory, drivers[i]);
  return whole;
}

const struct vendor level_zero_vendor = {"level_zero", "libze_loader.so.1", &library, list};
