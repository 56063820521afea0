#include "hooks/hip/kernels.h"

#include "preload/record/gaps.h"
#include "preload/shared_map.h"

// From a module, and from each function found in it, to the hash of its code.
static PER_PROCESS struct shared_map programs;

static const char *name_of(const void *handle, bool is_function) {
  static const char *(*_Atomic of_function)(const void *),
      *(*_Atomic of_stub)(const void *, void *);
  if (!of_function) of_function = library_symbol(&hip_library, "hipKernelNameRef");
  if (!of_stub) of_stub = library_symbol(&hip_library, "hipKernelNameRefByPtr");
  const char *name = !is_function && of_stub ? of_stub(handle, NULL) : NULL;
  // hipKernelNameRef checks nothing, so it must not get a stub, which is in the program's code.
  bool may_ask = of_function && (is_function || !linker_module_at(handle));
  return name || !may_ask ? name : of_function(handle);
}

struct work *hip_kernel_work(struct thread *thread, struct hip_gpu *gpu, const void *handle,
                             bool is_function, const struct launch_shape *shape) {
  struct work *work = *hip_kernel_slot(thread, gpu, handle);
  if (!work) {
    const char *name = name_of(handle, is_function);
    if (!name)
      gap_record("hip_kernel_name",
                 "HIP gave no name for a kernel; its launches are listed as (unnamed kernel)");
    work = work_of_program_kernel(&hip_api, gpu->device, name ?: "(unnamed kernel)",
                                  (uintptr_t)shared_map_get(&programs, (uintptr_t)handle));
    *hip_kernel_slot(thread, gpu, handle) = work;
  }
  return work_with_shape(thread, work, shape);
}

void hip_module_set_program(const void *module, uint64_t program) {
  shared_map_swap(&programs, (uintptr_t)module, (void *)program);
}

int on_hipModuleGetFunction(struct call *call, void **function, void *module, const char *name) {
  int status = forward_hipModuleGetFunction(call, function, module, name);
  if (!status)
    shared_map_swap(&programs, (uintptr_t)*function, shared_map_get(&programs, (uintptr_t)module));
  return status;
}
