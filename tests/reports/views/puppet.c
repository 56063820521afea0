// Does what each line of its input says, and then answers "done":
//
//   early N, late N   launch that kernel N times, waiting after each
//   read N            read 4096 bytes, N times
//   allocate BYTES    or "free", which frees the latest
//   block             wait until the next line comes
#include <pthread.h>
#include <string.h>

#include "tests/reports/views/device.h"

static const char source[] = "kernel void early(global float *f) { f[0] += 1; }"
                             "kernel void late(global float *f) { f[0] += 2; }";

static struct rig rig;
static cl_command_queue queue;
static cl_mem buffers[16];
static int buffer_count;

static void allocate(size_t bytes) {
  cl_int status;
  buffers[buffer_count++] = clCreateBuffer(rig.context, 0, bytes, NULL, &status);
  REQUIRE(status);
}

static void step(cl_kernel kernel) {
  launch(queue, kernel, 1);
  REQUIRE(clFinish(queue));
}

static void read_back(void) {
  static char into[4096];
  REQUIRE(clEnqueueReadBuffer(queue, buffers[0], CL_TRUE, 0, sizeof into, into, 0, NULL, NULL));
}

static void *release_at_next_line(void *event) {
  char line[64];
  if (fgets(line, sizeof line, stdin)) REQUIRE(clSetUserEventStatus(event, CL_COMPLETE));
  return NULL;
}

static void block(void) {
  pthread_t thread;
  cl_event event = clCreateUserEvent(rig.context, NULL);
  pthread_create(&thread, NULL, release_at_next_line, event);
  REQUIRE(clWaitForEvents(1, &event)); // blocks
  pthread_join(thread, NULL);
  REQUIRE(clReleaseEvent(event));
}

int main(void) {
  rig = rig_open(source);
  queue = rig_queue(&rig);
  allocate(4096);
  cl_kernel early = rig_kernel(&rig, "early", buffers[0]);
  cl_kernel late = rig_kernel(&rig, "late", buffers[0]);
  for (char line[64]; fgets(line, sizeof line, stdin); puts("done"), fflush(stdout)) {
    long number = strtol(line + strcspn(line, " "), NULL, 10);
    line[strcspn(line, " \n")] = 0;
    for (long i = 0; !strcmp(line, "early") && i < number; i++) step(early);
    for (long i = 0; !strcmp(line, "late") && i < number; i++) step(late); // late steps
    for (long i = 0; !strcmp(line, "read") && i < number; i++) read_back();
    if (!strcmp(line, "allocate")) allocate(number);
    if (!strcmp(line, "free")) REQUIRE(clReleaseMemObject(buffers[--buffer_count]));
    if (!strcmp(line, "block")) block();
  }
  return 0;
}
