// workload [SCALE [ENDING]] does work whose figures test_summaries.py states.
//
// ENDING is an exit status, `kill`, or `wait`, which prints "ready" and waits for the end of its
// input. Further arguments are ignored.
#include <pthread.h>
#include <signal.h>
#include <string.h>

#include "setup.h"

enum { MIB = 1 << 20, THREADS = 3 };

static const char *source =
    "kernel void single_qubit_gate(global float *v) { v[get_global_id(0)] *= 2; }\n"
    "kernel void smooth(global float *v) { v[get_global_id(0)] += 1; }\n"
    "kernel void never_launched(global float *v) { v[0] = 0; }\n";

static inline __attribute__((always_inline)) cl_mem make_buffer(cl_mem_flags flags, size_t bytes) {
  cl_mem buffer = clCreateBuffer(context, flags, bytes, NULL, NULL); // at: inlined
  expect(buffer != NULL, "clCreateBuffer");
  return buffer;
}

static __attribute__((noinline)) void keep_pinned(void) {
  make_buffer(CL_MEM_ALLOC_HOST_PTR, 4096); // at: kept
}

static void *use_scratch(void *unused) {
  // Two calls, and so two addresses, on one line.
  clReleaseMemObject(make_buffer(0, 100)), clReleaseMemObject(make_buffer(0, 200)); // at: scratch
  return unused;
}

static void launch(cl_program program, const char *name, cl_mem buffer, size_t times) {
  cl_kernel kernel = clCreateKernel(program, name, NULL);
  clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
  for (size_t i = 0, items = 1024; i < times; i++)
    expect(!clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL), name);
  clReleaseKernel(kernel);
}

static void compute(size_t scale) {
  static char data[MIB];
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  expect(!clBuildProgram(program, 1, &device, NULL, NULL, NULL), "clBuildProgram");
  cl_mem state = make_buffer(0, scale * MIB); // at: state
  cl_event written;
  clEnqueueWriteBuffer(queue, state, CL_FALSE, 0, MIB, data, 0, NULL, &written);
  clWaitForEvents(1, &written);
  clReleaseEvent(written);
  launch(program, "single_qubit_gate", state, 3 * scale);
  launch(program, "smooth", state, 2);
  launch(program, "never_launched", state, 0);
  clEnqueueBarrierWithWaitList(queue, 0, NULL, NULL);
  clEnqueueFillBuffer(queue, state, data, 4, 0, 64, 0, NULL, NULL);
  clEnqueueReadBuffer(queue, state, CL_TRUE, 0, MIB / 2, data, 0, NULL, NULL);
  clFinish(queue);
  expect(clEnqueueReadBuffer(queue, state, CL_TRUE, scale * MIB, 1, data, 0, NULL, NULL),
         "a refusal");
  clReleaseMemObject(state);
  clReleaseProgram(program);
}

int main(int count, char **words) {
  const char *ending = count > 2 ? words[2] : "0";
  set_up();
  for (int i = 0; i < THREADS; i++) {
    pthread_t thread;
    pthread_create(&thread, NULL, use_scratch, NULL);
    pthread_join(thread, NULL);
  }
  keep_pinned(); // at: main
  compute(count > 1 ? strtoul(words[1], NULL, 10) : 1);
  if (!strcmp(ending, "kill")) raise(SIGKILL);
  if (!strcmp(ending, "wait")) {
    puts("ready");
    fflush(stdout);
    while (getchar() != EOF) continue;
  }
  return (int)strtol(ending, NULL, 10);
}
