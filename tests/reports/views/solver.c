// solver STEPS [kill|serve]: two threads, each with a queue, a field and a kernel of its own.
//
// With `kill` it ends by SIGKILL after a last launch. With `serve` it says "ready" and then steps
// about every 10 ms until its input ends.
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>

#include "tests/reports/views/device.h"

enum { MIB = 1 << 20, ITEMS = 1024, COPY_BYTES = 8192 };

static const char source[] =
    "kernel void advect(global float *f) { f[get_global_id(0)] += 1; }"
    "kernel void diffuse(global float *f) {"
    "  for (int i = 0; i < 200; i++) f[get_global_id(0)] = sqrt(f[get_global_id(0)] + i); }"
    "kernel void last_words(global float *f) { f[0] = 0; }";

static struct rig rig;
static long steps;

struct worker {
  const char *name;
  cl_command_queue queue;
  cl_mem field;
  cl_kernel kernel;
};

static cl_mem allocate(size_t bytes) {
  cl_int status;
  cl_mem buffer = clCreateBuffer(rig.context, 0, bytes, NULL, &status); // allocates
  REQUIRE(status);
  return buffer;
}

static void prepare(struct worker *worker, const char *name) {
  worker->name = name;
  worker->queue = rig_queue(&rig);
  worker->field = allocate(4 * MIB); // fields
  worker->kernel = rig_kernel(&rig, name, worker->field);
}

static void step(const struct worker *worker) {
  static const char zeros[COPY_BYTES];
  REQUIRE(clEnqueueWriteBuffer(worker->queue, worker->field, CL_FALSE, 0, sizeof zeros, zeros, 0,
                               NULL, NULL));
  launch(worker->queue, worker->kernel, ITEMS);
  REQUIRE(clFinish(worker->queue)); // waits
}

static void *work(void *worker) {
  pthread_setname_np(pthread_self(), ((struct worker *)worker)->name);
  for (long i = 0; i < steps; i++) step(worker);
  return NULL;
}

static void serve(const struct worker *workers) {
  puts("ready");
  fflush(stdout);
  while (!poll(&(struct pollfd){.events = POLLIN}, 1, 10))
    for (int i = 0; i < 2; i++) step(&workers[i]);
}

int main(int count, char **arguments) {
  steps = strtol(arguments[1], NULL, 10);
  const char *mode = count > 2 ? arguments[2] : "";
  rig = rig_open(source);
  struct worker workers[2];
  prepare(&workers[0], "advect");      // first
  prepare(&workers[1], "diffuse");     // second
  cl_mem scratch = allocate(16 * MIB); // scratch

  pthread_t threads[2];
  for (int i = 0; i < 2; i++) pthread_create(&threads[i], NULL, work, &workers[i]);
  for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
  REQUIRE(clReleaseMemObject(scratch));
  allocate(MIB); // leaks

  if (!strcmp(mode, "serve")) serve(workers);
  if (!strcmp(mode, "kill")) {
    launch(workers[0].queue, rig_kernel(&rig, "last_words", workers[0].field), 1);
    REQUIRE(clFinish(workers[0].queue));
    raise(SIGKILL);
  }
  for (int i = 0; i < 2; i++) REQUIRE(clReleaseMemObject(workers[i].field));
  return 0;
}
