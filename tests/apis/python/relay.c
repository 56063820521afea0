// Native code for Python to call, which calls back or allocates.

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

#include "hooks/opencl/vendor.h"

void relay(void (*callback)(void)) { callback(); }

void allocate_below(int depth, cl_context context) {
  if (depth)
    allocate_below(depth - 1, context);
  else
    clCreateBuffer(context, 0, 100, NULL, NULL);
}

static void *allocate_alone(void *context) { return clCreateBuffer(context, 0, 200, NULL, NULL); }

void allocate_in_thread(cl_context context) {
  pthread_t thread;
  pthread_create(&thread, NULL, allocate_alone, context);
  pthread_join(thread, NULL);
}

static atomic_int rounds;
static atomic_bool is_exiting;

// Python has been shut down by now. The thread goes on a little, then stays out of the driver.
static void await_more_rounds(void) {
  for (int enough = rounds + 2; rounds < enough;) sched_yield();
  is_exiting = true;
  while (rounds) sched_yield();
}

void allocate_until_exit(cl_context context, atomic_int *started) {
  for (; !is_exiting; rounds++) {
    clReleaseMemObject(clCreateBuffer(context, 0, 600, NULL, NULL));
    if (!rounds) *started = !atexit(await_more_rounds);
  }
  rounds = 0;
  for (;;) pause();
}

// For the benchmark: loops with no interpreter between the calls.
void repeat_allocation(cl_context context, int count) {
  while (count--) clReleaseMemObject(clCreateBuffer(context, 0, 64, NULL, NULL));
}

void repeat_wait(cl_command_queue queue, int count) {
  while (count--) clFinish(queue);
}
