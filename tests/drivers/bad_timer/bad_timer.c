// The instant driver with a timer that lies. TEST_OPENCL_TIMER=late makes the 50th command end an
// hour late; otherwise every command has the same two timestamps.
#include "tests/drivers/instant.h"

static cl_icd_dispatch plain;

static cl_int event_times(struct object *event, QUERY) {
  static int ends_asked;
  if (!getenv("TEST_OPENCL_TIMER"))
    return VALUE(cl_ulong, what >= CL_PROFILING_COMMAND_END ? 3000 : 2000);
  if (what == CL_PROFILING_COMMAND_END && ++ends_asked == 50)
    return VALUE(cl_ulong, event->start + 3600000000000);
  return plain.clGetEventProfilingInfo((cl_event)event, what, room, out, out_size);
}

__attribute__((constructor(102))) static void replace_timer(void) {
  plain = instant_table;
  SET(clGetEventProfilingInfo, event_times);
}
