// Calls what only ROCm 7 has, and what the real runtimes cannot do over the test driver, as the
// headers of 7.1 declare it. It runs on the stand-in for the runtime, and prints its books.
#include <dlfcn.h>

#include "books.h"

static char host[4096], *devices[2];

static void launches() {
  hipStream_t streams[2];
  for (int device : {1, 0}) {
    CALL(hipSetDevice, device);
    CALL(hipStreamCreate, &streams[device]);
  }
  hipLibrary_t library;
  hipKernel_t kernel;
  CALL(hipLibraryLoadData, &library, "code", nullptr, nullptr, 0, nullptr, nullptr, 0);
  CALL(hipLibraryGetKernel, &kernel, library, "loaded");
  hipFunction_t function = (hipFunction_t)kernel;
  void *stub = (void *)"compiled";

  hipLaunchConfig_t config = {{2, 3, 4}, {64, 1, 1}, 0, streams[1], nullptr, 0};
  CALL(hipLaunchKernelExC, &config, stub, nullptr);
  CALL(hipLaunchCooperativeKernel, stub, config.gridDim, config.blockDim, nullptr, 0, streams[1]);
  hipLaunchParams stubs[2];
  hipFunctionLaunchParams functions[2];
  for (int i : {0, 1}) {
    stubs[i] = {stub, config.gridDim, config.blockDim, nullptr, 0, streams[i]};
    functions[i] = {function, 2, 3, 4, 64, 1, 1, 0, streams[i], nullptr};
  }
  CALL(hipLaunchCooperativeKernelMultiDevice, stubs, 2, 0);
  CALL(hipModuleLaunchCooperativeKernelMultiDevice, functions, 2, 0);
  HIP_LAUNCH_CONFIG driver_config = {2, 3, 4, 64, 1, 1, 0, streams[1], nullptr, 0};
  CALL(hipDrvLaunchKernelEx, &driver_config, function, nullptr, nullptr);
  CALL(hipModuleLaunchCooperativeKernel, function, 2, 3, 4, 64, 1, 1, 0, streams[1], nullptr);
  note("kernel compiled", 4), note("kernel loaded", 4);
  CALL(hipLibraryUnload, library);
}

static void mipmaps() {
  hipChannelFormatDesc bytes = {8, 8, 8, 8, hipChannelFormatKindUnsigned};
  hipMipmappedArray_t plain, layered;
  CALL(hipMallocMipmappedArray, &plain, &bytes, make_hipExtent(8, 4, 0), 4, 0);
  sized("device", 4 * (32 + 8 + 2 + 1));
  HIP_ARRAY3D_DESCRIPTOR shape = {4, 4, 3, HIP_AD_FORMAT_SIGNED_INT16, 1, hipArrayLayered};
  CALL(hipMipmappedArrayCreate, &layered, &shape, 2);
  sized("device", 2 * 3 * (16 + 4));
  CALL(hipFreeMipmappedArray, plain);
  CALL(hipMipmappedArrayDestroy, layered);
  note("frees", 2);
}

static void copies() {
  void *to[] = {devices[0], host, devices[1]}, *from[] = {host, devices[0], devices[0]};
  size_t bytes[] = {10, 200, 3000};
  CALL(hipMemcpyBatchAsync, to, from, bytes, 3, nullptr, nullptr, 0, nullptr, nullptr);
  sized("host_to_device", 10), sized("device_to_host", 200), sized("peer", 3000);

  hipChannelFormatDesc floats = {32, 0, 0, 0, hipChannelFormatKindFloat};
  hipArray_t array;
  CALL(hipMallocArray, &array, &floats, 16, 16, 0);
  sized("device", 1024);
  hipMemcpy3DBatchOp boxes[2] = {};
  for (hipMemcpy3DBatchOp &box : boxes) {
    box.src.type = box.dst.type = hipMemcpyOperandTypePointer;
    box.src.op.ptr.ptr = host, box.dst.op.ptr.ptr = devices[0];
    box.extent = make_hipExtent(2, 3, 1);
  }
  boxes[1].dst.type = hipMemcpyOperandTypeArray, boxes[1].dst.op.array.array = array;
  CALL(hipMemcpy3DBatchAsync, 2, boxes, nullptr, 0, nullptr);
  sized("host_to_device", 6), sized("host_to_device", 24);

  hipMemcpy3DPeerParms across = {};
  across.srcPtr.ptr = devices[0], across.dstPtr.ptr = devices[1], across.dstDevice = 1;
  across.extent = make_hipExtent(5, 7, 2);
  CALL(hipMemcpy3DPeer, &across);
  across.srcPtr.ptr = nullptr, across.srcArray = array;
  CALL(hipMemcpy3DPeerAsync, &across, nullptr);
  sized("peer", 70), sized("peer", 280);
}

static void fills() {
  CALL(hipMemsetD2D8, devices[0], 64, 0, 3, 1);
  CALL(hipMemsetD2D8Async, devices[0], 64, 0, 3, 2, nullptr);
  CALL(hipMemsetD2D16, devices[0], 64, 0, 3, 5);
  CALL(hipMemsetD2D16Async, devices[0], 64, 0, 3, 7, nullptr);
  CALL(hipMemsetD2D32, devices[0], 64, 0, 3, 11);
  CALL(hipMemsetD2D32Async, devices[0], 64, 0, 3, 13, nullptr);
  for (size_t rows : {1, 2, 2 * 5, 2 * 7, 4 * 11, 4 * 13}) sized("fill", 3 * rows);
  CALL(hipMemPrefetchAsync_v2, devices[0], 99, hipMemLocation{hipMemLocationTypeHost, 0}, 0,
       nullptr);
  sized("migrate", 99);
}

int main(int count, char **arguments) {
  if (count > 1 && !dlsym(RTLD_DEFAULT, arguments[1])) return 1;
  // From ROCm 7 on, an error waits for hipGetLastError through any calls that succeed.
  hipError_t failure = hipSetDevice(99);
  books["call hipSetDevice"]++;
  for (int device : {1, 0}) {
    CALL(hipSetDevice, device);
    CALL(hipMalloc, (void **)&devices[device], sizeof host);
    sized("device", sizeof host);
  }
  launches();
  mipmaps();
  copies();
  fills();
  books["call hipGetLastError"]++;
  print_books();
  return !failure || hipGetLastError() != failure;
}
