// The driver's functions, as reached by the route that the command line names.
#pragma once

#define __CUDA_API_VERSION_INTERNAL
#include "tests/apis/cuda/check.h"

#include <stdbool.h>

// F(name, suffix of the symbol, version to look up, suffix of the per-thread twin)
// clang-format off
#define DRIVER_FUNCTIONS(F) \
  F(cuInit, , 2000, ) F(cuDevicePrimaryCtxRetain, , 7000, ) \
  F(cuDevicePrimaryCtxRelease, _v2, 11000, ) F(cuDevicePrimaryCtxReset, _v2, 11000, ) \
  F(cuCtxCreate, _v2, 3020, ) F(cuCtxCreate, _v3, 11040, ) F(cuCtxCreate, _v4, 13000, ) \
  F(cuCtxDestroy, _v2, 4000, ) F(cuCtxAttach, , 2000, ) F(cuCtxDetach, , 2000, ) \
  F(cuCtxSetCurrent, , 4000, ) F(cuCtxSynchronize, , 12090, ) F(cuCtxSynchronize, _v2, 13000, ) \
  F(cuMemAlloc, _v2, 3020, ) F(cuMemAllocPitch, _v2, 3020, ) F(cuMemAllocManaged, , 6000, ) \
  F(cuMemAllocHost, _v2, 3020, ) F(cuMemHostAlloc, , 2020, ) F(cuMemHostRegister, _v2, 6050, ) \
  F(cuMemFree, _v2, 3020, ) F(cuMemFreeHost, , 2000, ) F(cuMemHostUnregister, , 4000, ) \
  F(cuMemAllocAsync, , 11020, _ptsz) F(cuMemAllocFromPoolAsync, , 11020, _ptsz) \
  F(cuMemFreeAsync, , 11020, _ptsz) F(cuMemPoolCreate, , 11020, ) F(cuMemPoolDestroy, , 11020, ) \
  F(cuMemAddressReserve, , 10020, ) F(cuMemAddressFree, , 10020, ) F(cuMemCreate, , 10020, ) \
  F(cuMemRelease, , 10020, ) F(cuMemMap, , 10020, ) F(cuMemUnmap, , 10020, ) \
  F(cuMemRetainAllocationHandle, , 11000, ) F(cuArrayCreate, _v2, 3020, ) \
  F(cuArray3DCreate, _v2, 3020, ) F(cuArrayDestroy, , 2000, ) \
  F(cuMipmappedArrayCreate, , 5000, ) F(cuMipmappedArrayDestroy, , 5000, ) \
  F(cuMemcpy, , 7000, _ptds) F(cuMemcpyAsync, , 7000, _ptsz) \
  F(cuMemcpyHtoD, _v2, 7000, _ptds) F(cuMemcpyHtoDAsync, _v2, 7000, _ptsz) \
  F(cuMemcpyDtoH, _v2, 7000, _ptds) F(cuMemcpyDtoHAsync, _v2, 7000, _ptsz) \
  F(cuMemcpyDtoD, _v2, 7000, _ptds) F(cuMemcpyDtoDAsync, _v2, 7000, _ptsz) \
  F(cuMemcpyPeer, , 7000, _ptds) F(cuMemcpyPeerAsync, , 7000, _ptsz) \
  F(cuMemcpyHtoA, _v2, 7000, _ptds) F(cuMemcpyHtoAAsync, _v2, 7000, _ptsz) \
  F(cuMemcpyAtoH, _v2, 7000, _ptds) F(cuMemcpyAtoHAsync, _v2, 7000, _ptsz) \
  F(cuMemcpyDtoA, _v2, 7000, _ptds) F(cuMemcpyAtoD, _v2, 7000, _ptds) \
  F(cuMemcpyAtoA, _v2, 7000, _ptds) F(cuMemcpy2DUnaligned, _v2, 7000, _ptds) \
  F(cuMemcpy2D, _v2, 7000, _ptds) F(cuMemcpy2DAsync, _v2, 7000, _ptsz) \
  F(cuMemcpy3D, _v2, 7000, _ptds) F(cuMemcpy3DAsync, _v2, 7000, _ptsz) \
  F(cuMemcpy3DPeer, , 7000, _ptds) F(cuMemcpy3DPeerAsync, , 7000, _ptsz) \
  F(cuMemcpyBatchAsync, , 12080, _ptsz) F(cuMemcpyBatchAsync, _v2, 13000, _ptsz) \
  F(cuMemcpy3DBatchAsync, , 12080, _ptsz) F(cuMemcpy3DBatchAsync, _v2, 13000, _ptsz) \
  F(cuMemsetD8, _v2, 7000, _ptds) F(cuMemsetD16Async, , 7000, _ptsz) \
  F(cuMemsetD32, _v2, 7000, _ptds) F(cuMemsetD2D8Async, , 7000, _ptsz) \
  F(cuMemsetD2D16, _v2, 7000, _ptds) F(cuMemsetD2D32Async, , 7000, _ptsz) \
  F(cuMemPrefetchAsync, , 8000, _ptsz) F(cuMemPrefetchAsync, _v2, 12020, _ptsz) \
  F(cuMemPrefetchBatchAsync, , 13000, _ptsz) \
  F(cuModuleLoadData, , 2000, ) F(cuModuleGetFunction, , 2000, ) F(cuModuleUnload, , 2000, ) \
  F(cuLibraryLoadData, , 12000, ) F(cuLibraryGetKernel, , 12000, ) F(cuLibraryUnload, , 12000, ) \
  F(cuLaunchKernel, , 7000, _ptsz) F(cuLaunchKernelEx, , 11060, _ptsz) \
  F(cuLaunchCooperativeKernel, , 9000, _ptsz) F(cuLaunchCooperativeKernelMultiDevice, , 9000, ) \
  F(cuLaunchGridAsync, , 2000, ) F(cuLaunchHostFunc, , 10000, _ptsz) \
  F(cuStreamCreate, , 2000, ) F(cuStreamDestroy, _v2, 4000, ) F(cuStreamSynchronize, , 7000, _ptsz) \
  F(cuStreamWaitEvent, , 7000, _ptsz) F(cuStreamWaitValue32, _v2, 11070, _ptsz) \
  F(cuStreamWriteValue32, _v2, 11070, _ptsz) F(cuEventCreate, , 2000, ) \
  F(cuEventRecord, , 7000, _ptsz) F(cuEventRecordWithFlags, , 11010, _ptsz) \
  F(cuEventSynchronize, , 2000, ) F(cuStreamBeginCapture, _v2, 10010, _ptsz) \
  F(cuStreamEndCapture, , 10000, _ptsz) F(cuGraphInstantiateWithFlags, , 11040, ) \
  F(cuGraphLaunch, , 10000, _ptsz) F(cuGreenCtxCreate, , 12040, ) F(cuGreenCtxDestroy, , 12040, )
// clang-format on

#define AS_INDEX(name, suffix, version, twin) INDEX_##name##suffix,
enum { DRIVER_FUNCTIONS(AS_INDEX) FUNCTION_COUNT };

extern struct routed {
  const char *name, *symbol, *twin_symbol;
  int version;
  void *address, *twin_address;
  long calls;
} routed[FUNCTION_COUNT];

extern bool per_thread;

void routes_open(const char *route);
void routes_print_calls(void);

#define CALL(symbol, ...)                                                                          \
  (routed[INDEX_##symbol].calls++,                                                                 \
   expect_at(0, ((__typeof__(&(symbol)))routed[INDEX_##symbol].address)(__VA_ARGS__), #symbol,     \
             __LINE__))
