#include "tests/command/devices/property_checks.h"

#include <CL/cl_ext.h>

static const char *name, *version, *extensions;
static cl_ulong sharing;
static int first_device, second_device;

static cl_int answer(const void *value, size_t size, size_t room, void *out, size_t *size_out) {
  if (out && room < size) return CL_INVALID_VALUE;
  if (out) memcpy(out, value, size);
  if (size_out) *size_out = size;
  return CL_SUCCESS;
}

// A number is its query's own code, moved up beyond 32 bits where it is that wide.
static cl_int get_info(cl_device_id device, cl_device_info query, size_t room, void *out,
                       size_t *size) {
  assert_ptr_equal(device, &second_device);
  if (query >= CL_DEVICE_SVM_CAPABILITIES) assert_string_not_equal(version, "OpenCL 1.2 old");
  switch (query) {
  case CL_DEVICE_NAME: return answer(name, strlen(name) + 1, room, out, size);
  case CL_DEVICE_VERSION: return answer(version, strlen(version) + 1, room, out, size);
  case CL_DEVICE_EXTENSIONS: return answer(extensions, strlen(extensions) + 1, room, out, size);
  case CL_DEVICE_UUID_KHR: return answer(some_uuid, sizeof some_uuid, room, out, size);
  case CL_DEVICE_SVM_CAPABILITIES: return answer(&sharing, sizeof sharing, room, out, size);
  case CL_DEVICE_TYPE:
    return answer(&(cl_ulong){CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_DEFAULT}, 8, room, out, size);
  case CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL:
    return answer(&(cl_ulong){CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL}, 8, room, out, size);
  case CL_DEVICE_PLATFORM:
  case CL_DEVICE_GLOBAL_MEM_SIZE:
    return answer(&(cl_ulong){(cl_ulong)query << 32}, 8, room, out, size);
  default: return answer(&query, sizeof query, room, out, size);
  }
}

static cl_int get_devices(cl_platform_id platform, cl_device_type type, cl_uint room,
                          cl_device_id *devices, cl_uint *count) {
  assert_ptr_equal(platform, (cl_ulong)CL_DEVICE_PLATFORM << 32);
  assert_int_equal(type, CL_DEVICE_TYPE_ALL);
  if (count) *count = 2;
  if (room) memcpy(devices, (void *[]){&first_device, &second_device}, room * sizeof *devices);
  return CL_SUCCESS;
}

static void *lookup(const char *function) {
  if (!strcmp(function, "clGetDeviceInfo")) return get_info;
  return strcmp(function, "clGetDeviceIDs") ? NULL : get_devices;
}

static void describe(const char *its_version, const char *its_extensions, cl_ulong its_sharing) {
  name = name ? name : "  Padded device  ";
  version = its_version;
  extensions = its_extensions;
  sharing = its_sharing;
  opencl_describe_device(lookup, &second_device, &described);
}

static void an_old_device_is_asked_only_what_it_knows(void **state) {
  (void)state;
  describe("OpenCL 1.2 old", "cl_khr_icd", 0);
  assert_string_equal(described.name, "Padded device");
  assert_int_equal(described.type, DEVICE_GPU);
  assert_property(DEVICE_ID, 1);
  assert_property(TOTAL_GLOBAL_MEMORY, (uint64_t)CL_DEVICE_GLOBAL_MEM_SIZE << 32);
  assert_property(SHARED_MEMORY_PER_BLOCK, CL_DEVICE_LOCAL_MEM_SIZE);
  assert_property(MAX_THREADS_PER_BLOCK, CL_DEVICE_MAX_WORK_GROUP_SIZE);
  assert_property(MULTIPROCESSOR_COUNT, CL_DEVICE_MAX_COMPUTE_UNITS);
  assert_property(L2_CACHE_SIZE, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
  assert_property(UNIFIED_ADDRESSING, false);
  assert_property(MANAGED_MEMORY, false);
  assert_int_equal(__builtin_popcount(described.known), 8);
}

static void version_3_adds_the_warp_and_shared_memory(void **state) {
  (void)state;
  describe("OpenCL 3.0 ", "", CL_DEVICE_SVM_COARSE_GRAIN_BUFFER);
  assert_property(WARP_SIZE, CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE);
  assert_property(UNIFIED_ADDRESSING, true);
  assert_property(MANAGED_MEMORY, false);
  describe("OpenCL 2.0 ", "", CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER);
  assert_unknown(WARP_SIZE);
  assert_property(MANAGED_MEMORY, true);
}

static void vendors_extensions_add_theirs(void **state) {
  (void)state;
  describe("OpenCL 3.0 CUDA", "cl_khr_device_uuid cl_nv_device_attribute_query", 0);
  assert_memory_equal(described.uuid, some_uuid, sizeof some_uuid);
  assert_property(COMPUTE_MAJOR, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV);
  assert_property(COMPUTE_MINOR, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV);
  assert_property(WARP_SIZE, CL_DEVICE_WARP_SIZE_NV);
  assert_property(ASYNC_ENGINE_COUNT, 0x4007);
  describe("OpenCL 2.0 AMD", "cl_amd_device_attribute_query", 0);
  assert_property(COMPUTE_MAJOR, CL_DEVICE_GFXIP_MAJOR_AMD);
  assert_property(COMPUTE_MINOR, CL_DEVICE_GFXIP_MINOR_AMD);
  assert_property(WARP_SIZE, CL_DEVICE_WAVEFRONT_WIDTH_AMD);
  describe("OpenCL 3.0 NEO", "cl_intel_unified_shared_memory", 0);
  assert_unknown(COMPUTE_MAJOR);
  assert_property(UNIFIED_ADDRESSING, true);
  assert_property(MANAGED_MEMORY, true);
}

static void a_long_name_is_cut(void **state) {
  (void)state;
  static char long_name[300];
  name = memset(long_name, 'x', sizeof long_name - 1);
  describe("", "", 0);
  assert_int_equal(strlen(described.name), sizeof described.name - 1);
}

static void a_library_without_the_functions_leaves_nothing(void **state) {
  (void)state;
  opencl_describe_device(no_functions, &second_device, &described);
  assert_int_equal(described.known, 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(an_old_device_is_asked_only_what_it_knows),
      cmocka_unit_test(version_3_adds_the_warp_and_shared_memory),
      cmocka_unit_test(vendors_extensions_add_theirs),
      cmocka_unit_test(a_long_name_is_cut),
      cmocka_unit_test(a_library_without_the_functions_leaves_nothing),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
