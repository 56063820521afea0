// Programs whose figures are known in advance.
#include <unistd.h>

#include "tests/apis/cuda/check.h"
#include "tests/scenario.h"

static void listing(void) {
  int count;
  char name[64];
  size_t bytes;
  void *address;
  OK(cuGetProcAddress("cuMemAlloc", &address, 12000, 0, NULL));
  OK(cuInit(0));
  OK(cuDeviceGetCount(&count));
  OK(cuDeviceGetName(name, sizeof name, 1));
  OK(cuDeviceTotalMem(&bytes, 1));
}

// Handles of both devices take each other's addresses.
static void two_devices(void) {
  CUcontext contexts[] = {use_device(0), use_device(1)};
  CUfunction kernel = load_kernel("_Z5scaleIfEvPT_i");
  for (int device = 0; device < 2; device++) {
    CUstream stream;
    CUdeviceptr address;
    OK(cuCtxSetCurrent(contexts[device]));
    OK(cuStreamCreate(&stream, 0));
    OK(cuMemAlloc(&address, 1000 << device));
    OK(cuCtxSetCurrent(contexts[!device]));
    launch(kernel, stream);
    OK(cuMemAllocAsync(&address, 10 << device, stream));
    CUcontext current;
    OK(cuCtxGetCurrent(&current));
    EXPECT(1, current == contexts[!device]);
    OK(cuStreamDestroy(stream));
  }
}

static void launches_on(CUstream stream) {
  CUfunction kernel = load_kernel("bump");
  CUgraph graph;
  OK(cuStreamBeginCapture(CU_STREAM_PER_THREAD, CU_STREAM_CAPTURE_MODE_GLOBAL));
  OK(cuStreamEndCapture(CU_STREAM_PER_THREAD, &graph));
  for (int i = 0; i < 1000; i++) launch(kernel, stream);
}

static void default_stream(void) {
  use_device(0);
  launches_on(NULL);
}

static void own_stream(void) {
  use_device(0);
  CUstream stream;
  OK(cuStreamCreate(&stream, 0));
  launches_on(stream);
}

static void graph_memory(void) {
  use_device(0);
  CUdeviceptr address;
  CUgraph graph;
  OK(cuStreamBeginCapture(CU_STREAM_PER_THREAD, CU_STREAM_CAPTURE_MODE_GLOBAL));
  OK(cuMemAllocAsync(&address, 64, CU_STREAM_PER_THREAD));
  OK(cuMemFreeAsync(address, CU_STREAM_PER_THREAD));
  OK(cuStreamEndCapture(CU_STREAM_PER_THREAD, &graph));
}

enum { BIG = 16 << 20, ROUNDS = 40 };

static void copies(void) {
  use_device(0);
  static char pageable[BIG], registered[BIG];
  CUdeviceptr device;
  char *pinned;
  OK(cuMemAlloc(&device, BIG));
  OK(cuMemAllocHost((void **)&pinned, BIG + 64));
  OK(cuMemHostRegister(registered, BIG, 0));
  for (int i = 0; i < ROUNDS; i++) {
    pinned[64] = registered[0] = (char)(i + 1);
    registered[1] = 1;
    OK(cuMemcpyHtoDAsync(device, pinned + 64, BIG, NULL));
    OK(cuMemcpy(device, (CUdeviceptr)registered, BIG));
  }
  for (int i = 0; i < ROUNDS; i++) OK(cuMemcpyHtoDAsync(device, pageable, BIG, NULL)); // staged
}

static void array_sizes(void) {
  use_device(0);
  static const CUDA_ARRAY3D_DESCRIPTOR shapes[] = {
      {10, 0, 0, CU_AD_FORMAT_UNORM_INT16X4, 4, 0},
      {10, 10, 0, CU_AD_FORMAT_BC1_UNORM, 4, 0},
      {64, 32, 0, CU_AD_FORMAT_NV12, 3, 0},
      {8, 8, 6, CU_AD_FORMAT_FLOAT, 1, CUDA_ARRAY3D_CUBEMAP},
      {999, 999, 0, CU_AD_FORMAT_FLOAT, 1, CUDA_ARRAY3D_SPARSE},
  };
  CUarray array;
  CUmipmappedArray levels;
  OK(cuArray3DCreate(&array, &shapes[0]));
  OK(cuArray3DCreate(&array, &shapes[1]));
  OK(cuArray3DCreate(&array, &shapes[2]));
  OK(cuMipmappedArrayCreate(&levels, &shapes[3], 99));
  OK(cuArray3DCreate(&array, &shapes[4]));
}

static void names(void) {
  use_device(0);
  for (int i = 0; i < 3; i++) {
    CUmodule module;
    CUfunction kernel;
    OK(cuModuleLoadData(&module, "image"));
    OK(cuModuleGetFunction(&kernel, module, i ? "later" : "first"));
    launch(kernel, NULL);
    OK(cuModuleUnload(module));
  }
}

static void library_kernels(void) {
  use_device(0);
  CUlibrary library;
  CUkernel kernel;
  CUfunction function;
  OK(cuLibraryLoadData(&library, "image", NULL, NULL, 0, NULL, NULL, 0));
  OK(cuLibraryGetKernel(&kernel, library, "named"));
  OK(cuKernelGetFunction(&function, kernel));
  launch((CUfunction)kernel, NULL);
  launch(function, NULL);
  int version;
  OK(cuDriverGetVersion(&version));
  if (version < 12040) return;
  OK(cuLibraryEnumerateKernels(&kernel, 1, library));
  launch((CUfunction)kernel, NULL);
}

static void private_version(void) {
  use_device(0);
  CUresult (*function)(void);
  OK(cuGetProcAddress("cuMemAlloc", (void **)&function, 99000, 0, NULL));
  OK(function());
}

// The copy reads the last row, which lies past the bytes that were asked for.
static void pitched(void) {
  CUdeviceptr rows, other;
  size_t pitch;
  use_device(0);
  OK(cuMemAllocPitch(&rows, &pitch, 100, 8, 4));
  use_device(1);
  OK(cuMemAlloc(&other, 100));
  for (int i = 0; i < 100; i++) OK(cuMemcpy(other, rows + 7 * pitch, 100));
}

static void newer_functions(void) {
  use_device(0);
  void *address;
  OK(cuGetProcAddress(getenv("TEST_CUDA_PRIVATE"), &address, 99000, 0, NULL));
  launch(load_kernel("bump"), NULL);
}

// As under a static runtime, both lines reach the driver from one address at one stack depth.
static void two_lines(void) {
  use_device(0);
  static void (*volatile through)(CUfunction, CUstream) = launch;
  CUfunction first = load_kernel("first"), second = load_kernel("second");
  for (int i = 0; i < 20000; i++) through(first, NULL);
  for (int i = 0; i < 2; i++) {
    through(second, NULL); // second line
    usleep(300000);
  }
}

static void lingers(void) {
  use_device(1);
  launch(load_kernel("bump"), NULL);
  getchar();
}

SCENARIOS_MAIN(SCENARIO(listing), SCENARIO(two_devices), SCENARIO(default_stream),
               SCENARIO(own_stream), SCENARIO(graph_memory), SCENARIO(copies),
               SCENARIO(array_sizes), SCENARIO(names), SCENARIO(library_kernels),
               SCENARIO(private_version), SCENARIO(pitched), SCENARIO(newer_functions),
               SCENARIO(two_lines), SCENARIO(lingers))
