#include "tests/drivers/hip/runtime.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { INVALID_VALUE = 1, INVALID_DEVICE = 101 };

static __thread int current_device, last_error;

static int fail(int status) { return last_error = status; }

int hipGetLastError(void) {
  int status = last_error;
  last_error = 0;
  return status;
}

int hipRuntimeGetVersion(int *version) { return *version = 70100000, 0; }

int hipGetDeviceCount(int *count) { return *count = atoi(getenv("TEST_HIP_GPUS") ?: "2"), 0; }

int hipDeviceGetName(char *name, int room, int device) {
  return snprintf(name, room, "Pretend Instinct") >= room;
}

int hipGetDevice(int *device) { return *device = current_device, 0; }

int hipSetDevice(int device) {
  int count;
  hipGetDeviceCount(&count);
  if (device >= count) return fail(INVALID_DEVICE);
  current_device = device;
  return 0;
}

// A stream's handle points to its device.
int hipStreamCreate(void **stream) {
  *stream = memcpy(malloc(sizeof(int)), &current_device, sizeof(int));
  return 0;
}

int hipGetStreamDeviceId(const int *stream) { return *stream; }

const char *hipKernelNameRef(const char *kernel) { return kernel; }

const char *hipKernelNameRefByPtr(const char *kernel, void *stream) { return kernel; }

// Its answer is that of an address that it does not know.
int hipPointerGetAttributes(int *type, const void *address) { return *type = 0, 0; }

REPLACEABLE int hipMalloc(void **address, size_t bytes) { return *address = malloc(bytes), 0; }

REPLACEABLE int hipFree(void *address) { return free(address), 0; }

REPLACEABLE int hipMemcpyHtoD(void *to, const void *from, size_t bytes) { return 0; }

REPLACEABLE int hipStreamSynchronize(void *stream) { return 0; }

REPLACEABLE int hipLaunchKernel(const void *kernel, struct dimensions grid, struct dimensions block,
                                void **arguments, size_t shared, void *stream) {
  return 0;
}

// An array's handle points to its hipChannelFormatDesc.
enum { CHANNELS_BYTES = 5 * sizeof(int) };

int hipMallocArray(void **array, const void *channels) {
  if (!channels) return fail(INVALID_VALUE);
  *array = memcpy(malloc(CHANNELS_BYTES), channels, CHANNELS_BYTES);
  return 0;
}

int hipMallocMipmappedArray(void **array, const void *channels) {
  return hipMallocArray(array, channels);
}

int hipGetChannelDesc(void *channels, const void *array) {
  return memcpy(channels, array, CHANNELS_BYTES), 0;
}

int hipLibraryGetKernel(const char **kernel, void *library, const char *name) {
  return *kernel = name, 0;
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define MAKES_HANDLE(function)                                                                     \
  int function(void **handle) { return *handle = malloc(1), 0; }
#define SUCCEEDS(function)                                                                         \
  int function(void) { return 0; }
// NOLINTEND(bugprone-macro-parentheses)

MAKES_HANDLE(hipMipmappedArrayCreate)
MAKES_HANDLE(hipLibraryLoadData)
MAKES_HANDLE(hipLibraryLoadFromFile)
SUCCEEDS(hipLibraryUnload)
SUCCEEDS(hipFreeMipmappedArray)
SUCCEEDS(hipMipmappedArrayDestroy)
SUCCEEDS(hipLaunchKernelExC)
SUCCEEDS(hipDrvLaunchKernelEx)
SUCCEEDS(hipLaunchCooperativeKernel)
SUCCEEDS(hipModuleLaunchCooperativeKernel)
SUCCEEDS(hipLaunchCooperativeKernelMultiDevice)
SUCCEEDS(hipModuleLaunchCooperativeKernelMultiDevice)
SUCCEEDS(hipMemcpyBatchAsync)
SUCCEEDS(hipMemcpy3DBatchAsync)
SUCCEEDS(hipMemcpy3DPeer)
SUCCEEDS(hipMemcpy3DPeerAsync)
SUCCEEDS(hipMemsetD2D8)
SUCCEEDS(hipMemsetD2D8Async)
SUCCEEDS(hipMemsetD2D16)
SUCCEEDS(hipMemsetD2D16Async)
SUCCEEDS(hipMemsetD2D32)
SUCCEEDS(hipMemsetD2D32Async)
SUCCEEDS(hipMemPrefetchAsync_v2)
// Newer than gputrace's list.
SUCCEEDS(hipMemPrefetchBatchAsync)
