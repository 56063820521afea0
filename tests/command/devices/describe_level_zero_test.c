#include "tests/command/devices/property_checks.h"

#include <level_zero/ze_api.h>

static int the_device;
static bool is_lesser;

static ze_result_t get_general(void *device, ze_device_properties_t *out) {
  assert_ptr_equal(device, &the_device);
  assert_int_equal(out->stype, ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES);
  *out = (ze_device_properties_t){.type = ZE_DEVICE_TYPE_GPU,
                                  .name = "Two tiles",
                                  .deviceId = 0xbd5,
                                  .physicalEUSimdWidth = 16,
                                  .numEUsPerSubslice = 11,
                                  .numSubslicesPerSlice = 7,
                                  .numSlices = 3};
  memcpy(out->uuid.id, some_uuid, sizeof some_uuid);
  return ZE_RESULT_SUCCESS;
}

static ze_result_t get_compute(void *device, ze_device_compute_properties_t *out) {
  assert_ptr_equal(device, &the_device);
  out->maxTotalGroupSize = 1024;
  out->maxGroupSizeX = 512;
  out->maxSharedLocalMemory = 131072;
  return ZE_RESULT_SUCCESS;
}

static ze_result_t get_memories(void *device, uint32_t *count, ze_device_memory_properties_t *out) {
  assert_ptr_equal(device, &the_device);
  *count = 2;
  for (uint32_t i = 0; i < *count; i++) {
    out[i].totalSize = 64ULL << 30;
    out[i].maxClockRate = is_lesser ? 0 : 3200;
    out[i].maxBusWidth = 64;
    ze_device_memory_ext_properties_t *rate = out[i].pNext;
    assert_int_equal(rate->stype, ZE_STRUCTURE_TYPE_DEVICE_MEMORY_EXT_PROPERTIES);
    rate->readBandwidth = 1638;
    if (!is_lesser) rate->bandwidthUnit = ZE_BANDWIDTH_UNIT_BYTES_PER_NANOSEC;
  }
  return ZE_RESULT_SUCCESS;
}

static ze_result_t get_caches(void *device, uint32_t *count, ze_device_cache_properties_t *out) {
  assert_ptr_equal(device, &the_device);
  *count = 2;
  out[0].cacheSize = 512 << 10;
  out[1].cacheSize = 192 << 20;
  return ZE_RESULT_SUCCESS;
}

static ze_result_t get_access(void *device, ze_device_memory_access_properties_t *out) {
  assert_ptr_equal(device, &the_device);
  out->hostAllocCapabilities = ZE_MEMORY_ACCESS_CAP_FLAG_RW;
  out->sharedSingleDeviceAllocCapabilities = is_lesser ? 0 : ZE_MEMORY_ACCESS_CAP_FLAG_RW;
  return ZE_RESULT_SUCCESS;
}

static ze_result_t get_groups(void *device, uint32_t *count,
                              ze_command_queue_group_properties_t *out) {
  assert_ptr_equal(device, &the_device);
  *count = 3;
  for (uint32_t i = 0; i < *count; i++) out[i].flags = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY;
  out[0].flags |= ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE;
  out[0].numQueues = is_lesser ? 1 : 4;
  out[1].numQueues = 1;
  out[2].numQueues = 8;
  return ZE_RESULT_SUCCESS;
}

static void *lookup(const char *name) {
  if (!strcmp(name, "zeDeviceGetProperties")) return get_general;
  if (!strcmp(name, "zeDeviceGetComputeProperties")) return get_compute;
  if (!strcmp(name, "zeDeviceGetMemoryProperties")) return get_memories;
  if (!strcmp(name, "zeDeviceGetCacheProperties")) return get_caches;
  if (!strcmp(name, "zeDeviceGetMemoryAccessProperties")) return get_access;
  return strcmp(name, "zeDeviceGetCommandQueueGroupProperties") ? NULL : get_groups;
}

static void each_property_comes_from_its_field(void **state) {
  (void)state;
  level_zero_describe_device(lookup, &the_device, 5, &described);
  assert_string_equal(described.name, "Two tiles");
  assert_int_equal(described.type, DEVICE_GPU);
  assert_memory_equal(described.uuid, some_uuid, sizeof some_uuid);
  assert_property(DEVICE_ID, 5);
  assert_unknown(COMPUTE_MAJOR);
  assert_property(TOTAL_GLOBAL_MEMORY, 128ULL << 30);
  assert_property(SHARED_MEMORY_PER_BLOCK, 131072);
  assert_property(WARP_SIZE, 16);
  assert_property(MAX_THREADS_PER_BLOCK, 1024);
  assert_unknown(MAX_BLOCKS_PER_MULTIPROCESSOR);
  assert_property(MULTIPROCESSOR_COUNT, 21);
  assert_property(MEMORY_CLOCK_RATE, 3200000);
  assert_property(MEMORY_BUS_WIDTH, 64);
  assert_property(L2_CACHE_SIZE, 192 << 20);
  assert_property(UNIFIED_ADDRESSING, true);
  assert_property(MANAGED_MEMORY, true);
  assert_property(CONCURRENT_KERNELS, true);
  assert_property(ASYNC_ENGINE_COUNT, 9);
  assert_property(PEAK_BANDWIDTH, 3276000000000);
}

static void what_a_lesser_device_leaves_at_zero_is_unknown(void **state) {
  (void)state;
  is_lesser = true;
  level_zero_describe_device(lookup, &the_device, 0, &described);
  assert_unknown(MEMORY_CLOCK_RATE);
  assert_unknown(PEAK_BANDWIDTH);
  assert_property(MANAGED_MEMORY, false);
  assert_property(CONCURRENT_KERNELS, false);
}

static void a_library_without_the_functions_leaves_only_the_id(void **state) {
  (void)state;
  level_zero_describe_device(no_functions, &the_device, 0, &described);
  assert_int_equal(described.known, 1U << PROPERTY_DEVICE_ID);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_property_comes_from_its_field),
      cmocka_unit_test(what_a_lesser_device_leaves_at_zero_is_unknown),
      cmocka_unit_test(a_library_without_the_functions_leaves_only_the_id),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
