// rank STEP...: one rank of a job, whose steps take set times however busy the machine is.
//
//   KERNEL=MS  runs that kernel for so long     wait=MS  waits so long for an event
//   sleep=MS   stays so long in its own code    kill     ends by SIGKILL
//   barrier    waits for the other ranks, if built WITH_MPI
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>

#ifdef WITH_MPI
#include <mpi.h>
#endif

#include "tests/reports/views/device.h"

// A CPU device shares the host's memory, so the host can tell a kernel when to end.
static const char source[] =
    "#define HELD(name) kernel void name(volatile global int *f) { f[0] = 1; while (f[0]); }\n"
    "HELD(solve) HELD(smooth) HELD(ncclDevKernel_AllReduce)";

static _Alignas(4096) atomic_int running[1024];
static long step_ms;

static void *end_kernel(void *unused) {
  while (!running[0]) sleep_ms(1);
  sleep_ms(step_ms);
  running[0] = 0;
  return unused;
}

static void *end_event(void *event) {
  sleep_ms(step_ms);
  REQUIRE(clSetUserEventStatus(event, CL_COMPLETE));
  return NULL;
}

static void run_kernel(cl_command_queue queue, cl_kernel kernel) {
  pthread_t timer;
  pthread_create(&timer, NULL, end_kernel, NULL);
  launch(queue, kernel, 1);
  REQUIRE(clFinish(queue));
  pthread_join(timer, NULL);
}

static void await_event(cl_context context) {
  pthread_t timer;
  cl_event event = clCreateUserEvent(context, NULL);
  pthread_create(&timer, NULL, end_event, event);
  REQUIRE(clWaitForEvents(1, &event)); // awaits
  pthread_join(timer, NULL);
}

int main(int count, char **arguments) {
#ifdef WITH_MPI
  MPI_Init(&count, &arguments);
#endif
  struct rig rig = rig_open(source);
  cl_command_queue queue = rig_queue(&rig);
  cl_mem flag = clCreateBuffer(rig.context, CL_MEM_USE_HOST_PTR, sizeof running, running, NULL);
  for (int i = 1; i < count; i++) {
    char *time = arguments[i];
    const char *step = strsep(&time, "=");
    step_ms = time ? strtol(time, NULL, 10) : 0;
    if (!strcmp(step, "kill")) raise(SIGKILL);
#ifdef WITH_MPI
    else if (!strcmp(step, "barrier"))
      MPI_Barrier(MPI_COMM_WORLD);
#endif
    else if (!strcmp(step, "sleep"))
      sleep_ms(step_ms);
    else if (!strcmp(step, "wait"))
      await_event(rig.context);
    else
      run_kernel(queue, rig_kernel(&rig, step, flag));
  }
  REQUIRE(clReleaseMemObject(flag));
#ifdef WITH_MPI
  MPI_Finalize();
#endif
  return 0;
}
