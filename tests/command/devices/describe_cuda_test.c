#include "tests/command/devices/property_checks.h"

#include <cuda.h>

enum { DEVICE = 3 };
static CUdevice_attribute refused;
static bool is_old;

// Each attribute has a value of its own.
static uint64_t value_of(CUdevice_attribute attribute) { return 1000 + attribute; }

static CUresult get_attribute(int *value, CUdevice_attribute attribute, CUdevice device) {
  assert_int_equal(device, DEVICE);
  *value = (int)value_of(attribute);
  return attribute == refused ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

// As long as it may be, with no zero byte.
static CUresult get_name(char *name, int size, CUdevice device) {
  memset(name, '0' + device, size);
  return CUDA_SUCCESS;
}

static CUresult get_uuid(CUuuid *uuid, CUdevice device) {
  assert_int_equal(device, DEVICE);
  memcpy(uuid->bytes, some_uuid, sizeof some_uuid);
  return CUDA_SUCCESS;
}

static CUresult get_total_memory(size_t *bytes, CUdevice device) {
  *bytes = (size_t)device << 35;
  return CUDA_SUCCESS;
}

static void *lookup(const char *name) {
  if (!strcmp(name, "cuDeviceGetAttribute")) return get_attribute;
  if (!strcmp(name, "cuDeviceGetName")) return get_name;
  if (!strcmp(name, "cuDeviceTotalMem_v2")) return get_total_memory;
  return strcmp(name, is_old ? "cuDeviceGetUuid" : "cuDeviceGetUuid_v2") ? NULL : get_uuid;
}

#define assert_from(property, attribute)                                                           \
  assert_property(property, value_of(CU_DEVICE_ATTRIBUTE_##attribute))

static void each_property_comes_from_its_attribute(void **state) {
  (void)state;
  cuda_describe_device(lookup, DEVICE, &described);
  assert_int_equal(described.type, DEVICE_GPU);
  assert_int_equal(strspn(described.name, "3"), sizeof described.name - 1);
  assert_int_equal(described.name[sizeof described.name - 1], 0);
  assert_memory_equal(described.uuid, some_uuid, sizeof some_uuid);
  assert_property(DEVICE_ID, DEVICE);
  assert_property(TOTAL_GLOBAL_MEMORY, 96ULL << 30);
  assert_from(COMPUTE_MAJOR, COMPUTE_CAPABILITY_MAJOR);
  assert_from(COMPUTE_MINOR, COMPUTE_CAPABILITY_MINOR);
  assert_from(SHARED_MEMORY_PER_BLOCK, MAX_SHARED_MEMORY_PER_BLOCK);
  assert_from(WARP_SIZE, WARP_SIZE);
  assert_from(MAX_THREADS_PER_BLOCK, MAX_THREADS_PER_BLOCK);
  assert_from(MAX_BLOCKS_PER_MULTIPROCESSOR, MAX_BLOCKS_PER_MULTIPROCESSOR);
  assert_from(MULTIPROCESSOR_COUNT, MULTIPROCESSOR_COUNT);
  assert_from(MEMORY_CLOCK_RATE, MEMORY_CLOCK_RATE);
  assert_from(MEMORY_BUS_WIDTH, GLOBAL_MEMORY_BUS_WIDTH);
  assert_from(L2_CACHE_SIZE, L2_CACHE_SIZE);
  assert_from(UNIFIED_ADDRESSING, UNIFIED_ADDRESSING);
  assert_from(MANAGED_MEMORY, MANAGED_MEMORY);
  assert_from(CONCURRENT_KERNELS, CONCURRENT_KERNELS);
  assert_from(ASYNC_ENGINE_COUNT, ASYNC_ENGINE_COUNT);
  assert_property(PEAK_BANDWIDTH, 268583000); // 1,036 kHz, twice a clock, on 1,037 bits
}

static void what_an_old_driver_refuses_is_unknown(void **state) {
  (void)state;
  is_old = true;
  refused = CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE;
  cuda_describe_device(lookup, DEVICE, &described);
  assert_unknown(MEMORY_CLOCK_RATE);
  assert_unknown(PEAK_BANDWIDTH);
  assert_from(MEMORY_BUS_WIDTH, GLOBAL_MEMORY_BUS_WIDTH);
  assert_memory_equal(described.uuid, some_uuid, sizeof some_uuid);
}

static void a_library_without_the_functions_leaves_only_the_id(void **state) {
  (void)state;
  cuda_describe_device(no_functions, DEVICE, &described);
  assert_int_equal(described.known, 1U << PROPERTY_DEVICE_ID);
  assert_string_equal(described.name, "");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_property_comes_from_its_attribute),
      cmocka_unit_test(what_an_old_driver_refuses_is_unknown),
      cmocka_unit_test(a_library_without_the_functions_leaves_only_the_id),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
