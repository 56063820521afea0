// Stands in for libnvidia-ml.so.1. STAND_IN_NVML lists its devices, as `UUID:MHZ:REASONS ...`, such
// as `GPU-00112233-4455-6677-8899-aabbccddeeff:1410:0x4`. Without the variable it fails to start.
// A `MIG-` entry is an instance of the card before it.
#include <nvml.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { DEVICE_ROOM = 8 };

static struct entry {
  const char *uuid;
  unsigned clock_mhz;
  unsigned long long reasons;
} entries[DEVICE_ROOM];
static int entry_count;
static char *listing;

static bool is_instance(nvmlDevice_t device) {
  return !strncmp(((struct entry *)device)->uuid, "MIG-", 4);
}

nvmlReturn_t nvmlInit_v2(void) {
  const char *variable = getenv("STAND_IN_NVML");
  if (!variable) return NVML_ERROR_DRIVER_NOT_LOADED;
  if (listing) return NVML_SUCCESS;
  char *rest = listing = strdup(variable);
  while (rest && entry_count < DEVICE_ROOM) {
    struct entry *entry = &entries[entry_count++];
    entry->uuid = strsep(&rest, ":");
    entry->clock_mhz = strtoul(strsep(&rest, ":"), NULL, 0);
    entry->reasons = strtoull(strsep(&rest, " "), NULL, 0);
  }
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetHandleByUUID(const char *uuid, nvmlDevice_t *device) {
  if (!listing) return NVML_ERROR_UNINITIALIZED;
  for (int i = 0; i < entry_count; i++)
    if (!strcmp(entries[i].uuid, uuid)) {
      *device = (nvmlDevice_t)&entries[i];
      return NVML_SUCCESS;
    }
  return NVML_ERROR_NOT_FOUND;
}

nvmlReturn_t nvmlDeviceGetDeviceHandleFromMigDeviceHandle(nvmlDevice_t migDevice,
                                                          nvmlDevice_t *device) {
  if (!is_instance(migDevice)) return NVML_ERROR_INVALID_ARGUMENT;
  *device = (nvmlDevice_t)((struct entry *)migDevice - 1);
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetClockInfo(nvmlDevice_t device, nvmlClockType_t type, unsigned *clock) {
  if (is_instance(device) || type != NVML_CLOCK_SM) return NVML_ERROR_NOT_SUPPORTED;
  *clock = ((struct entry *)device)->clock_mhz;
  return NVML_SUCCESS;
}

// Drivers before 535 have only the older name.
#ifdef OLD_DRIVER
#define GET_REASONS nvmlDeviceGetCurrentClocksThrottleReasons
#else
#define GET_REASONS nvmlDeviceGetCurrentClocksEventReasons
#endif

nvmlReturn_t GET_REASONS(nvmlDevice_t device, unsigned long long *reasons) {
  if (is_instance(device)) return NVML_ERROR_NOT_SUPPORTED;
  *reasons = ((struct entry *)device)->reasons;
  return NVML_SUCCESS;
}
