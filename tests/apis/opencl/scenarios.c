// Small programs for one behaviour each. What they print must not change under gputrace.
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "tests/apis/opencl/rig.h"

static struct rig rig;
static cl_mem buffer;
static cl_kernel bump;

#define SHOW(type, query, object, name)                                                            \
  do {                                                                                             \
    type value = 0;                                                                                \
    cl_int status = query(object, name, sizeof value, &value, NULL);                               \
    printf("%s: %d, %llu\n", #name, status, status ? 0 : (unsigned long long)value);               \
  } while (0)

static cl_ulong duration(cl_event event) {
  cl_ulong start, end;
  OK(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL));
  OK(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL));
  return end - start;
}

static void show_queue(cl_command_queue queue) {
  cl_queue_properties list[8] = {0};
  size_t size = 99;
  SHOW(cl_bitfield, clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES);
  printf("list: %d",
         clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, sizeof list, list, &size));
  printf(", %zu bytes, %lx %lx %lx\n", size, list[0], list[1], list[2]);
  cl_event event;
  cl_ulong time;
  rig_launch(queue, bump, &event);
  OK(clFinish(queue));
  OK(clReleaseCommandQueue(queue));
  printf("times: %d\n",
         clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof time, &time, NULL));
  OK(clReleaseEvent(event));
}

static void queue_properties(void) {
  const cl_queue_properties *lists[] = {
      NULL, (cl_queue_properties[]){0}, (cl_queue_properties[]){CL_QUEUE_PROPERTIES, 0, 0},
      (cl_queue_properties[]){CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0}};
  for (int i = 0; i < 4; i++)
    show_queue(MADE(clCreateCommandQueueWithProperties, rig.context, rig.device, lists[i]));
}

static void queue_flags(void) {
  show_queue(MADE(clCreateCommandQueue, rig.context, rig.device, 0));
  show_queue(MADE(clCreateCommandQueue, rig.context, rig.device, CL_QUEUE_PROFILING_ENABLE));
  cl_int status;
  printf("%p", (void *)clCreateCommandQueue(rig.context, NULL, 0, &status));
  printf(" %d\n", status);
}

static void reference_counts(void) {
  cl_event gate = MADE(clCreateUserEvent, rig.context), event;
  OK(clEnqueueTask(rig.queue, bump, 1, &gate, &event));
  SHOW(cl_uint, clGetEventInfo, event, CL_EVENT_REFERENCE_COUNT);
  OK(clSetUserEventStatus(gate, CL_COMPLETE));
  OK(clFinish(rig.queue));
  rig_launch(rig.queue, bump, NULL);
  // With no wait, and long enough for the driver's own references to go.
  for (cl_int state = CL_QUEUED; state != CL_COMPLETE; usleep(300000)) {
    OK(clReleaseEvent(event));
    OK(clEnqueueMarkerWithWaitList(rig.queue, 0, NULL, &event));
    usleep(100000);
    OK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL));
  }
  SHOW(cl_uint, clGetCommandQueueInfo, rig.queue, CL_QUEUE_REFERENCE_COUNT);
  SHOW(cl_uint, clGetContextInfo, rig.context, CL_CONTEXT_REFERENCE_COUNT);
  SHOW(cl_uint, clGetMemObjectInfo, buffer, CL_MEM_REFERENCE_COUNT);
}

static void own_timing(void) {
  cl_command_queue queue =
      MADE(clCreateCommandQueue, rig.context, rig.device, CL_QUEUE_PROFILING_ENABLE);
  cl_kernel spin = rig_kernel(&rig, "spin", buffer);
  char host[4096] = {0};
  for (int i = 0; i < 10; i++) {
    cl_event launch, copy;
    rig_launch(queue, spin, &launch);
    OK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, sizeof host, host, 0, NULL, &copy));
    OK(clWaitForEvents(1, &copy));
    printf("%lu %lu\n", duration(launch), duration(copy));
  }
}

static void killed_after_wait_on_another_queue(void) {
  cl_command_queue other = MADE(clCreateCommandQueue, rig.context, rig.device, 0);
  cl_event last;
  for (int i = 0; i < 7; i++) rig_launch(other, bump, &last);
  OK(clFlush(other));
  OK(clEnqueueBarrierWithWaitList(rig.queue, 1, &last, NULL));
  OK(clFinish(rig.queue));
  raise(SIGKILL);
}

static void killed_after_wait_out_of_order(void) {
  cl_command_queue queue =
      MADE(clCreateCommandQueue, rig.context, rig.device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_event gate = MADE(clCreateUserEvent, rig.context), events[7];
  OK(clEnqueueTask(queue, rig_kernel(&rig, "flip", rig_buffer(&rig, 4)), 1, &gate, NULL));
  for (int i = 0; i < 7; i++) rig_launch(queue, bump, &events[i]);
  OK(clWaitForEvents(7, events));
  raise(SIGKILL);
}

static void killed_after_blocking_read(void) {
  for (int i = 0; i < 7; i++) rig_launch(rig.queue, bump, NULL);
  OK(clEnqueueReadBuffer(rig.queue, buffer, CL_TRUE, 0, sizeof(int), &(int){0}, 0, NULL, NULL));
  raise(SIGKILL);
}

static void exits_with_unset_user_event(void) {
  cl_event gate = MADE(clCreateUserEvent, rig.context);
  OK(clEnqueueTask(rig.queue, bump, 1, &gate, NULL));
}

// With a cold cache, PoCL is still compiling for these sizes when the process ends.
static void exits_without_waiting(void) {
  for (size_t size = 1; size <= 20; size++)
    OK(clEnqueueNDRangeKernel(rig.queue, bump, 1, NULL, &size, &size, 0, NULL, NULL));
  OK(clFlush(rig.queue));
}

static void user_event_fails(void) {
  cl_event gate = MADE(clCreateUserEvent, rig.context), event;
  OK(clEnqueueTask(rig.queue, bump, 1, &gate, &event));
  OK(clSetUserEventStatus(gate, -1));
  printf("%d\n", clWaitForEvents(1, &event));
}

static atomic_bool context_ended;

static void note_end(cl_context unused, void *data) {
  (void)unused, (void)data;
  context_ended = true;
}

static void waits_for_its_contexts_end(void) {
  cl_kernel spin = rig_kernel(&rig, "spin", buffer);
  OK(clSetContextDestructorCallback(rig.context, note_end, NULL));
  for (int i = 0; i < 20; i++) rig_launch(rig.queue, spin, NULL);
  OK(clReleaseKernel(spin) || clReleaseKernel(bump) || clReleaseProgram(rig.program) ||
     clReleaseMemObject(buffer) || clReleaseCommandQueue(rig.queue) ||
     clReleaseContext(rig.context));
  while (!context_ended) usleep(1000);
}

static sigjmp_buf after_the_wait;

static void jump_out(int number) {
  siglongjmp(after_the_wait, number);
} // NOLINT(bugprone-signal-handler)

static void jumps_out_of_a_wait(void) {
  cl_command_queue stuck = MADE(clCreateCommandQueue, rig.context, rig.device, 0);
  cl_event gate = MADE(clCreateUserEvent, rig.context);
  OK(clEnqueueMarkerWithWaitList(stuck, 1, &gate, NULL));
  signal(SIGALRM, jump_out);
  if (!sigsetjmp(after_the_wait, 1)) {
    ualarm(200000, 0);
    clFinish(stuck);
  }
  for (int i = 0; i < 5; i++) rig_launch(rig.queue, bump, NULL);
  OK(clFinish(rig.queue));
}

static void uploads_what_it_is_still_reading(void) {
  int host = 0;
  cl_mem copy = rig_buffer(&rig, sizeof host);
  cl_event gate = MADE(clCreateUserEvent, rig.context);
  OK(clEnqueueBarrierWithWaitList(rig.queue, 1, &gate, NULL));
  for (int i = 0; i < 2000; i++) {
    rig_launch(rig.queue, bump, NULL);
    OK(clEnqueueReadBuffer(rig.queue, buffer, CL_FALSE, 0, sizeof host, &host, 0, NULL, NULL));
    OK(clEnqueueWriteBuffer(rig.queue, copy, CL_FALSE, 0, sizeof host, &host, 0, NULL, NULL));
  }
  OK(clSetUserEventStatus(gate, CL_COMPLETE));
  OK(clFinish(rig.queue));
}

static void note_call(cl_event unused, cl_int status, void *called) {
  (void)unused, (void)status;
  *(bool *)called = true;
}

// The quirky driver, like Intel's, calls back on the thread that asks about an event.
static void holds_off_a_callback(void) {
  static bool called;
  cl_event event;
  rig_launch(rig.queue, bump, NULL);
  rig_launch(rig.queue, bump, &event);
  OK(clSetEventCallback(event, CL_COMPLETE, note_call, &called));
  rig_buffer(&rig, 1 << 24);
  printf("%d", called);
  SHOW(cl_int, clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
  printf("%d\n", called);
}

static void looks_up_an_unknown_extension(void) {
  OK(!clGetExtensionFunctionAddressForPlatform(rig.platform, "clEnqueueMiracleEXT"));
}

static void release_other(cl_mem unused, void *other) {
  (void)unused;
  OK(clReleaseMemObject(other));
}

static void frees_in_callback(void) {
  cl_mem first = rig_buffer(&rig, 100);
  OK(clSetMemObjectDestructorCallback(first, release_other, buffer));
  OK(clReleaseMemObject(first));
}

static void image_over_buffer(void) {
  cl_image_desc shape = {
      .image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER, .image_width = 64, .buffer = buffer};
  MADE(clCreateImage, rig.context, 0, &(cl_image_format){CL_RGBA, CL_UNSIGNED_INT8}, &shape, NULL);
  OK(clReleaseMemObject(buffer));
}

static void queued_svm_free(void) {
  void *pointers[] = {clSVMAlloc(rig.context, CL_MEM_READ_WRITE, 100, 0),
                      clSVMAlloc(rig.context, CL_MEM_READ_WRITE, 200, 0)};
  OK(clEnqueueSVMFree(rig.queue, 2, pointers, NULL, NULL, 0, NULL, NULL));
  OK(clFinish(rig.queue));
}

static void two_devices(void) {
  cl_device_id ids[2];
  OK(clGetDeviceIDs(rig.platform, CL_DEVICE_TYPE_ALL, 2, ids, NULL));
  rig.context = MADE(clCreateContext, NULL, 2, ids, NULL, NULL);
  cl_mem from = rig_buffer(&rig, 1000), to = rig_buffer(&rig, 1000);
  for (int i = 0; i < 2; i++) {
    rig.queue = MADE(clCreateCommandQueue, rig.context, ids[i], 0);
    OK(clEnqueueMigrateMemObjects(rig.queue, 1, &from, 0, 0, NULL, NULL));
    OK(clEnqueueCopyBuffer(rig.queue, from, to, 0, 0, 1000, 0, NULL, NULL));
    OK(clFinish(rig.queue));
  }
}

// Declared here, since the headers' versions of this extension differ.
#define EXTENSION(type, name, ...)                                                                 \
  ((type(*)(__VA_ARGS__))clGetExtensionFunctionAddressForPlatform(rig.platform, #name))

static void *new_command_buffer(void) {
  return MADE(
      EXTENSION(void *, clCreateCommandBufferKHR, cl_uint, cl_command_queue *, void *, cl_int *), 1,
      &rig.queue, NULL);
}

static void run_thrice(void *commands) {
  for (int i = 0; i < 3; i++) {
    OK(EXTENSION(cl_int, clEnqueueCommandBufferKHR, cl_uint, void *, void *, cl_uint, void *,
                 void *)(0, NULL, commands, 0, NULL, NULL));
    OK(clFinish(rig.queue));
  }
}

#define COPY_TAIL cl_mem, cl_mem, size_t, size_t, size_t, cl_uint, void *, void *, void *

static void command_buffer(void) {
  void *commands = new_command_buffer();
  for (int i = 0; i < 2; i++)
    OK(EXTENSION(cl_int, clCommandNDRangeKernelKHR, void *, void *, void *, cl_kernel, cl_uint,
                 void *, size_t *, void *, cl_uint, void *, void *, void *)(
        commands, NULL, NULL, bump, 1, NULL, &(size_t){1}, NULL, 0, NULL, NULL, NULL));
  OK(EXTENSION(cl_int, clCommandCopyBufferKHR, void *, void *, COPY_TAIL)(
      commands, NULL, buffer, rig_buffer(&rig, 512), 0, 0, 500, 0, NULL, NULL, NULL));
  OK(EXTENSION(cl_int, clFinalizeCommandBufferKHR, void *)(commands));
  run_thrice(commands);
}

static void newer_command_buffer(void) {
  void *commands = new_command_buffer();
  OK(EXTENSION(cl_int, clCommandCopyBufferKHR, void *, void *, void *,
               COPY_TAIL)(commands, NULL, NULL, buffer, buffer, 0, 512, 500, 0, NULL, NULL, NULL));
  run_thrice(commands);
}

static void makes_pipe(void) {
  OK(clReleaseMemObject(MADE(clCreatePipe, rig.context, 0, 16, 100, NULL)));
}

static void changes_queue_properties(void) {
  for (cl_bool enable = CL_FALSE; enable <= CL_TRUE; enable++) {
    cl_command_queue_properties old;
    OK(clSetCommandQueueProperty(rig.queue, CL_QUEUE_PROFILING_ENABLE, enable, &old));
    printf("%lu\n", old);
    SHOW(cl_bitfield, clGetCommandQueueInfo, rig.queue, CL_QUEUE_PROPERTIES);
    rig_launch(rig.queue, bump, NULL);
  }
}

static void bad_timestamps(void) {
  for (size_t quirk = 0; quirk < 4; quirk++)
    OK(clEnqueueWriteBuffer(rig.queue, buffer, CL_TRUE, quirk, 1, "", 0, NULL, NULL));
}

static void never_waits(void) {
  for (int i = 0; i < 20000; i++) {
    cl_mem scratch = rig_buffer(&rig, i < 10000 ? 1 << 10 : 1 << 24);
    OK(clEnqueueWriteBuffer(rig.queue, scratch, CL_FALSE, 0, 1, "", 0, NULL, NULL));
    OK(clReleaseMemObject(scratch));
  }
}

int main(int argc, char **argv) {
  (void)argc;
  rig = rig_open();
  buffer = rig_buffer(&rig, 4096);
  bump = rig_kernel(&rig, "bump", buffer);
  return RUN_SCENARIO(
      argv[1], SCENARIO(queue_properties), SCENARIO(queue_flags), SCENARIO(reference_counts),
      SCENARIO(own_timing), SCENARIO(killed_after_wait_on_another_queue),
      SCENARIO(killed_after_wait_out_of_order), SCENARIO(killed_after_blocking_read),
      SCENARIO(exits_with_unset_user_event), SCENARIO(user_event_fails),
      SCENARIO(exits_without_waiting), SCENARIO(frees_in_callback),
      SCENARIO(waits_for_its_contexts_end), SCENARIO(jumps_out_of_a_wait),
      SCENARIO(uploads_what_it_is_still_reading), SCENARIO(holds_off_a_callback),
      SCENARIO(looks_up_an_unknown_extension), SCENARIO(image_over_buffer),
      SCENARIO(queued_svm_free), SCENARIO(two_devices), SCENARIO(command_buffer),
      SCENARIO(newer_command_buffer), SCENARIO(makes_pipe), SCENARIO(changes_queue_properties),
      SCENARIO(bad_timestamps), SCENARIO(never_waits));
}
