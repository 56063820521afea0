// Modules, libraries, links and launches. Any image but an empty one loads, and has every kernel.
#include <ctype.h>
#include <unistd.h>

#include "tests/drivers/cuda/driver.h"

struct CUfunc_st {
  char *name;
  int index;      // in the tally
  bool is_kernel; // a CUkernel
  CUfunction next;
  uint64_t ns;
  bool per_block, faults;
};

struct CUmod_st {
  CUfunction functions;
};

static void compile(void) {
  int microseconds = setting("TEST_CUDA_COMPILE_US", 0);
  if (microseconds) usleep(microseconds);
}

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
  if (!image || !*(const char *)image) return CUDA_ERROR_INVALID_IMAGE;
  compile();
  if (!strncmp(image, ".version", 8)) take_time(1000ULL * SETTING("TEST_CUDA_PTX_US", 0));
  *module = malloc(sizeof **module);
  (*module)->functions = NULL;
  return CUDA_SUCCESS;
}

CUresult cuModuleLoad(CUmodule *module, const char *path) { return cuModuleLoadData(module, path); }

CUresult cuModuleLoadFatBinary(CUmodule *module, const void *image) {
  return cuModuleLoadData(module, image);
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count,
                            CUjit_option *options, void **values) {
  return cuModuleLoadData(module, image);
}

CUresult cuModuleUnload(CUmodule module) {
  for (CUfunction function = module->functions, next; function; function = next) {
    next = function->next;
    free(function->name);
    free(function);
  }
  free(module);
  return CUDA_SUCCESS;
}

static uint64_t microseconds_in(const char *name) {
  for (const char *at = name; (at = strchr(at, '_')); at++) {
    char *end;
    uint64_t number = strtoull(at + 1, &end, 10);
    if (isdigit(at[1]) && !strncmp(end, "us", 2)) return number;
  }
  return SETTING("TEST_CUDA_KERNEL_US", 0);
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
  if (!name || !*name) return CUDA_ERROR_NOT_FOUND;
  *function = malloc(sizeof **function);
  **function = (struct CUfunc_st){
      strdup(name),           tally_kernel(name),           false,
      module->functions,      1000 * microseconds_in(name), strstr(name, "us_per_block"),
      strstr(name, "_faults")};
  module->functions = *function;
  return CUDA_SUCCESS;
}

CUresult cuModuleGetGlobal_v2(CUdeviceptr *address, size_t *bytes, CUmodule module,
                              const char *name) {
  static char variable[1 << 16];
  if (!name || !*name) return CUDA_ERROR_NOT_FOUND;
  if (address) *address = (CUdeviceptr)variable;
  if (bytes) *bytes = sizeof variable;
  return CUDA_SUCCESS;
}

CUresult cuLibraryLoadData(CUlibrary *library, const void *image, CUjit_option *options,
                           void **values, unsigned count, CUlibraryOption *library_options,
                           void **library_values, unsigned library_count) {
  return cuModuleLoadData((CUmodule *)library, image);
}

CUresult cuLibraryUnload(CUlibrary library) { return cuModuleUnload((CUmodule)library); }

CUresult cuLibraryGetKernel(CUkernel *kernel, CUlibrary library, const char *name) {
  CUfunction function;
  CUresult result = cuModuleGetFunction(&function, (CUmodule)library, name);
  if (result) return result;
  function->is_kernel = true;
  *kernel = (CUkernel)function;
  return CUDA_SUCCESS;
}

CUresult cuLibraryEnumerateKernels(CUkernel *kernels, unsigned count, CUlibrary library) {
  return cuLibraryGetKernel(kernels, library, "enumerated");
}

CUresult cuKernelGetFunction(CUfunction *function, CUkernel handle) {
  CUfunction kernel = (CUfunction)handle;
  struct CUmod_st rest = {kernel->next};
  CUresult result = cuModuleGetFunction(function, &rest, kernel->name);
  kernel->next = rest.functions;
  return result;
}

static CUresult name_of(const char **name, CUfunction function, bool is_kernel) {
  tally()->count[QUERIES]++;
  tally()->count[WRONG_HANDLES] += function->is_kernel != is_kernel;
  if (function->is_kernel != is_kernel) return CUDA_ERROR_INVALID_HANDLE;
  *name = function->name;
  return CUDA_SUCCESS;
}

CUresult cuFuncGetName(const char **name, CUfunction function) {
  return name_of(name, function, false);
}

CUresult cuKernelGetName(const char **name, CUkernel kernel) {
  return name_of(name, (CUfunction)kernel, true);
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction function) {
  *value = attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? 1024 : 0;
  return CUDA_SUCCESS;
}

CUresult cuKernelGetAttribute(int *value, CUfunction_attribute attribute, CUkernel kernel,
                              CUdevice device) {
  return cuFuncGetAttribute(value, attribute, (CUfunction)kernel);
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, CUfunction function, int size,
                                                     size_t shared) {
  *blocks = 4;
  return CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
  return CUDA_SUCCESS;
}

CUresult cuFuncSetCacheConfig(CUfunction function, CUfunc_cache config) { return CUDA_SUCCESS; }
CUresult cuFuncSetSharedMemConfig(CUfunction function, CUsharedconfig config) {
  return CUDA_SUCCESS;
}

CUresult cuLinkCreate_v2(unsigned count, CUjit_option *options, void **values, CUlinkState *link) {
  *link = malloc(1);
  return CUDA_SUCCESS;
}

CUresult cuLinkAddData_v2(CUlinkState link, CUjitInputType type, void *data, size_t bytes,
                          const char *name, unsigned count, CUjit_option *options, void **values) {
  compile();
  return data ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuLinkComplete(CUlinkState link, void **image, size_t *bytes) {
  static char linked[] = "linked";
  compile();
  *image = linked;
  *bytes = sizeof linked;
  return CUDA_SUCCESS;
}

CUresult cuLinkDestroy(CUlinkState link) {
  free(link);
  return CUDA_SUCCESS;
}

struct test_cuda_command kernel_command(const CUDA_KERNEL_NODE_PARAMS *launch) {
  CUfunction function = launch->func;
  return (struct test_cuda_command){
      .kernel = tally_kernel_name(function->index),
      .grid = {launch->gridDimX, launch->gridDimY, launch->gridDimZ},
      .block = {launch->blockDimX, launch->blockDimY, launch->blockDimZ},
      .kernel_index = function->index,
      .ns = function->ns * (function->per_block ? launch->gridDimX * launch->gridDimY : 1)};
}

CUresult cuLaunchKernel(CUfunction function, unsigned x, unsigned y, unsigned z, unsigned block_x,
                        unsigned block_y, unsigned block_z, unsigned shared, CUstream stream,
                        void **arguments, void **extra) {
  CUresult result = stream_check(stream);
  if (result) return result;
  if (!function) return CUDA_ERROR_INVALID_HANDLE;
  if (!x || !y) return CUDA_ERROR_INVALID_VALUE;
  CUDA_KERNEL_NODE_PARAMS launch = {function, x,       y,       z,
                                    block_x,  block_y, block_z, .sharedMemBytes = shared};
  if (stream_captures(stream))
    return cuGraphAddKernelNode_v2(&(CUgraphNode){NULL}, stream_resolve(stream)->capture, NULL, 0,
                                   &launch);
  stream_submit(stream, kernel_command(&launch));
  if (SETTING("CUDA_LAUNCH_BLOCKING", 0)) wait_until(stream_ready_at(stream));
  if (function->faults) stream_context(stream)->error = CUDA_ERROR_ILLEGAL_ADDRESS;
  return CUDA_SUCCESS;
}

CUresult cuLaunchGridAsync(CUfunction function, int width, int height, CUstream stream) {
  return cuLaunchKernel(function, width, height, 1, 1, 1, 1, 0, stream, NULL, NULL);
}

CUresult cuLaunchCooperativeKernel(CUfunction function, unsigned x, unsigned y, unsigned z,
                                   unsigned block_x, unsigned block_y, unsigned block_z,
                                   unsigned shared, CUstream stream, void **arguments) {
  return cuLaunchKernel(function, x, y, z, block_x, block_y, block_z, shared, stream, arguments,
                        NULL);
}

CUresult cuLaunchCooperativeKernelMultiDevice(CUDA_LAUNCH_PARAMS *list, unsigned count,
                                              unsigned flags) {
  for (unsigned i = 0; i < count; i++) cuLaunchGridAsync(list[i].function, 1, 1, list[i].hStream);
  return CUDA_SUCCESS;
}

static CUresult launch_as(const CUlaunchConfig *config, CUfunction function, CUstream for_null) {
  if (!config) return CUDA_ERROR_INVALID_VALUE;
  return cuLaunchKernel(function, config->gridDimX, config->gridDimY, config->gridDimZ,
                        config->blockDimX, config->blockDimY, config->blockDimZ, 0,
                        config->hStream ?: for_null, NULL, NULL);
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction function, void **arguments,
                          void **extra) {
  return launch_as(config, function, CU_STREAM_LEGACY);
}

CUresult cuLaunchKernelEx_ptsz(const CUlaunchConfig *config, CUfunction function, void **arguments,
                               void **extra) {
  return launch_as(config, function, CU_STREAM_PER_THREAD);
}

// hashcat wants these to exist.
CUresult cuProfilerStart(void) { return CUDA_SUCCESS; }
CUresult cuProfilerStop(void) { return CUDA_SUCCESS; }
