#include "devices/cuda/driver.h"
#include "tools/latency/chasers/chasers.h"

#include <stdlib.h>
#include <string.h>

// clang-format off
#define LOAD "  ld.global.ca.u64 %at, [%at];\n"
#define FOUR_TIMES(text) text text text text

// Makes the loads that are left, `count` at a time, until fewer than that remain.
#define LOOP(label, count, loads) \
  "  bra " label "_TEST;\n" \
  label ":\n" \
  loads \
  "  sub.u64 %left, %left, " count ";\n" \
  label "_TEST:\n" \
  "  setp.ge.u64 %more, %left, " count ";\n" \
  "  @%more bra " label ";\n"

// Links are whole addresses here, and the timed loop is unrolled, so that nothing lies between two
// loads: a turn of the loop can take as long as a hit in L1. Each store of %at waits for the last
// load, which keeps that on its side of the clock readings.
static const char kernel_source[] =
    ".version 6.0\n"
    ".target sm_50\n"
    ".address_size 64\n"
    ".visible .entry chase(.param .u64 start, .param .u64 warm_loads,\n"
    "                      .param .u64 timed_loads, .param .u64 answer)\n"
    "{\n"
    "  .reg .pred %more;\n"
    "  .reg .u64 %at, %left, %answer, %ns_before, %ns, %cycles_before, %cycles;\n"
    "  ld.param.u64 %at, [start];\n"
    "  ld.param.u64 %answer, [answer];\n"
    "  ld.param.u64 %left, [warm_loads];\n"
    LOOP("WARM", "1", LOAD)
    "  ld.param.u64 %left, [timed_loads];\n"
    "  st.volatile.global.u64 [%answer], %at;\n"
    "  mov.u64 %ns_before, %globaltimer;\n"
    "  mov.u64 %cycles_before, %clock64;\n"
    LOOP("TIMED", "16", FOUR_TIMES(FOUR_TIMES(LOAD)))
    LOOP("REST", "1", LOAD)
    "  st.volatile.global.u64 [%answer], %at;\n"
    "  mov.u64 %cycles, %clock64;\n"
    "  mov.u64 %ns, %globaltimer;\n"
    "  sub.u64 %cycles, %cycles, %cycles_before;\n"
    "  sub.u64 %ns, %ns, %ns_before;\n"
    "  st.global.u64 [%answer+8], %cycles;\n"
    "  st.global.u64 [%answer+16], %ns;\n"
    "  ret;\n"
    "}\n";
// clang-format on

struct answer {
  uint64_t end, cycles, ns;
};

enum { LINE_BYTES = 128, PAGE_BYTES = 65536 };

static CUdevice device;
static CUfunction kernel;
static CUdeviceptr answer_address;
static enum chase_memory allocated_memory;
static char *host_view; // NULL for device memory

static bool allocate(struct chaser *chaser, enum chase_memory memory, uint64_t bytes) {
  CUdeviceptr address = 0;
  void *host = NULL;
  if (memory == CHASE_DEVICE) {
    if (!CUDA_CALL(cuMemAlloc, &address, bytes)) return false;
  } else if (memory == CHASE_PINNED) {
    if (!CUDA_CALL(cuMemHostAlloc, &host, bytes, CU_MEMHOSTALLOC_DEVICEMAP) ||
        !CUDA_CALL(cuMemHostGetDevicePointer, &address, host, 0))
      return false;
  } else if (memory == CHASE_SYSTEM) {
    if (posix_memalign(&host, PAGE_BYTES, bytes)) return device_fail("out of memory");
    address = (CUdeviceptr)host;
  } else {
    if (!CUDA_CALL(cuMemAllocManaged, &address, bytes, CU_MEM_ATTACH_GLOBAL)) return false;
    host = (void *)address;
  }
  allocated_memory = memory;
  host_view = host;
  chaser->base = address;
  return true;
}

static void release(struct chaser *chaser) {
  if (allocated_memory == CHASE_SYSTEM)
    free(host_view);
  else if (allocated_memory == CHASE_PINNED)
    CUDA_CALL(cuMemFreeHost, host_view);
  else
    CUDA_CALL(cuMemFree, chaser->base);
}

static bool write_links(struct chaser *chaser, uint64_t offset, const void *data, size_t bytes) {
  if (!host_view) return CUDA_CALL(cuMemcpyHtoD, chaser->base + offset, data, bytes);
  memcpy(host_view + offset, data, bytes);
  return true;
}

// The first version of the call, which every driver has. CUDA 13's header names only the second.
static bool prefetch(struct chaser *chaser, uint64_t bytes) {
  static const char name[] = "cuMemPrefetchAsync";
  CUresult (*call)(CUdeviceptr, size_t, CUdevice, CUstream) = cuda_lookup(name);
  return cuda_succeeded(name,
                        call ? call(chaser->base, bytes, device, NULL) : CUDA_ERROR_NOT_FOUND);
}

static bool launch(struct chaser *chaser, struct chase chase, struct chase_result *result) {
  (void)chaser;
  void *arguments[] = {&chase.start, &chase.warm_loads, &chase.timed_loads, &answer_address};
  struct answer answer = {0};
  if (!CUDA_CALL(cuLaunchKernel, kernel, 1, 1, 1, 1, 1, 1, 0, NULL, arguments, NULL) ||
      !CUDA_CALL(cuStreamSynchronize, NULL) ||
      !CUDA_CALL(cuMemcpyDtoH, &answer, answer_address, sizeof answer))
    return false;
  *result = (struct chase_result){answer.end, (double)answer.ns, (double)answer.cycles};
  return true;
}

// The module and the answer go with the context.
static void close_chaser(struct chaser *chaser) {
  (void)chaser;
  CUDA_CALL(cuDevicePrimaryCtxRelease, device);
}

static bool has(CUdevice_attribute attribute) {
  int value = 0;
  return CUDA_CALL(cuDeviceGetAttribute, &value, attribute, device) && value;
}

static unsigned reachable_memories(void) {
  unsigned memories = 1U << CHASE_DEVICE;
  if (has(CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY)) memories |= 1U << CHASE_PINNED;
  if (has(CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY)) memories |= 1U << CHASE_MANAGED;
  if (has(CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS))
    memories |= 1U << CHASE_MANAGED_PREFETCHED;
  if (has(CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS)) memories |= 1U << CHASE_SYSTEM;
  return memories;
}

struct chaser *cuda_open_chaser(const struct found_device *found) {
  device = (CUdevice)(intptr_t)found->handle;
  CUcontext context = NULL;
  CUmodule module = NULL;
  size_t free_bytes = 0, total_bytes = 0;
  if (!CUDA_CALL(cuDevicePrimaryCtxRetain, &context, device) ||
      !CUDA_CALL(cuCtxSetCurrent, context) ||
      !CUDA_CALL(cuModuleLoadData, &module, kernel_source) ||
      !CUDA_CALL(cuModuleGetFunction, &kernel, module, "chase") ||
      !CUDA_CALL(cuMemAlloc, &answer_address, sizeof(struct answer)) ||
      !CUDA_CALL(cuMemGetInfo, &free_bytes, &total_bytes))
    return NULL;

  static struct chaser chaser;
  chaser = (struct chaser){
      .memories = reachable_memories(),
      .free_bytes = free_bytes,
      .largest_allocation = UINT64_MAX,
      .shares_host_memory = has(CU_DEVICE_ATTRIBUTE_INTEGRATED),
      .line_bytes = LINE_BYTES,
      .allocate = allocate,
      .write = write_links,
      .prefetch = prefetch,
      .launch = launch,
      .release = release,
      .close = close_chaser,
  };
  return &chaser;
}
