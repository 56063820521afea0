// Calls that fail, and what must be left of the books.
#include <errno.h>

#include "tests/apis/cuda/check.h"
#include "tests/scenario.h"

static void failed_init(void) {
  int count = -1;
  CUdeviceptr address;
  SHOW(cuInit(0));
  SHOW(cuDeviceGetCount(&count));
  SHOW(cuMemAlloc(&address, 64));
  SHOW(count);
}

static void out_of_memory(void) {
  use_device(0);
  CUdeviceptr held, refused = 7;
  OK(cuMemAlloc(&held, 3ULL << 30));      // holds the memory
  SHOW(cuMemAlloc(&refused, 2ULL << 30)); // is refused
  SHOW(refused);
  OK(cuMemFree(held));
}

static void bad_frees(void) {
  use_device(0);
  CUdeviceptr freed, kept;
  void *pinned;
  OK(cuMemAlloc(&freed, 100));
  OK(cuMemAlloc(&kept, 2000));
  OK(cuMemAllocHost(&pinned, 30000));
  OK(cuMemFree(freed));
  SHOW(cuMemFree(freed));
  SHOW(cuMemFree((CUdeviceptr)&freed));
  SHOW(cuMemFree(kept + 8));
  SHOW(cuMemFree((CUdeviceptr)pinned));
  SHOW(cuMemFree(0));
  SHOW(cuMemFreeHost((void *)kept));
  SHOW(cuMemHostUnregister(pinned));
  OK(cuMemFreeHost(pinned));
}

static void bad_unmap(void) {
  use_device(0);
  CUmemAllocationProp where = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                               .location.type = CU_MEM_LOCATION_TYPE_DEVICE};
  CUdeviceptr range;
  OK(cuMemAddressReserve(&range, 3 * 4096, 0, 0, 0));
  for (int i = 0; i < 3; i++) {
    CUmemGenericAllocationHandle handle;
    OK(cuMemCreate(&handle, 4096, &where, 0));
    OK(cuMemMap(range + i * 4096, 4096, 0, handle, 0));
    OK(cuMemRelease(handle));
  }
  SHOW(cuMemUnmap(range, 3 * 4096 - 1));
  OK(cuMemUnmap(range, 2 * 4096));
}

static void null_arguments(void) {
  CUcontext primary = use_device(0);
  CUmodule module;
  CUarray array;
  void *nothing;
  errno = EDOM;
  SHOW(cuMemAlloc(NULL, 64));
  SHOW(cuMemHostAlloc(&nothing, 0, 0));
  SHOW(cuArrayCreate(&array, NULL));
  SHOW(cuArray3DCreate(&array, NULL));
  SHOW(cuMemcpy2D(NULL));
  SHOW(cuMemcpyHtoD(0, NULL, 64));
  SHOW(cuMemPrefetchAsync(0, 64, (CUmemLocation){.type = CU_MEM_LOCATION_TYPE_DEVICE}, 0, NULL));
  SHOW(cuModuleLoadData(&module, NULL));
  SHOW(cuLaunchKernel(NULL, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL));
  SHOW(cuLaunchKernelEx(NULL, NULL, NULL, NULL));
  SHOW(cuGetProcAddress(NULL, NULL, 12000, 0, NULL));
  SHOW(cuCtxDestroy(NULL));
  SHOW(cuCtxDestroy(primary));
  SHOW(cuDevicePrimaryCtxReset(-1));
  SHOW(cuStreamEndCapture(CU_STREAM_PER_THREAD, NULL));
  SHOW(errno);
}

static void answers(void) {
  use_device(0);
  CUevent event;
  CUmodule module;
  CUdeviceptr address;
  OK(cuEventCreate(&event, 0));
  launch(load_kernel("endless_100000000us"), NULL);
  OK(cuEventRecord(event, NULL));
  EXPECT(CUDA_ERROR_NOT_READY, cuEventQuery(event));
  OK(cuModuleLoadData(&module, "image"));
  EXPECT(CUDA_ERROR_NOT_FOUND, cuModuleGetGlobal(&address, NULL, module, ""));
}

static void failed_loads(void) {
  use_device(0);
  SHOW(cuModuleLoadData(&(CUmodule){NULL}, ""));
  SHOW(cuModuleLoadDataEx(&(CUmodule){NULL}, "", 0, NULL, NULL));
  SHOW(cuLibraryLoadData(&(CUlibrary){NULL}, "", NULL, NULL, 0, NULL, NULL, 0));
}

// The old driver lacks this function. Untraced, the dynamic loader would end the program here.
static void missing_function(void) {
  use_device(0);
  EXPECT(CUDA_ERROR_NOT_SUPPORTED, cuLibraryEnumerateKernels(NULL, 0, NULL));
  launch(load_kernel("after"), NULL);
}

SCENARIOS_MAIN(SCENARIO(failed_init), SCENARIO(out_of_memory), SCENARIO(bad_frees),
               SCENARIO(bad_unmap), SCENARIO(null_arguments), SCENARIO(answers),
               SCENARIO(failed_loads), SCENARIO(missing_function))
