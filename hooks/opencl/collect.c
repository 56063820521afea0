#include "hooks/opencl/collect.h"

#include "hooks/opencl/callbacks.h"
#include "preload/record/gaps.h"

static cl_int status_of(cl_event event) {
  cl_int status;
  return DRIVER(clGetEventInfo)(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status,
                                NULL)
             ?: status;
}

static bool read_times(const struct pending *command, struct completion *completion) {
  type_of_clGetEventProfilingInfo *read = DRIVER(clGetEventProfilingInfo);
  return !(command->flags & EVENT_WITHOUT_TIMES) &&
         !read(command->timer, CL_PROFILING_COMMAND_START, sizeof(cl_ulong), &completion->start_ns,
               NULL) &&
         !read(command->timer, CL_PROFILING_COMMAND_END, sizeof(cl_ulong), &completion->end_ns,
               NULL);
}

SLOW_PATH static enum pending_state failed(void) {
  GAP_RECORD_ONCE(
      "failed_commands",
      "some OpenCL commands ended in an error after they were submitted, so they have no times");
  return PENDING_FAILED;
}

HOT_PATH static enum pending_state read_event(struct pending_queue *queue,
                                              const struct pending *command, bool finished,
                                              struct completion *completion) {
  (void)queue;
  // Intel's driver runs an event's callbacks on whichever thread asks anything about it, and the
  // program may be holding a lock that they take.
  if (UNLIKELY(callback_is_due(command->timer))) return PENDING_UNKNOWN;
  if (LIKELY(finished && read_times(command, completion))) return PENDING_FINISHED;
  cl_int status = status_of(command->timer);
  if (status > CL_COMPLETE) return PENDING_RUNNING;
  if (status < CL_COMPLETE) return failed();
  if (!read_times(command, completion)) completion->start_ns = completion->end_ns = 0;
  return PENDING_FINISHED;
}

static void release_events(void *const *events, size_t count) {
  type_of_clReleaseEvent *release = DRIVER(clReleaseEvent);
  for (size_t i = 0; i < count; i++) release(events[i]);
}

// An event may hold the last reference to a buffer or a context, whose destructor would then run
// inside a call in which the program does not expect it.
static bool may_poll(void) { return !destructors_are_due(); }

const struct pending_source opencl_events = {
    .read = read_event, .release = release_events, .may_poll = may_poll, .poll_every = 512};

size_t opencl_collect_at_exit(void) {
  return pending_collect_all(&opencl_events, PENDING_LAST_CHANCE);
}
