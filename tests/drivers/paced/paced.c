// The instant OpenCL driver with commands that take real time. A kernel runs for one microsecond
// for each work item, and a copy for one for each KiB. Each queue is in order, and queues overlap.
//
// With TEST_OPENCL_INTEL set it is an Intel GPU on which asking about a command that has finished,
// but that no wait has covered, waits for all that is queued. It says so if that held up the
// program's main thread.
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "tests/drivers/instant.h"
#include "tests/drivers/paced/log.h"
#include "tests/drivers/paced/paced.h"

// An event's `start` and `size` are its start and its length. A queue's are when its last command
// ends, and when the latest that a wait has covered did.
static cl_icd_dispatch plain;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool is_intel;
static __thread size_t questions; // about events, by this thread

static uint64_t end_of(const struct object *event) { return event->start + event->size; }

static uint64_t queue_end(const struct object *queue) {
  return __atomic_load_n(&queue->start, __ATOMIC_RELAXED);
}

static void wait_until(struct object *queue, uint64_t ns) {
  struct timespec until = {(time_t)(ns / 1000000000), (long)(ns % 1000000000)};
  while (real_ns() < ns) clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
  pthread_mutex_lock(&lock);
  if (ns > queue->size) __atomic_store_n(&queue->size, ns, __ATOMIC_RELAXED);
  pthread_mutex_unlock(&lock);
}

static uint64_t submit(struct object *queue, const char *name, uint64_t ns, cl_uint count,
                       struct object **waits, struct object **event) {
  struct object *made = event ? object_new(queue, NULL) : NULL;
  pthread_mutex_lock(&lock);
  uint64_t start = real_ns();
  if (queue->start > start) start = queue->start;
  for (cl_uint i = 0; i < count; i++)
    if (end_of(waits[i]) > start) start = end_of(waits[i]);
  __atomic_store_n(&queue->start, start + ns, __ATOMIC_RELAXED);
  log_command(name, start, start + ns);
  pthread_mutex_unlock(&lock);
  if (made) {
    made->start = start;
    made->size = ns;
    made->flags = queue->flags;
    *event = made;
  }
  return start + ns;
}

static cl_int launch(struct object *queue, struct object *kernel, cl_uint dimensions, void *offset,
                     const size_t *global, void *local, cl_uint count, struct object **waits,
                     struct object **event) {
  submit(queue, (const char *)(kernel + 1), *global * 1000, count, waits, event);
  return CL_SUCCESS;
}

static cl_int copy(struct object *queue, void *buffer, cl_bool blocking, size_t offset, size_t size,
                   void *host, cl_uint count, struct object **waits, struct object **event) {
  uint64_t end = submit(queue, "copy", size * 1000 / 1024 + 2, count, waits, event);
  if (blocking) wait_until(queue, end);
  return CL_SUCCESS;
}

static cl_int finish(struct object *queue) {
  wait_until(queue, queue_end(queue));
  return CL_SUCCESS;
}

static cl_int wait_for_events(cl_uint count, struct object **events) {
  for (cl_uint i = 0; i < count; i++) wait_until(events[i]->parent, end_of(events[i]));
  return CL_SUCCESS;
}

static bool has_finished(struct object *event) {
  struct object *queue = event->parent;
  questions++;
  if (end_of(event) <= __atomic_load_n(&queue->size, __ATOMIC_RELAXED)) return true;
  uint64_t now = real_ns();
  if (now < end_of(event)) return false;
  if (is_intel && queue_end(queue) > now) {
    if (gettid() == getpid()) fputs("test driver: a query blocked the program\n", stderr);
    finish(queue);
  }
  return true;
}

static cl_int event_info(struct object *event, QUERY) {
  if (what == CL_EVENT_COMMAND_EXECUTION_STATUS)
    return VALUE(cl_int, has_finished(event) ? CL_COMPLETE : CL_RUNNING);
  return plain.clGetEventInfo((cl_event)event, what, room, out, out_size);
}

static cl_int event_times(struct object *event, QUERY) {
  if (!(event->flags & CL_QUEUE_PROFILING_ENABLE) || !has_finished(event))
    return CL_PROFILING_INFO_NOT_AVAILABLE;
  if (what == CL_PROFILING_COMMAND_END) spend_reading_time();
  return VALUE(cl_ulong, what >= CL_PROFILING_COMMAND_END ? end_of(event) : event->start);
}

static cl_int device_info(cl_device_id device, QUERY) {
  if (what == CL_DEVICE_VENDOR_ID && is_intel) return VALUE(cl_uint, 0x8086);
  return plain.clGetDeviceInfo(device, what, room, out, out_size);
}

static cl_int queue_info(cl_command_queue queue, QUERY) {
  if (what == PACED_QUESTIONS) return VALUE(size_t, questions);
  return plain.clGetCommandQueueInfo(queue, what, room, out, out_size);
}

static cl_int keep(void *object) { return CL_SUCCESS; }

__attribute__((constructor(102))) static void take_real_time(void) {
  is_intel = getenv("TEST_OPENCL_INTEL");
  plain = instant_table;
  SET(clEnqueueNDRangeKernel, launch);
  SET(clEnqueueWriteBuffer, copy);
  SET(clEnqueueReadBuffer, copy);
  SET(clFinish, finish);
  SET(clWaitForEvents, wait_for_events);
  SET(clGetEventInfo, event_info);
  SET(clGetEventProfilingInfo, event_times);
  SET(clGetCommandQueueInfo, queue_info);
  SET(clGetDeviceInfo, device_info);
  // The log points to kernels' names, and events to their queues.
  SET(clReleaseKernel, keep);
  SET(clReleaseCommandQueue, keep);
}
