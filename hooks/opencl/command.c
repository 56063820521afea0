#include "hooks/opencl/command.h"

#include "preload/record/gaps.h"

SLOW_PATH void command_lacks_timer(void) {
  GAP_RECORD_ONCE("opencl_no_timer",
                  "an OpenCL device has no profiling timer, so its commands are not timed, and "
                  "count as executed only once a wait has covered them");
}
