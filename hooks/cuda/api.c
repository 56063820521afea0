// The descriptor of CUDA: its libraries, what its errors mean, and whose frames are not the user's.
#include <string.h>

#include "cudart11_functions.h"
#include "cudart12_functions.h"
#include "cudart13_functions.h"
#include "hooks/cuda/lookups.h"
#include "hooks/cuda/streams.h"

// The runtime's codes for these are the driver's.
static enum outcome outcome_of(const struct function *function, int status) {
  switch (status) {
  case CUDA_ERROR_NOT_READY: return OUTCOME_ANSWER;
  case CUDA_ERROR_OUT_OF_MEMORY: return OUTCOME_OUT_OF_MEMORY;
  case CUDA_ERROR_DEINITIALIZED: // destructors that run after the driver's own
  case CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED: return OUTCOME_PROBE;
  // NCCL asks for a fabric handle first, and takes a plain one if that is refused.
  case CUDA_ERROR_NOT_PERMITTED:
  case CUDA_ERROR_NOT_SUPPORTED:
    if (!strcmp(function->name, "cuMemCreate")) return OUTCOME_PROBE;
    __attribute__((fallthrough));
  default: return function->flags & FUNCTION_PROBES ? OUTCOME_PROBE : OUTCOME_FAILURE;
  }
}

static const char *error_name_of(const struct function *function, int status) {
  const char *name = NULL;
  if (function->library == &cuda_driver_library) {
    DRIVER(cuGetErrorName, status, &name);
    return name;
  }
  __typeof__(&cudaGetErrorName) get_name = library_symbol(function->library, "cudaGetErrorName");
  return get_name ? get_name(status) : NULL;
}

static struct library *const libraries[] = {
    &cuda_driver_library, &cudart11_library, &cudart12_library,
    &cudart13_library,    &cupti_library,    NULL,
};

const struct api cuda_api = {
    .name = "cuda",
    .libraries = libraries,
    .runtime_modules = "libcuda.so* libcudart.* libcudart-* libcupti.so*",
    // The static runtime, which unlike a program's own cudaSomething has no source file; the
    // header's templates; and what compilers write for <<<>>>.
    .runtime_functions = "cuda[A-Z]*@ __cuda* libcudart_static_* cudart::* *@cuda_runtime.h "
                         "*__device_stub_*",
    .pool_keepers = "libc10_cuda.so* c10::cuda::CUDACachingAllocator::* "
                    "at::cuda::*CachingHostAllocator* at::CachingHostAllocator* "
                    "*cupy*cuda*memory* pinned_memory.cpython-* "
                    "xla_cuda_plugin.so* *BFCAllocator::* libtensorflow_framework.so* "
                    "libonnxruntime_providers_cuda.so* rmm::mr::* cub::*CachingDeviceAllocator::* "
                    "ggml_cuda_pool_* libcublas.so* libcublasLt.so* libcudnn*.so* libnccl.so*",
    .unix_clock = true,
    .outcome = outcome_of,
    .error_name = error_name_of,
    .would_count = lookup_would_count,
    .missed = lookup_missed,
    .collect = streams_collect,
};

API_REGISTER(cuda_api);
