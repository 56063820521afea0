// Programs that a tracer can crash, block or miscount on one real driver or another.
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "tests/apis/opencl/rig.h"
#include "tests/drivers/paced/paced.h"

static struct rig rig;
static cl_mem buffer;
static cl_kernel bump;

static void svm_copy_fails(void) {
  char *memory = clSVMAlloc(rig.context, CL_MEM_READ_WRITE, 64, 0), host[128] = {0};
  cl_event none = NULL;
  printf("%d ", clEnqueueSVMMemcpy(rig.queue, CL_TRUE, memory, memory + 8, 32, 0, NULL, NULL));
  printf("%d ", clEnqueueSVMMemcpy(rig.queue, CL_TRUE, memory, host, 128, 0, NULL, NULL));
  printf("%d ", clEnqueueSVMMemcpy(rig.queue, CL_TRUE, memory, host, 32, 1, &none, NULL));
  printf("%d\n", clEnqueueSVMMemcpy(rig.queue, CL_TRUE, memory, host, 32, 0, NULL, NULL));
}

#define EXTENSION(type, name, ...)                                                                 \
  ((type(*)(__VA_ARGS__))clGetExtensionFunctionAddressForPlatform(rig.platform, #name))

static void remapped_command_buffer(void) {
  cl_command_queue other = MADE(clCreateCommandQueue, rig.context, rig.device, 0);
  void *commands =
      MADE(EXTENSION(void *, clCreateCommandBufferKHR, cl_uint, void *, void *, cl_int *), 1,
           &rig.queue, NULL);
  OK(EXTENSION(cl_int, clCommandNDRangeKernelKHR, void *, void *, void *, cl_kernel, cl_uint,
               void *, size_t *, void *, cl_uint, void *, void *, void *)(
      commands, NULL, NULL, bump, 1, NULL, &(size_t){1}, NULL, 0, NULL, NULL, NULL));
  OK(EXTENSION(cl_int, clFinalizeCommandBufferKHR, void *)(commands));
  commands = MADE(EXTENSION(void *, clRemapCommandBufferKHR, void *, cl_bool, cl_uint, void *,
                            cl_uint, void *, void *, cl_int *),
                  commands, CL_TRUE, 1, &other, 0, NULL, NULL);
  for (int i = 0; i < 5; i++) {
    OK(EXTENSION(cl_int, clEnqueueCommandBufferKHR, cl_uint, void *, void *, cl_uint, void *,
                 void *)(0, NULL, commands, 0, NULL, NULL));
    OK(clFinish(other));
  }
}

static atomic_bool is_destroyed, is_in_enqueue, was_surprised;

static void note_destroyed(cl_mem unused, void *data) {
  (void)unused, (void)data;
  was_surprised = is_in_enqueue && gettid() == getpid();
  is_destroyed = true;
}

static void waits_for_a_destructor(void) {
  cl_mem brief = rig_buffer(&rig, 4);
  OK(clSetMemObjectDestructorCallback(brief, note_destroyed, NULL));
  for (int i = 0; i < 2; i++)
    OK(clEnqueueWriteBuffer(rig.queue, brief, CL_FALSE, 0, 1, "", 0, NULL, NULL));
  OK(clReleaseMemObject(brief));
  is_in_enqueue = !is_destroyed;
  for (int i = 0; i < 600; i++) rig_launch(rig.queue, bump, NULL);
  is_in_enqueue = false;
  for (int i = 0; i < 2000 && !is_destroyed; i++) usleep(10000);
  printf("destroyed %d, surprised %d\n", is_destroyed, was_surprised);
}

static void uploads(void) {
  for (int i = 0; i < 10; i++)
    OK(clEnqueueWriteBuffer(rig.queue, buffer, CL_TRUE, 0, 1, "", 0, NULL, NULL));
}

static void launch_for(size_t microseconds, cl_event *event) {
  OK(clEnqueueNDRangeKernel(rig.queue, bump, 1, NULL, &microseconds, NULL, 0, NULL, event));
}

static void works_beside_a_long_kernel(void) {
  cl_event first;
  launch_for(10, &first);
  launch_for(10, NULL);
  launch_for(400000, NULL);
  usleep(1000);
  OK(clWaitForEvents(1, &first));
  rig_buffer(&rig, 1 << 24);
  for (int i = 0; i < 600; i++) launch_for(10, NULL);
  OK(clFinish(rig.queue));
}

static void waits_beside_many_queues(void) {
  for (int i = 0; i < 1000; i++)
    OK(clEnqueueNDRangeKernel(MADE(clCreateCommandQueue, rig.context, rig.device, 0), bump, 1, NULL,
                              &(size_t){600000000}, NULL, 0, NULL, NULL));
  size_t before, after;
  OK(clGetCommandQueueInfo(rig.queue, PACED_QUESTIONS, sizeof before, &before, NULL));
  for (int i = 0; i < 100; i++) {
    cl_event event;
    launch_for(10, &event);
    OK(clWaitForEvents(1, &event) || clReleaseEvent(event));
  }
  OK(clGetCommandQueueInfo(rig.queue, PACED_QUESTIONS, sizeof after, &after, NULL));
  printf("%zu\n", (after - before) / 100);
}

static void killed_in_own_code(void) {
  for (int i = 0; i < 7; i++) launch_for(10, NULL);
  usleep(700000);
  raise(SIGKILL);
}

static void makes_kernels_between_launches(void) {
  for (int i = 0; i < 100; i++) {
    rig_launch(rig.queue, bump, NULL);
    OK(clReleaseKernel(MADE(clCreateKernel, rig.program, "flip")));
  }
  // The driver gives these two one address.
  for (int i = 0; i < 2; i++) {
    cl_kernel brief = MADE(clCreateKernel, rig.program, i ? "flip" : "spin");
    rig_launch(rig.queue, brief, NULL);
    OK(clReleaseKernel(brief));
  }
}

int main(int argc, char **argv) {
  (void)argc;
  rig = rig_open();
  buffer = rig_buffer(&rig, 4096);
  bump = rig_kernel(&rig, "bump", buffer);
  return RUN_SCENARIO(argv[1], SCENARIO(svm_copy_fails), SCENARIO(remapped_command_buffer),
                      SCENARIO(waits_for_a_destructor), SCENARIO(uploads),
                      SCENARIO(works_beside_a_long_kernel), SCENARIO(waits_beside_many_queues),
                      SCENARIO(killed_in_own_code), SCENARIO(makes_kernels_between_launches));
}
