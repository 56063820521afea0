// The descriptor of Level Zero, and its look-up of extensions.

#include <string.h>

#include "hooks/level_zero/collect.h"
#include "hooks/sycl.h"
#include "level_zero_functions.h"
#include "preload/record/gaps.h"

static enum outcome outcome(const struct function *function, int status) {
  switch (status) {
  case ZE_RESULT_NOT_READY:
  case RESULT_EXP_BUILD_RETRY:
  case RESULT_EXP_BUILD_DEFERRED:
  case RESULT_BUILD_RETRY:
  case RESULT_BUILD_DEFERRED:
  case RESULT_EXP_QUERY_TRUE:
  case RESULT_EXP_QUERY_FALSE:
  case RESULT_QUERY_TRUE:
  case RESULT_QUERY_FALSE: return OUTCOME_ANSWER;
  case ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY:
  case ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY: return OUTCOME_OUT_OF_MEMORY;
  case ZE_RESULT_ERROR_UNSUPPORTED_SIZE: return OUTCOME_BAD_SIZE;
  case ZE_RESULT_ERROR_UNSUPPORTED_FEATURE:
    if (function->flags & FUNCTION_LISTS) return OUTCOME_PROBE;
    break;
  default: break;
  }
  return function->flags & FUNCTION_PROBES ? OUTCOME_PROBE : OUTCOME_FAILURE;
}

static const char *error_name(const struct function *function, int status) {
  (void)function;
  switch (status) {
#include "level_zero_results.inc"
  default: return NULL;
  }
}

const struct api level_zero_api = {
    .name = "level_zero",
    .libraries = (struct library *const[]){&level_zero_library, NULL},
    .runtime_modules = "libze_*.so* " SYCL_MODULES,
    .runtime_functions = SYCL_FUNCTIONS,
    .pool_keepers = SYCL_POOL_KEEPERS,
    .outcome = outcome,
    .error_name = error_name,
    .collect = lists_collect_at_exit,
};
API_REGISTER(level_zero_api);

ze_result_t level_zero_missing(const char *symbol) {
  gap_record("level_zero_missing_function", "the program called %s, which its loader lacks",
             symbol);
  return ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
}

ze_result_t on_zeDriverGetExtensionFunctionAddress(struct call *call, ze_driver_handle_t driver,
                                                   const char *name, void **address) {
  ze_result_t result = forward_zeDriverGetExtensionFunctionAddress(call, driver, name, address);
  if (result) return result;
  struct function *function = library_find(&level_zero_library, name);
  if (function)
    *address = function_substitute(function, *address);
  else if (strstr(name, "CommandListAppend"))
    gap_record("level_zero_extension", "commands appended with %s are not counted", name);
  return result;
}
