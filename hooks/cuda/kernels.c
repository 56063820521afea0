#include "hooks/cuda/kernels.h"

#include <stdlib.h>
#include <string.h>

#include "hooks/common/handler.h"
#include "hooks/cuda/modules.h"
#include "preload/record/gaps.h"
#include "preload/record/handle_cache.h"

// What a look-up told of a handle.
struct kernel {
  const void *owner;
  // A launch takes either kind of handle, and asking about the wrong kind shows in the driver's
  // log.
  bool is_library_kernel;
  char name[]; // for drivers that cannot name a handle, as those before CUDA 12.3; or empty
};

static PER_PROCESS struct shared_map kernels;

static void handle_found(void *handle, const void *owner, const char *name,
                         bool is_library_kernel) {
  name = name ?: "";
  struct kernel *kernel = shared_map_get(&kernels, (uintptr_t)handle);
  if (!handle || (kernel && kernel->owner == owner &&
                  kernel->is_library_kernel == is_library_kernel && !strcmp(kernel->name, name)))
    return;
  // Its module may have ended in a way that we do not see.
  if (kernel) handle_cache_invalidate();
  if ((kernel = malloc(sizeof *kernel + strlen(name) + 1))) {
    *kernel = (struct kernel){owner, is_library_kernel};
    memcpy(kernel->name, name, strlen(name) + 1);
  }
  free(shared_map_swap(&kernels, (uintptr_t)handle, kernel));
}

// It lasts as long as the handle.
static const struct kernel *kernel_of(const void *handle) {
  static const struct kernel unknown = {.name = ""};
  return shared_map_get(&kernels, (uintptr_t)handle) ?: &unknown;
}

// `owner` is the module or library.
static void function_found(struct call *call, CUfunction function, const void *owner,
                           const char *name) {
  lazy_load_record(call, owner);
  handle_found(function, owner, name, false);
}

static void kernel_found(struct call *call, CUkernel kernel, const void *owner, const char *name) {
  lazy_load_record(call, owner);
  handle_found(kernel, owner, name, true);
}

static void function_of_kernel_found(struct call *call, CUfunction function, CUkernel kernel) {
  function_found(call, function, kernel_of(kernel)->owner, kernel_of(kernel)->name);
}

static void function_loaded(struct call *call, CUfunction function) {
  lazy_load_record(call, kernel_of(function)->owner);
}

// The driver leaves the places past a library's last kernel as they were, so those may hold
// anything. Thus no handle with a name is changed here.
static void kernels_listed(CUlibrary library, const CUkernel *listed, unsigned count) {
  for (unsigned i = 0; i < count; i++)
    if (!*kernel_of(listed[i])->name) handle_found(listed[i], library, NULL, true);
}

// Mangled, or NULL. It lasts as long as the handle.
static const char *kernel_name(CUfunction handle, const struct kernel *known) {
  const char *name = NULL;
  bool is_kernel = known->is_library_kernel;
  // The guess can be wrong for a handle that came through the driver's private tables.
  for (int tries = 0; tries < 2; tries++, is_kernel = !is_kernel) {
    CUresult result = is_kernel ? DRIVER(cuKernelGetName, &name, (CUkernel)handle)
                                : DRIVER(cuFuncGetName, &name, handle);
    if (!result && name) return name;
  }
  return *known->name ? known->name : NULL;
}

SLOW_PATH static struct work *find_work(CUfunction handle, struct gpu *gpu) {
  const struct kernel *known = kernel_of(handle);
  const char *name = kernel_name(handle, known);
  if (!name)
    gap_record("cuda_kernel_name", "the driver gave no name for a kernel; its launches are listed "
                                   "as (unnamed kernel)");
  return work_of_program_kernel(&cuda_api, gpu->device, name ?: "(unnamed kernel)",
                                module_program(known->owner));
}

OUT_OF_LINE struct work *kernel_work(struct thread *thread, struct gpu *gpu, CUfunction handle,
                                     const struct launch_shape *shape) {
  void **work = handle_cache_slot(thread, handle, gpu);
  if (!*work) *work = find_work(handle, gpu);
  return shape->grid[0] ? work_with_shape(thread, *work, shape) : *work;
}

ON_SUCCESS(cuModuleGetFunction, function_found(call, *hfunc, hmod, name))
ON_SUCCESS(cuLibraryGetKernel, kernel_found(call, *pKernel, library, name))
ON_SUCCESS(cuKernelGetFunction, function_of_kernel_found(call, *pFunc, kernel))
ON_SUCCESS(cuLibraryEnumerateKernels, kernels_listed(lib, kernels, numKernels))
ON_SUCCESS(cuFuncLoad, function_loaded(call, function))
