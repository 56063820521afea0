// phases STEP=MS...: spends so long in each way between two launches.
//
//   sleep, read, lock, compute   in one line each
//   overlap      sleeps while a kernel runs
//   descriptors  opens and closes a file, and fails if it ever gets another number
//   kill         is killed in the middle of a read
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "tests/reports/views/device.h"

#define STEP static __attribute__((noinline)) void

// A CPU device shares the host's memory, so the host can tell a kernel when to end.
static const char source[] = "kernel void held(volatile global int *f) { while (f[0]); }";
static _Alignas(4096) atomic_int holds_kernel[1024];

static long step_ms;
static int pipe_ends[2];
static sem_t semaphore;
static atomic_int is_over, kills;

static void *end_step(void *unused) {
  sleep_ms(step_ms);
  if (kills) kill(getpid(), SIGKILL);
  is_over = 1;
  sem_post(&semaphore);
  if (write(pipe_ends[1], "", 1) != 1) abort();
  return unused;
}

STEP step_sleep(void) {
  usleep(step_ms * 1000); // sleeps
}

STEP step_overlap(void) {
  usleep(step_ms * 1001); // overlaps
}

STEP step_read(void) {
  char bytes[300];
  if (read(pipe_ends[0], bytes, sizeof bytes) != 1) abort(); // reads
}

STEP step_lock(void) {
  sem_wait(&semaphore); // locks
}

// clang-format off
STEP step_compute(void) { while (!is_over) {} } // computes
// clang-format on

STEP step_descriptors(void) {
  int first = open("/dev/null", O_RDONLY);
  while (!is_over)
    if (close(first) || open("/dev/null", O_RDONLY) != first) exit(3);
}

static void take_step(const char *step) {
  pthread_t timer;
  kills = !strcmp(step, "kill");
  is_over = 0;
  if (pipe(pipe_ends) || sem_init(&semaphore, 0, 0)) abort();
  pthread_create(&timer, NULL, end_step, NULL);
  if (!strcmp(step, "sleep")) step_sleep();
  if (!strcmp(step, "overlap")) step_overlap();
  if (!strcmp(step, "read") || kills) step_read(); // calls the read
  if (!strcmp(step, "lock")) step_lock();
  if (!strcmp(step, "compute")) step_compute();
  if (!strcmp(step, "descriptors")) step_descriptors();
  pthread_join(timer, NULL);
}

int main(int count, char **arguments) {
  struct rig rig = rig_open(source);
  cl_command_queue queue = rig_queue(&rig);
  cl_mem flag =
      clCreateBuffer(rig.context, CL_MEM_USE_HOST_PTR, sizeof holds_kernel, holds_kernel, NULL);
  cl_kernel kernel = rig_kernel(&rig, "held", flag);
  for (int i = 1; i < count; i++) {
    char *time = arguments[i];
    const char *step = strsep(&time, "=");
    step_ms = strtol(time, NULL, 10);
    holds_kernel[0] = !strcmp(step, "overlap");
    launch(queue, kernel, 1);
    REQUIRE(holds_kernel[0] ? clFlush(queue) : clFinish(queue)); // before
    take_step(step);                                             // takes the step
    holds_kernel[0] = 0;
    launch(queue, kernel, 1); // after
    REQUIRE(clFinish(queue));
  }
  REQUIRE(clReleaseMemObject(flag));
  return 0;
}
