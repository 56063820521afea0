// scenarios NAME runs one, and prints what the program can see.
#include <dlfcn.h>
#include <errno.h>
#include <hip/hip_ext.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <thread>
#include <vector>

#include "check.h"

__global__ void short_kernel() {}
__global__ void long_20000us() {}
__global__ void longest_400000us() {}

static void launch(hipStream_t stream = nullptr) {
  void *no_arguments[1];
  OK(hipLaunchKernel((void *)short_kernel, 1, 64, no_arguments, 0, stream));
}

static void show(hipError_t status) {
  hipError_t last = hipGetLastError();
  printf("%d %d\n", status, last);
}

static void errors() {
  void *memory = nullptr;
  hipStream_t stream = nullptr;
  hipGraph_t graph;
  show(hipMalloc(&memory, 1ULL << 50));
  show(hipMalloc(&memory, 0));
  show(hipMalloc(&memory, 64));
  show(hipFree(&stream));
  show(hipMemcpy(nullptr, nullptr, 8, hipMemcpyDefault));
  show(hipMemcpy(memory, &graph, 8, hipMemcpyDefault));
  show(hipMemcpy3D(nullptr));
  show(hipSetDevice(99));
  show(hipStreamCreate(&stream));
  show(hipLaunchKernel((void *)long_20000us, 1, 64, nullptr, 0, stream));
  show(hipStreamSynchronize(nullptr));
  show(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  show(hipMemsetAsync(nullptr, 0, 8, nullptr));
  show(hipStreamEndCapture(stream, &graph));
  show(hipLaunchKernel((void *)short_kernel, 1, 1 << 20, nullptr, 0, stream));
  show(hipStreamDestroy(stream));
}

static void threads() {
  launch();
  std::vector<std::thread> all;
  for (int i = 0; i < 4; i++)
    all.emplace_back([i] {
      OK(hipSetDevice(i % 2));
      for (int j = 0; j < 250; j++) launch(hipStreamPerThread);
      OK(hipStreamSynchronize(hipStreamPerThread));
    });
  for (std::thread &each : all) each.join();
}

static void look_ups() {
  void *memory;
  auto allocate = (hipError_t(*)(void **, size_t))dlsym(RTLD_DEFAULT, "hipMalloc");
  OK(allocate(&memory, 100));
  auto find = (hipError_t(*)(const char *, void *, int, uint64_t, void *))dlsym(RTLD_DEFAULT, "hipGetProcAddress");
  printf("%d %d\n", !!find, !!dlsym(RTLD_DEFAULT, "hipLaunchKernelExC"));
  if (!find) return;
  OK(find("hipMalloc", &allocate, 600, 0, nullptr));
  OK(allocate(&memory, 100));
}

static void pooled() {
  void *memory;
  hipStream_t stream;
  OK(hipStreamCreate(&stream));
  OK(hipMallocAsync(&memory, 4096, stream));
  OK(hipFreeAsync(memory, stream));
  OK(hipStreamSynchronize(stream));
}

static void wasteful() {
  for (int i = 0; i < 200; i++) {
    void *memory;
    OK(hipMalloc(&memory, 1 << 20)); // never freed
    short_kernel<<<1, 64>>>(); // the launch
    OK(hipDeviceSynchronize());
  }
}

static void built_graph() {
  static char bytes[100];
  void *memory, *no_arguments[1];
  hipGraph_t graph, clone;
  hipGraphNode_t copy, kernel;
  hipStream_t stream;
  hipKernelNodeParams parameters = {64, nullptr, (void *)short_kernel, 1, no_arguments, 0};
  OK(hipStreamCreate(&stream));
  OK(hipMalloc(&memory, 100));
  OK(hipGraphCreate(&graph, 0));
  OK(hipGraphAddMemcpyNode1D(&copy, graph, nullptr, 0, memory, bytes, 100, hipMemcpyHostToDevice));
  OK(hipGraphAddKernelNode(&kernel, graph, &copy, 1, &parameters));
  OK(hipGraphClone(&clone, graph));
  for (hipGraph_t each : {graph, clone}) {
    hipGraphExec_t executable;
    OK(hipGraphInstantiate(&executable, each, nullptr, nullptr, 0));
    OK(hipGraphLaunch(executable, stream));
    OK(hipStreamSynchronize(stream));
  }
}

static void keeps_errno() {
  static char bytes[64];
  void *memory;
  launch(); // the runtime's own start changes it
  OK(hipMalloc(&memory, 64));
  OK(hipMemcpy(memory, bytes, 64, hipMemcpyDefault));
  errno = EDOM;
  launch();
  OK(hipMemsetAsync(memory, 0, 64, nullptr));
  OK(hipDeviceSynchronize());
  OK(hipFree(memory));
  printf("%d\n", errno);
}

static void switches_devices() {
  void *memory;
  hipCtx_t first;
  OK(hipMalloc(&memory, 1));
#pragma clang diagnostic ignored "-Wdeprecated-declarations"
  OK(hipCtxGetCurrent(&first));
  OK(hipSetDevice(1));
  OK(hipMalloc(&memory, 20));
  OK(hipCtxSetCurrent(first));
  OK(hipMalloc(&memory, 300));
}

static void launches_in_other_ways() {
  OK(hipExtLaunchKernel((void *)short_kernel, 3, 64, nullptr, 0, nullptr, nullptr, nullptr, 0));
  OK(hipConfigureCall(5, 128));
  OK(hipLaunchByPtr((void *)short_kernel));
}

// Prints the milliseconds that its first launch took.
static void starts_and_fills() {
  char *memory;
  OK(hipMalloc(&memory, 64));
  auto start = std::chrono::steady_clock::now();
  launch();
  std::chrono::duration<double, std::milli> took = std::chrono::steady_clock::now() - start;
  printf("%f\n", took.count());
  OK(hipMemset(memory + 8, 0, 8));
  longest_400000us<<<1, 64>>>();
  OK(hipMemset(memory + 8, 0, 8)); // behind a kernel
}

// During a capture of the strictest kind, timed kernels end and another thread launches more.
static void captures_beside_work() {
  hipStream_t capturing, working;
  hipGraph_t graph;
  size_t nodes;
  OK(hipStreamCreateWithFlags(&capturing, hipStreamNonBlocking));
  OK(hipStreamCreateWithFlags(&working, hipStreamNonBlocking));
  launch(capturing);
  OK(hipStreamBeginCapture(capturing, hipStreamCaptureModeGlobal));
  launch(capturing);
  std::thread([working] {
    for (int i = 0; i < 600; i++) launch(working);
  }).join();
  launch(capturing);
  show(hipStreamEndCapture(capturing, &graph));
  OK(hipGraphGetNodes(graph, nullptr, &nodes));
  printf("%zu nodes\n", nodes);
  OK(hipDeviceSynchronize());
}

static void destroys_busy_streams() {
  for (int i = 0; i < 3; i++) {
    hipStream_t stream;
    OK(hipStreamCreate(&stream));
    long_20000us<<<1, 64, 0, stream>>>();
    OK(hipStreamDestroy(stream));
  }
  OK(hipDeviceSynchronize());
}

// The runtime does not survive a fork, so only a child made before its start uses it.
static void forks() {
  if (!fork()) launch(), exit(hipDeviceSynchronize());
  wait(nullptr);
  for (int i = 0; i < 3; i++) long_20000us<<<1, 64>>>();
  if (!fork()) execlp("true", "true", nullptr), abort();
  wait(nullptr);
  OK(hipDeviceSynchronize());
}

extern "C" __attribute__((weak)) hipError_t hipLaunchKernelExC(const void *, const void *, void **);

static void lacks_a_function() {
  launch();
  printf("%d\n", hipLaunchKernelExC ? hipLaunchKernelExC(nullptr, nullptr, nullptr) : hipErrorNotSupported);
}

static void counts_devices() {
  int count = 0;
  show(hipGetDeviceCount(&count));
  printf("%d\n", count);
}

// It ends in the given way while kernels are still queued.
static void ending(const char *how) {
  for (int i = 0; i < 3; i++) long_20000us<<<1, 64>>>();
  if (!strcmp(how, "kill")) raise(SIGKILL);
  if (!strcmp(how, "_exit")) _exit(3);
  if (!strcmp(how, "reset")) OK(hipDeviceReset());
}

int main(int, char **arguments) {
  const char *name = arguments[1];
  if (!strcmp(name, "errors")) errors();
  if (!strcmp(name, "threads")) threads();
  if (!strcmp(name, "look_ups")) look_ups();
  if (!strcmp(name, "pooled")) pooled();
  if (!strcmp(name, "wasteful")) wasteful();
  if (!strcmp(name, "built_graph")) built_graph();
  if (!strcmp(name, "keeps_errno")) keeps_errno();
  if (!strcmp(name, "switches_devices")) switches_devices();
  if (!strcmp(name, "captures_beside_work")) captures_beside_work();
  if (!strcmp(name, "destroys_busy_streams")) destroys_busy_streams();
  if (!strcmp(name, "forks")) forks();
  if (!strcmp(name, "lacks_a_function")) lacks_a_function();
  if (!strcmp(name, "counts_devices")) counts_devices();
  if (!strcmp(name, "launches_in_other_ways")) launches_in_other_ways();
  if (!strcmp(name, "starts_and_fills")) starts_and_fills();
  if (!strcmp(name, "ending")) ending(arguments[2]);
}
