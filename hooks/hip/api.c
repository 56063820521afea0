// The descriptor of HIP, and the look-ups that hand out its functions.
#include <fnmatch.h>
#include <string.h>

#include "hiprtc_functions.h"
#include "hooks/hip/streams.h"
#include "preload/record/gaps.h"
#include "preload/route/linker.h"
#include "roctx_functions.h"

static enum outcome outcome_of(const struct function *function, int status) {
  if (function->library == &hiprtc_library)
    return status == HIPRTC_OUT_OF_MEMORY ? OUTCOME_OUT_OF_MEMORY : OUTCOME_FAILURE;
  if (status == HIP_NOT_READY || function->flags & HIP_TELLS_LAST_ERROR) return OUTCOME_ANSWER;
  if (status == HIP_OUT_OF_MEMORY) return OUTCOME_OUT_OF_MEMORY;
  bool is_harmless = status == HIP_DEINITIALIZED || status == HIP_PEER_ACCESS_ALREADY_ENABLED;
  return is_harmless || function->flags & FUNCTION_PROBES ? OUTCOME_PROBE : OUTCOME_FAILURE;
}

static const char *error_name_of(const struct function *function, int status) {
  const char *symbol =
      function->library == &hiprtc_library ? "hiprtcGetErrorString" : "hipGetErrorName";
  const char *(*get_name)(int) = library_symbol(function->library, symbol);
  return get_name ? get_name(status) : NULL;
}

// For a function that is newer than functions.txt.
static bool would_count(const char *symbol) {
  static const char *const counted[] = {"hip*Malloc*",       "hipMem*Alloc",  "hip*Memcpy*Async*",
                                        "hip*Memset*Async*", "hip*Prefetch*", "hip*Launch*"};
  for (size_t i = 0; i < sizeof counted / sizeof *counted; i++)
    if (!fnmatch(counted[i], symbol, 0)) return true;
  return false;
}

static void note_not_counted(const char *symbol) {
  gap_record("hip_not_counted",
             "the program looked up %s, which gputrace does not know; what it allocates, moves or "
             "launches is in no total",
             symbol);
}

static size_t collect(void) { return timers_collect(&hip_streams); }

const struct api hip_api = {
    .name = "hip",
    .libraries = (struct library *const[]){&hip_library, &hiprtc_library, &roctx_library, NULL},
    .runtime_modules = "libamdhip64* libhiprtc* libhsa-runtime64*",
    // The headers' templates, and what the compiler writes for <<<>>>.
    .runtime_functions = "*@hip_runtime_api.h *@amd_hip_runtime.h *@hip_ext.h *__device_stub_*",
    .pool_keepers = "libc10_hip.so* c10::hip::HIPCachingAllocator::* at::*CachingHostAllocator* "
                    "*cupy*cuda*memory* pinned_memory.cpython-* *BFCAllocator::* "
                    "hipcub::*CachingDeviceAllocator::* ggml_cuda_pool_* librocblas.so* "
                    "libhipblaslt.so* libMIOpen.so* librccl.so*",
    .unix_clock = true,
    .outcome = outcome_of,
    .error_name = error_name_of,
    .would_count = would_count,
    .missed = note_not_counted,
    .collect = collect,
};
API_REGISTER(hip_api);

int hip_missing(const char *symbol) {
  gap_record("hip_missing_function", "the program called %s, which its HIP runtime lacks", symbol);
  return HIP_NOT_SUPPORTED;
}

// A name can stand for a twin or for one of several versions, which only the address tells apart.
static int wrap_found(int status, const char *name, void **address) {
  if (status || !name || !address || !*address || linker_is_ours(*address)) return status;
  const struct link_map *module = linker_module_at(*address);
  for (size_t i = 0; i < hip_library.count; i++) {
    struct function *each = &hip_library.functions[i];
    if (strncmp(each->symbol, name, strlen(name)) != 0 ||
        linker_find_from(module, each->symbol, NULL) != *address)
      continue;
    *address = function_substitute(each, *address);
    return status;
  }
  if (would_count(name)) note_not_counted(name);
  return status;
}

int on_hipGetProcAddress(struct call *call, const char *name, void **address, int version,
                         uint64_t flags, void *found) {
  return wrap_found(forward_hipGetProcAddress(call, name, address, version, flags, found), name,
                    address);
}

int on_hipGetDriverEntryPoint(struct call *call, const char *name, void **address, uint64_t flags,
                              void *found) {
  return wrap_found(forward_hipGetDriverEntryPoint(call, name, address, flags, found), name,
                    address);
}
