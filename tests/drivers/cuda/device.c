// Initialisation, look-ups and devices.
#include <dlfcn.h>
#include <stdio.h>

#include "tests/drivers/cuda/driver.h"

static int device_count; // 0 until cuInit has succeeded

int setting(const char *variable, int otherwise) {
  const char *value = getenv(variable);
  return value ? atoi(value) : otherwise;
}

// This is how profilers attach.
static void inject(void) {
  static bool injected;
  const char *path = getenv("CUDA_INJECTION64_PATH");
  if (!path || __atomic_exchange_n(&injected, true, __ATOMIC_ACQ_REL)) return;
  void *library = dlopen(path, RTLD_NOW);
  int (*initialize)(void) = library ? dlsym(library, "InitializeInjection") : NULL;
  if (initialize) initialize();
}

CUresult cuInit(unsigned flags) {
  inject();
  CUresult result = setting("TEST_CUDA_INIT_ERROR", CUDA_SUCCESS);
  if (!result) device_count = setting("TEST_CUDA_DEVICES", DEVICE_LIMIT) == 1 ? 1 : DEVICE_LIMIT;
  return result;
}

CUresult cuDriverGetVersion(int *version) {
  *version = setting("TEST_CUDA_VERSION", CUDA_VERSION);
  return CUDA_SUCCESS;
}

static CUresult private_function(void) { return CUDA_SUCCESS; }

CUresult cuGetProcAddress_v2(const char *name, void **address, int version, cuuint64_t flags,
                             CUdriverProcAddressQueryResult *status) {
  if (!name || !address) return CUDA_ERROR_INVALID_VALUE;
  int newest = setting("TEST_CUDA_VERSION", CUDA_VERSION);
  bool per_thread = flags & CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM;
  const struct export *best = NULL;
  for (const struct export *entry = entries; entry->name; entry++) {
    if (strcmp(entry->name, name) || entry->version > version || entry->version > newest) continue;
    if (per_thread || !entry->per_thread) best = entry;
  }
  const char *private = getenv("TEST_CUDA_PRIVATE");
  *address = private && !strcmp(private, name) ? (void *)private_function
             : best                            ? best->address
                                               : NULL;
  if (status)
    *status = *address ? CU_GET_PROC_ADDRESS_SUCCESS : CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
  return CUDA_SUCCESS;
}

CUresult cuGetProcAddress(const char *name, void **address, int version, cuuint64_t flags) {
  CUresult result = cuGetProcAddress_v2(name, address, version, flags, NULL);
  return result || *address ? result : CUDA_ERROR_NOT_FOUND;
}

CUresult cuGetErrorName(CUresult error, const char **name) {
#define NAME(code)                                                                                 \
  case code: *name = #code; return CUDA_SUCCESS
  switch (error) {
    NAME(CUDA_SUCCESS);
    NAME(CUDA_ERROR_INVALID_VALUE);
    NAME(CUDA_ERROR_OUT_OF_MEMORY);
    NAME(CUDA_ERROR_NOT_INITIALIZED);
    NAME(CUDA_ERROR_NO_DEVICE);
    NAME(CUDA_ERROR_INVALID_DEVICE);
    NAME(CUDA_ERROR_INVALID_IMAGE);
    NAME(CUDA_ERROR_INVALID_CONTEXT);
    NAME(CUDA_ERROR_INVALID_HANDLE);
    NAME(CUDA_ERROR_NOT_FOUND);
    NAME(CUDA_ERROR_NOT_READY);
    NAME(CUDA_ERROR_ILLEGAL_ADDRESS);
  default: *name = NULL; return CUDA_ERROR_INVALID_VALUE;
  }
}

CUresult cuGetErrorString(CUresult error, const char **text) { return cuGetErrorName(error, text); }

CUresult device_check(CUdevice device) {
  if (!device_count) return CUDA_ERROR_NOT_INITIALIZED;
  return device >= 0 && device < device_count ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

size_t device_memory(CUdevice device) { return (size_t)(device + 1) << 32; }

CUresult cuDeviceGetCount(int *count) {
  if (device_count) *count = device_count;
  return device_check(0);
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
  *device = ordinal;
  return device_check(ordinal);
}

CUresult cuDeviceGetName(char *name, int size, CUdevice device) {
  snprintf(name, size, "Test GPU %d", device);
  return device_check(device);
}

CUresult cuDeviceGetUuid(CUuuid *uuid, CUdevice device) {
  for (int i = 0; i < 16; i++) uuid->bytes[i] = (char)(16 * (device + 1) + i);
  return device_check(device);
}

CUresult cuDeviceGetUuid_v2(CUuuid *uuid, CUdevice device) { return cuDeviceGetUuid(uuid, device); }

CUresult cuDeviceTotalMem_v2(size_t *bytes, CUdevice device) {
  *bytes = device_memory(device);
  return device_check(device);
}

// What real programs act on is plausible. Any other attribute is 1000 * (device + 1) + its number.
static int attribute_of(CUdevice_attribute attribute, CUdevice device) {
  switch (attribute) {
  case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return device ? 7 : 8;
  case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return device ? 5 : 6;
  case CU_DEVICE_ATTRIBUTE_WARP_SIZE: return 32;
  case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK: return 1024;
  case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return device ? 10 : 4;
  case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK: return 49152;
  case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN:
  case CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY: return 65536;
  case CU_DEVICE_ATTRIBUTE_PCI_BUS_ID: return device + 1;
  case CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID:
  case CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID:
  case CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT: return 0;
  case CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING: return 1;
  case CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY: return !device;
  case CU_DEVICE_ATTRIBUTE_CONCURRENT_KERNELS: return device;
  default: return 1000 * (device + 1) + (int)attribute;
  }
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
  if (attribute == CU_DEVICE_ATTRIBUTE_CLOCK_RATE)
    take_time(1000ULL * SETTING("TEST_CUDA_QUERY_US", 0));
  *value = attribute_of(attribute, device);
  return device_check(device);
}

CUresult cuDeviceComputeCapability(int *major, int *minor, CUdevice device) {
  *major = attribute_of(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device);
  return cuDeviceGetAttribute(minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
}

CUresult cuDeviceCanAccessPeer(int *can, CUdevice device, CUdevice peer) {
  *can = device != peer;
  return device_check(peer);
}

// NVRTC calls this in any driver that it finds.
CUresult cuGetExportTable(const void **table, const CUuuid *name) {
  *table = NULL;
  return CUDA_ERROR_NOT_SUPPORTED;
}

// Two functions of a later release.
int cuMemcpyFromTheFuture(void) { return 0; }
int cuDeviceGetFuture(void) { return 0; }
