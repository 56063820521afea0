// Devices. Every property has a value of its own, so that a mix-up shows.
#include "driver.h"

#include <stdio.h>

enum { ROOT_LIMIT = 8, SUB_DEVICES = 2 };
static struct _ze_device_handle_t devices[ROOT_LIMIT + SUB_DEVICES];

static ze_result_t give_devices(uint32_t *count, ze_device_handle_t *out, unsigned first,
                                unsigned available, ze_device_handle_t parent) {
  LOCKED;
  if (!give_count(count, available, out)) return ZE_RESULT_SUCCESS;
  for (unsigned i = 0; i < *count; i++) {
    out[i] = &devices[first + i];
    if (!out[i]->clock) *out[i] = (struct _ze_device_handle_t){first + i, parent, settings.clock};
  }
  return ZE_RESULT_SUCCESS;
}

static ze_result_t get(ze_driver_handle_t driver, uint32_t *count, ze_device_handle_t *out) {
  REQUIRE(settings.devices <= ROOT_LIMIT, "too many devices");
  return give_devices(count, out, 0, settings.devices, NULL);
}

static ze_result_t get_sub_devices(ze_device_handle_t device, uint32_t *count,
                                   ze_device_handle_t *out) {
  return give_devices(count, out, ROOT_LIMIT, device->number ? 0 : SUB_DEVICES, device);
}

static ze_result_t get_root(ze_device_handle_t device, ze_device_handle_t *root) {
  *root = device->parent;
  return ZE_RESULT_SUCCESS;
}

// Replaces all of a structure but its type and its chain of extensions.
#define ANSWER(out, ...)                                                                           \
  *(out) = (__typeof__(*(out))) { .stype = (out)->stype, .pNext = (out)->pNext, __VA_ARGS__ }

static ze_result_t get_properties(ze_device_handle_t device, ze_device_properties_t *out) {
  bool in_hertz = out->stype == ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2 && !settings.old_timer;
  ANSWER(out, .type = ZE_DEVICE_TYPE_GPU, .vendorId = 0x8086, .deviceId = 0x9a49,
         .flags = device->parent ? ZE_DEVICE_PROPERTY_FLAG_SUBDEVICE : 0,
         .subdeviceId = device->parent ? device->number - ROOT_LIMIT : 0, .coreClockRate = 1300,
         .maxMemAllocSize = 1ULL << 40, .maxHardwareContexts = 65536, .numThreadsPerEU = 7,
         .physicalEUSimdWidth = 8, .numEUsPerSubslice = 16, .numSubslicesPerSlice = 6,
         .numSlices = 3, .timestampValidBits = 36, .kernelTimestampValidBits = settings.clock_bits,
         .timerResolution = in_hertz ? settings.hertz : 1000000000 / settings.hertz);
  memset(&out->uuid, 0xa0 + device->number, sizeof out->uuid);
  if (device->parent)
    snprintf(out->name, sizeof out->name, "Test GPU 0.%u", out->subdeviceId);
  else
    snprintf(out->name, sizeof out->name, "Test GPU %u", device->number);
  return ZE_RESULT_SUCCESS;
}

static ze_result_t get_compute(ze_device_handle_t device, ze_device_compute_properties_t *out) {
  ANSWER(out, .maxTotalGroupSize = 512, .maxGroupSizeX = 512, .maxGroupSizeY = 256,
         .maxGroupSizeZ = 128, .maxGroupCountX = UINT32_MAX, .maxGroupCountY = UINT32_MAX,
         .maxGroupCountZ = UINT32_MAX, .maxSharedLocalMemory = 49152, .numSubGroupSizes = 3,
         .subGroupSizes = {8, 16, 32});
  return ZE_RESULT_SUCCESS;
}

static ze_result_t get_module(ze_device_handle_t device, ze_device_module_properties_t *out) {
  ANSWER(out, .spirvVersionSupported = ZE_MAKE_VERSION(1, 4), .maxArgumentsSize = 2048,
         .flags = ZE_DEVICE_MODULE_FLAG_FP64 | ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS);
  return ZE_RESULT_SUCCESS;
}

static ze_result_t get_queue_groups(ze_device_handle_t device, uint32_t *count,
                                    ze_command_queue_group_properties_t *out) {
  enum {
    COMPUTE = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE,
    COPY = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY,
  };
  if (!give_count(count, 2, out)) return ZE_RESULT_SUCCESS;
  for (uint32_t i = 0; i < *count; i++)
    ANSWER(&out[i], .flags = i ? COPY : COMPUTE | COPY, .maxMemoryFillPatternSize = 128,
           .numQueues = i ? 5 : 4);
  return ZE_RESULT_SUCCESS;
}

static ze_result_t get_memory(ze_device_handle_t device, uint32_t *count,
                              ze_device_memory_properties_t *out) {
  if (give_count(count, 1, out))
    ANSWER(out, .maxClockRate = 1600, .maxBusWidth = 192, .totalSize = settings.memory,
           .name = "DDR");
  return ZE_RESULT_SUCCESS;
}

static ze_result_t get_access(ze_device_handle_t device,
                              ze_device_memory_access_properties_t *out) {
  enum { ACCESS = ZE_MEMORY_ACCESS_CAP_FLAG_RW | ZE_MEMORY_ACCESS_CAP_FLAG_ATOMIC };
  ANSWER(out, .hostAllocCapabilities = ACCESS, .deviceAllocCapabilities = ACCESS,
         .sharedSingleDeviceAllocCapabilities = ACCESS);
  return ZE_RESULT_SUCCESS;
}

static ze_result_t get_cache(ze_device_handle_t device, uint32_t *count,
                             ze_device_cache_properties_t *out) {
  if (give_count(count, 1, out)) ANSWER(out, .cacheSize = 3932160);
  return ZE_RESULT_SUCCESS;
}

static ze_result_t get_image(ze_device_handle_t device, ze_device_image_properties_t *out) {
  ANSWER(out, .maxImageDims1D = 16384, .maxImageDims2D = 8192, .maxImageDims3D = 2048);
  return ZE_RESULT_SUCCESS;
}

static ze_result_t can_access_peer(ze_device_handle_t device, ze_device_handle_t peer,
                                   ze_bool_t *can) {
  *can = true;
  return ZE_RESULT_SUCCESS;
}

static ze_result_t get_timestamps(ze_device_handle_t device, uint64_t *host, uint64_t *ticks) {
  LOCKED;
  *ticks = device->clock;
  *host = device->clock * (1000000000 / settings.hertz);
  return ZE_RESULT_SUCCESS;
}

static ze_result_t synchronize(ze_device_handle_t device) {
  LOCKED;
  streams_drain();
  return ZE_RESULT_SUCCESS;
}

TABLE(Device, device) {
  table->pfnGet = get;
  table->pfnGetSubDevices = get_sub_devices;
  table->pfnGetProperties = get_properties;
  table->pfnGetComputeProperties = get_compute;
  table->pfnGetModuleProperties = get_module;
  table->pfnGetCommandQueueGroupProperties = get_queue_groups;
  table->pfnGetMemoryProperties = get_memory;
  table->pfnGetMemoryAccessProperties = get_access;
  table->pfnGetCacheProperties = get_cache;
  table->pfnGetImageProperties = get_image;
  table->pfnGetP2PProperties = SUCCEED;
  table->pfnCanAccessPeer = can_access_peer;
  table->pfnGetStatus = SUCCEED;
  table->pfnGetGlobalTimestamps = get_timestamps;
  NEWER(7, 18, get_root);
  NEWER(14, 22, synchronize);
  return ZE_RESULT_SUCCESS;
}
