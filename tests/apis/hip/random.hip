// random SEED STEPS CODE_OBJECT makes random calls on two devices, and prints its books as JSON.
#include <hip/hip_ext.h>

#include <random>
#include <vector>

#include "books.h"

template <int N> __global__ void scale_1000us(float *) {}
__global__ void sum_2000us() {}
__device__ char table[4096];

enum { ROOM = 1 << 16 };
static std::mt19937 generator;

static size_t below(size_t limit) { return generator() % limit; }

struct Gpu {
  char *first, *second;
  hipStream_t streams[2];
  hipEvent_t event;
  hipFunction_t loaded;
};
static Gpu gpus[2];
static char *pinned, pageable[ROOM];
static void *no_arguments[1];
static std::vector<std::pair<void *, bool>> held; // with whether it is the host's

static void allocate(size_t bytes) {
  void *memory;
  size_t kind = below(4);
  if (kind == 0) CALL(hipMalloc, &memory, bytes);
  if (kind == 1) CALL(hipExtMallocWithFlags, &memory, bytes, hipDeviceMallocDefault);
  if (kind == 2) CALL(hipHostMalloc, &memory, bytes, 0);
  if (kind == 3) CALL(hipMallocManaged, &memory, bytes, hipMemAttachGlobal);
  sized(kind < 2 ? "device" : kind == 2 ? "host" : "shared", bytes);
  held.push_back({memory, kind == 2});
}

static void release() {
  if (held.empty()) return;
  std::swap(held[below(held.size())], held.back());
  if (held.back().second) CALL(hipHostFree, held.back().first);
  else CALL(hipFree, held.back().first);
  held.pop_back();
  note("frees");
}

// One of the commands that a capture can hold.
static void enqueue(Gpu &gpu, hipStream_t stream, size_t bytes) {
  switch (below(5)) {
  case 0:
    scale_1000us<3><<<1 + below(3), 64, 0, stream>>>(nullptr);
    books["call hipLaunchKernel"]++;
    return note("kernel void scale_1000us<3>(float*)");
  case 1:
    CALL(hipLaunchKernel, (void *)sum_2000us, 2, 128, no_arguments, 0, stream);
    return note("kernel sum_2000us()");
  case 2:
    CALL(hipMemcpyAsync, gpu.first, pinned, bytes, hipMemcpyHostToDevice, stream);
    return sized("host_to_device", bytes);
  case 3:
    CALL(hipMemcpyAsync, pinned, gpu.first, bytes, hipMemcpyDeviceToHost, stream);
    return sized("device_to_host", bytes);
  default:
    CALL(hipMemsetAsync, gpu.first, 0, bytes, stream);
    return sized("fill", bytes);
  }
}

static void replay(Gpu &gpu, hipStream_t stream) {
  Books captured;
  hipGraph_t graph;
  hipGraphExec_t executable;
  open_books = &captured;
  CALL(hipStreamBeginCapture, stream, hipStreamCaptureModeGlobal);
  for (size_t left = 1 + below(4); left--;) enqueue(gpu, stream, 1 + below(ROOM));
  CALL(hipStreamEndCapture, stream, &graph);
  open_books = &books;
  CALL(hipGraphInstantiate, &executable, graph, nullptr, nullptr, 0);
  for (size_t left = 1 + below(2); left--;) {
    CALL(hipGraphLaunch, executable, stream);
    CALL(hipStreamSynchronize, stream);
    for (auto &entry : captured) note(entry.first, entry.second);
  }
  CALL(hipGraphExecDestroy, executable);
  CALL(hipGraphDestroy, graph);
}

static void step(bool with_graphs) {
  size_t device = below(2), bytes = 1 + below(ROOM / 4);
  Gpu &gpu = gpus[device];
  hipStream_t own = gpu.streams[below(2)], stream = below(3) ? own : nullptr;
  CALL(hipSetDevice, device);
  switch (below(20)) {
  case 0:
  case 1: return allocate(bytes);
  case 2: return release();
  case 3:
    CALL(hipMemcpy, gpu.first + 8, pageable, bytes, hipMemcpyDefault);
    return sized("host_to_device", bytes);
  case 4:
    CALL(hipMemcpyDtoH, pageable, gpu.second, bytes);
    return sized("device_to_host", bytes);
  case 5:
    CALL(hipMemcpyDtoDAsync, gpu.second, gpu.first, bytes, stream);
    return sized("device_to_device", bytes);
  case 6:
    CALL(hipMemcpyPeer, gpus[!device].second, !device, gpu.first, device, bytes);
    return sized("peer", bytes);
  case 7:
    CALL(hipMemcpy2D, gpu.first, 512, pinned, 512, 256, 1 + bytes % 64, hipMemcpyHostToDevice);
    return sized("host_to_device", 256 * (1 + bytes % 64));
  case 8:
    CALL(hipMemcpyToSymbol, table, pageable, 1 + bytes % 4096, 0, hipMemcpyHostToDevice);
    return sized("host_to_device", 1 + bytes % 4096);
  case 9:
    CALL(hipMemsetD32, gpu.second, 7, bytes);
    return sized("fill", 4 * bytes);
  case 10:
    CALL(hipModuleLaunchKernel, gpu.loaded, 4, 1, 1, 64, 1, 1, 0, stream, nullptr, nullptr);
    return note("kernel loaded_1500us");
  case 11:
    CALL(hipExtModuleLaunchKernel, gpu.loaded, 256, 1, 1, 64, 1, 1, 0, stream, nullptr, nullptr);
    return note("kernel loaded_1500us");
  case 12:
    CALL(hipEventRecord, gpu.event, own);
    CALL(hipStreamWaitEvent, gpu.streams[0], gpu.event, 0);
    return;
  case 13: CALL(hipStreamSynchronize, stream); return;
  case 14:
    if (with_graphs) replay(gpu, own);
    return;
  default: return enqueue(gpu, stream, bytes);
  }
}

int main(int, char **arguments) {
  int seed = atoi(arguments[1]);
  generator.seed(seed);
  CALL(hipHostMalloc, &pinned, ROOM, 0);
  sized("host", ROOM);
  for (Gpu &gpu : gpus) {
    hipModule_t module;
    CALL(hipSetDevice, &gpu - gpus);
    for (char **memory : {&gpu.first, &gpu.second}) {
      CALL(hipMalloc, memory, ROOM); // the devices' buffers
      sized("device", ROOM);
    }
    for (hipStream_t &stream : gpu.streams) CALL(hipStreamCreate, &stream);
    CALL(hipEventCreate, &gpu.event);
    CALL(hipModuleLoad, &module, arguments[3]);
    CALL(hipModuleGetFunction, &gpu.loaded, module, "loaded_1500us");
  }
  for (int left = atoi(arguments[2]); left--;) step(seed % 2); // even seeds make no graphs
  for (int device : {0, 1}) {
    CALL(hipSetDevice, device);
    CALL(hipDeviceSynchronize);
  }
  print_books();
}
