// The OpenCL descriptor, and the look-up of extension functions.

#include <string.h>

#include "hooks/opencl/kernels.h"
#include "hooks/sycl.h"
#include "opencl_tables.h"
#include "preload/record/gaps.h"

static enum outcome outcome_of(const struct function *function, int status) {
  switch (status) {
  case CL_DEVICE_NOT_FOUND: return OUTCOME_PROBE;
  case CL_INVALID_KERNEL_NAME: return opencl_name_is_probe ? OUTCOME_PROBE : OUTCOME_FAILURE;
  case CL_INVALID_VALUE:
  case CL_INVALID_OPERATION:
  case CL_PROFILING_INFO_NOT_AVAILABLE:
  case CL_KERNEL_ARG_INFO_NOT_AVAILABLE:
    return function->flags & FUNCTION_PROBES ? OUTCOME_PROBE : OUTCOME_FAILURE;
  case CL_MEM_OBJECT_ALLOCATION_FAILURE:
  case CL_OUT_OF_HOST_MEMORY: return OUTCOME_OUT_OF_MEMORY;
  // Elsewhere, drivers give this for a kernel that crashed or has too many work items.
  case CL_OUT_OF_RESOURCES:
    return function->flags & FUNCTION_ALLOCATES ? OUTCOME_OUT_OF_MEMORY : OUTCOME_FAILURE;
  case CL_INVALID_BUFFER_SIZE: return OUTCOME_BAD_SIZE;
  default: return OUTCOME_FAILURE;
  }
}

static const char *error_name(const struct function *function, int status) {
  bool has_no_code = function == &opencl_library.functions[opencl_clSVMAlloc];
  return has_no_code ? "NULL" : opencl_error_name(status);
}

const struct api opencl_api = {
    .name = "opencl",
    .libraries = (struct library *const[]){&opencl_library, NULL},
    .runtime_modules = "libOpenCL*.so* libpocl*.so* _cl.cpython-*.so " SYCL_MODULES,
    .runtime_functions = "cl::* " SYCL_FUNCTIONS,
    .pool_keepers = SYCL_POOL_KEEPERS,
    .outcome = outcome_of,
    .error_name = error_name,
    .on_load = opencl_install_layer,
    .collect = opencl_collect_at_exit,
};

API_REGISTER(opencl_api);

static bool may_allocate_or_submit(const char *symbol) {
  return strstr(symbol, "clEnqueue") || strstr(symbol, "clCreateBuffer") ||
         strstr(symbol, "clCreateImage") || (strstr(symbol, "Alloc") && !strstr(symbol, "Info"));
}

static void *wrap_extension(const char *symbol, void *real) {
  struct function *function = real && symbol ? library_find(&opencl_library, symbol) : NULL;
  if (real && symbol && !function && may_allocate_or_submit(symbol))
    gap_record("opencl_extension",
               "the program looked up %.100s, which gputrace does not know; what it allocates or "
               "submits is not counted",
               symbol);
  return function ? function_substitute(function, real) : real;
}

void *on_clGetExtensionFunctionAddress(struct call *call, const char *symbol) {
  return wrap_extension(symbol, forward_clGetExtensionFunctionAddress(call, symbol));
}

void *on_clGetExtensionFunctionAddressForPlatform(struct call *call, cl_platform_id platform,
                                                  const char *symbol) {
  return wrap_extension(symbol,
                        forward_clGetExtensionFunctionAddressForPlatform(call, platform, symbol));
}
