#include "devices/describe.h"

#include <stddef.h>
#include <string.h>

// The values of hipDeviceAttribute_t, which are the same in HIP 5 to 7.
static const struct {
  enum device_property property;
  int attribute;
} attributes[] = {
    {PROPERTY_CONCURRENT_KERNELS, 8},
    {PROPERTY_L2_CACHE_SIZE, 19},
    {PROPERTY_COMPUTE_MAJOR, 23},
    {PROPERTY_MANAGED_MEMORY, 24},
    {PROPERTY_MAX_THREADS_PER_BLOCK, 56},
    {PROPERTY_MEMORY_BUS_WIDTH, 59},
    {PROPERTY_MEMORY_CLOCK_RATE, 60},
    {PROPERTY_COMPUTE_MINOR, 61},
    {PROPERTY_MULTIPROCESSOR_COUNT, 63},
    {PROPERTY_SHARED_MEMORY_PER_BLOCK, 74},
    {PROPERTY_WARP_SIZE, 87},
};

// It gives no peak bandwidth: the transfers in a clock depend on the kind of memory, which HIP does
// not tell.
void hip_describe_device(symbol_lookup *lookup, int device, struct device_description *out) {
  int (*get_name)(char *, int, int) = lookup("hipDeviceGetName");
  int (*get_uuid)(void *, int) = lookup("hipDeviceGetUuid");
  int (*get_memory)(size_t *, int) = lookup("hipDeviceTotalMem");
  int (*get_attribute)(int *, int, int) = lookup("hipDeviceGetAttribute");

  *out = (struct device_description){.type = DEVICE_GPU};
  device_property_set(out, PROPERTY_DEVICE_ID, device);
  if (get_name && get_name(out->name, sizeof out->name - 1, device)) out->name[0] = 0;
  if (get_uuid && get_uuid(out->uuid, device)) memset(out->uuid, 0, sizeof out->uuid);
  size_t bytes;
  if (get_memory && !get_memory(&bytes, device))
    device_property_set(out, PROPERTY_TOTAL_GLOBAL_MEMORY, bytes);
  for (size_t i = 0; get_attribute && i < sizeof attributes / sizeof *attributes; i++) {
    int value = -1;
    if (!get_attribute(&value, attributes[i].attribute, device) && value >= 0)
      device_property_set(out, attributes[i].property, value);
  }
}
