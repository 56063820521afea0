// A loader with one function, so that it lacks the others however new the system's is.
#include <level_zero/ze_api.h>

ze_result_t zeContextGetStatus(ze_context_handle_t context) {
  (void)context;
  return ZE_RESULT_SUCCESS;
}
