// Modules, and the names of their kernels.
#include "hooks/hip/kernels.h"

#include <elf.h>
#include <string.h>

#include "preload/record/gaps.h"
#include "preload/record/handle_cache.h"
#include "preload/record/objects.h"
#include "preload/route/linker.h"
#include "preload/shared_map.h"

// From a module, and from each function found in it, to the hash of its code.
static PER_PROCESS struct shared_map programs;

static const char *name_of(const void *handle, bool is_function) {
  const char *(*of_function)(const void *) = library_symbol(&hip_library, "hipKernelNameRef");
  const char *(*of_stub)(const void *, void *) =
      library_symbol(&hip_library, "hipKernelNameRefByPtr");
  const char *name = !is_function && of_stub ? of_stub(handle, NULL) : NULL;
  // hipKernelNameRef checks nothing, so it must not get a stub, which is in the program's code.
  return name || !of_function || linker_module_at(handle) ? name : of_function(handle);
}

struct work *hip_kernel_work(struct thread *thread, struct hip_gpu *gpu, const void *handle,
                             bool is_function, const struct launch_shape *shape) {
  struct work *work = *handle_cache_slot(thread, handle, gpu);
  if (!work) {
    const char *name = name_of(handle, is_function);
    if (!name)
      gap_record("hip_kernel_name",
                 "HIP gave no name for a kernel; its launches are listed as (unnamed kernel)");
    work = work_of_program_kernel(&hip_api, gpu->device, name ?: "(unnamed kernel)",
                                  (uintptr_t)shared_map_get(&programs, (uintptr_t)handle));
    *handle_cache_slot(thread, handle, gpu) = work;
  }
  return work_with_shape(thread, work, shape);
}

// A code object ends with its table of sections. 0 for a bundle, whose end is not as plain.
static uint64_t hash_of(const char *image) {
  Elf64_Ehdr header;
  if (!image || strncmp(image, ELFMAG, SELFMAG) != 0) return 0;
  memcpy(&header, image, sizeof header);
  return header.e_shoff ? hash_bytes(image, header.e_shoff, 0) : 0;
}

static int loaded(struct call *call, void **module, const void *image, int status) {
  if (status) return status;
  uint64_t hash = hash_of(image);
  shared_map_swap(&programs, (uintptr_t)*module, (void *)hash);
  compilation_record(call, hash);
  object_made(call, OBJECT_PROGRAM, *module);
  return status;
}

int on_hipModuleLoad(struct call *call, void **module, const char *path) {
  call_may_block(call, CAUSE_COMPILING);
  return loaded(call, module, NULL, forward_hipModuleLoad(call, module, path));
}

int on_hipModuleLoadData(struct call *call, void **module, const void *image) {
  call_may_block(call, CAUSE_COMPILING);
  return loaded(call, module, image, forward_hipModuleLoadData(call, module, image));
}

int on_hipModuleLoadDataEx(struct call *call, void **module, const void *image, unsigned count,
                           void *keys, void *values) {
  call_may_block(call, CAUSE_COMPILING);
  return loaded(call, module, image,
                forward_hipModuleLoadDataEx(call, module, image, count, keys, values));
}

int on_hipModuleGetFunction(struct call *call, void **function, void *module, const char *name) {
  int status = forward_hipModuleGetFunction(call, function, module, name);
  if (!status)
    shared_map_swap(&programs, (uintptr_t)*function, shared_map_get(&programs, (uintptr_t)module));
  return status;
}

int on_hipModuleUnload(struct call *call, void *module) {
  object_released(OBJECT_PROGRAM, module);
  shared_map_swap(&programs, (uintptr_t)module, NULL);
  handle_cache_invalidate();
  return forward_hipModuleUnload(call, module);
}
