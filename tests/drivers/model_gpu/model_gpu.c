// Stands in for libcuda.so.1 under the latency probe: it runs the probe's own PTX on a model of a
// memory system whose sizes and latencies the tests know.
//
// MODEL_GPU_FREE: the bytes that are free. MODEL_GPU_PTX: a file that gets the PTX.
// MODEL_GPU_UUID_BYTE: each byte of the UUID.
// MODEL_GPU_FAULT: `lazy` kernels skip a load, `frozen` clocks stand still, `interrupted` kernels
// lose the device now and then, `old` devices lack the newer kinds of memory.
#include "tests/drivers/model_gpu/ptx.h"

#include <cuda.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { CLOCK_MHZ = 2000, LINE_BYTES = 128 };
enum { L1_LINES = (128 << 10) / LINE_BYTES, L2_LINES = (4 << 20) / LINE_BYTES };
enum { L1_CYCLES = 40, L2_CYCLES = 300, DEVICE_CYCLES = 800, HOST_CYCLES = 2400 };
enum { CLOCK_READ_CYCLES = 500, INTERRUPTION_CYCLES = 6000000 };

static struct allocation {
  uint64_t start, bytes;
  enum { FREED, DEVICE, PINNED, MANAGED } kind;
  bool prefetched;
} allocations[8];

static uint64_t cycles, l1[L1_LINES], l2[L2_LINES], launches;
static bool has_context, frozen, lazy, interrupted;

static bool fault_is(const char *name) {
  const char *fault = getenv("MODEL_GPU_FAULT");
  return fault && !strcmp(fault, name);
}

static struct allocation *allocation_at(uint64_t address) {
  for (struct allocation *each = allocations; each < allocations + 8; each++)
    if (each->kind != FREED && address - each->start < each->bytes) return each;
  return NULL;
}

// The caches are direct-mapped.
static bool hits(uint64_t *cache, uint64_t lines, uint64_t address) {
  uint64_t line = address / LINE_BYTES, before = cache[line % lines];
  cache[line % lines] = line;
  return before == line;
}

// Managed memory that was not prefetched stays on the host, so that tests can tell the two apart.
uint64_t machine_load(uint64_t address) {
  const struct allocation *allocation = allocation_at(address);
  bool on_device = allocation && (allocation->kind == DEVICE || allocation->prefetched);
  if (hits(l1, L1_LINES, address))
    cycles += L1_CYCLES;
  else if (!on_device)
    cycles += HOST_CYCLES;
  else
    cycles += hits(l2, L2_LINES, address) ? L2_CYCLES : DEVICE_CYCLES;
  if (!lazy) return *(uint64_t *)address;
  lazy = false;
  return address;
}

void machine_store(uint64_t address, uint64_t value) { *(uint64_t *)address = value; }

uint64_t machine_cycles(void) {
  cycles += CLOCK_READ_CYCLES + (interrupted ? INTERRUPTION_CYCLES : 0);
  return frozen ? 0 : cycles;
}

uint64_t machine_ns(void) { return frozen ? 0 : cycles * 1000 / CLOCK_MHZ; }

CUresult cuInit(unsigned flags) { return flags ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS; }

CUresult cuDeviceGetCount(int *count) {
  *count = 1;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
  *device = ordinal;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int size, CUdevice device) {
  snprintf(name, size, "Model <GPU> \033[%dm", device);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid(CUuuid *uuid, CUdevice device) {
  const char *chosen = getenv("MODEL_GPU_UUID_BYTE");
  for (int i = 0; i < 16; i++)
    uuid->bytes[i] = (char)(chosen ? strtol(chosen, NULL, 0) : i * 0x11 + device);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
  switch (attribute) {
  case CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE: *value = L2_LINES * LINE_BYTES; break;
  case CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY:
  case CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY: *value = 1; break;
  case CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS:
  case CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS: *value = !fault_is("old"); break;
  default: *value = 0;
  }
  return device ? CUDA_ERROR_INVALID_DEVICE : CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
  *context = (CUcontext)&has_context;
  return device ? CUDA_ERROR_INVALID_DEVICE : CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context) {
  has_context = context == (CUcontext)&has_context;
  return CUDA_SUCCESS;
}

static CUresult context_status(void) {
  return has_context ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT;
}

CUresult cuMemGetInfo(size_t *free_bytes, size_t *total_bytes) {
  const char *chosen = getenv("MODEL_GPU_FREE");
  *total_bytes = 80ULL << 30;
  *free_bytes = chosen ? strtoull(chosen, NULL, 10) : *total_bytes;
  return context_status();
}

static CUresult allocate(CUdeviceptr *address, size_t bytes, int kind) {
  struct allocation *allocation = allocations;
  while (allocation->kind != FREED) allocation++;
  void *start = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) return CUDA_ERROR_OUT_OF_MEMORY;
  *allocation = (struct allocation){*address = (CUdeviceptr)start, bytes, kind, false};
  return context_status();
}

static CUresult release(CUdeviceptr address, bool pinned) {
  struct allocation *allocation = allocation_at(address);
  if (!allocation || (allocation->kind == PINNED) != pinned) abort();
  allocation->kind = FREED;
  munmap((void *)address, allocation->bytes);
  return context_status();
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes) { return allocate(address, bytes, DEVICE); }

CUresult cuMemAllocManaged(CUdeviceptr *address, size_t bytes, unsigned flags) {
  return flags == CU_MEM_ATTACH_GLOBAL ? allocate(address, bytes, MANAGED)
                                       : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemHostAlloc(void **pointer, size_t bytes, unsigned flags) {
  CUdeviceptr address = 0;
  CUresult status = allocate(&address, bytes, PINNED);
  *pointer = (void *)address;
  return flags & CU_MEMHOSTALLOC_DEVICEMAP ? status : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemHostGetDevicePointer(CUdeviceptr *address, void *pointer, unsigned flags) {
  *address = (CUdeviceptr)pointer;
  return flags ? CUDA_ERROR_INVALID_VALUE : context_status();
}

CUresult cuMemFree(CUdeviceptr address) { return release(address, false); }
CUresult cuMemFreeHost(void *pointer) { return release((CUdeviceptr)pointer, true); }

CUresult prefetch(CUdeviceptr address, size_t bytes, CUdevice device,
                  CUstream stream) __asm__("cuMemPrefetchAsync");
CUresult prefetch(CUdeviceptr address, size_t bytes, CUdevice device, CUstream stream) {
  struct allocation *allocation = allocation_at(address + bytes - 1);
  if (!allocation || allocation->kind != MANAGED || device || stream)
    return CUDA_ERROR_INVALID_VALUE;
  allocation->prefetched = true;
  return context_status();
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void *from, size_t bytes) {
  if (!allocation_at(to) || allocation_at(to) != allocation_at(to + bytes - 1))
    return CUDA_ERROR_INVALID_VALUE;
  memcpy((void *)to, from, bytes);
  return context_status();
}

CUresult cuMemcpyDtoH(void *to, CUdeviceptr from, size_t bytes) {
  memcpy(to, (void *)from, bytes);
  return context_status();
}

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
  const char *path = getenv("MODEL_GPU_PTX");
  FILE *file = path ? fopen(path, "w") : NULL;
  if (file) {
    fputs(image, file);
    fclose(file);
  }
  *module = (CUmodule)image;
  return ptx_parse(image) ? context_status() : CUDA_ERROR_INVALID_PTX;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
  char entry[64];
  snprintf(entry, sizeof entry, ".entry %s(", name);
  *function = (CUfunction)strstr((const char *)module, entry);
  return *function ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void **arguments, void **extra) {
  bool one_thread = grid_x * grid_y * grid_z * block_x * block_y * block_z == 1;
  if (!function || !one_thread || shared_bytes || stream || extra) return CUDA_ERROR_INVALID_VALUE;
  memset(l1, 0, sizeof l1); // as a real GPU does between launches
  frozen = fault_is("frozen");
  lazy = fault_is("lazy");
  // Every fourth launch, and all of a stretch now and then.
  launches++;
  interrupted = fault_is("interrupted") && (launches % 4 == 0 || launches % 150 < 15);
  ptx_run(arguments);
  return context_status();
}

CUresult cuStreamSynchronize(CUstream stream) {
  return stream ? CUDA_ERROR_INVALID_HANDLE : context_status();
}
