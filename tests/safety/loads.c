// Programs that fill gputrace's tables. The argument says how many.
#include <signal.h>

#include "tests/safety/scenarios.h"

static void many_kernels(void) {
  struct gpu *gpu = gpu_open("bump");
  for (long i = 0; i < atol(arguments[0]); i++) {
    char name[32];
    snprintf(name, sizeof name, "kernel_%ld", i);
    gpu_use_kernel(gpu, name);
    gpu_launch(gpu);
  }
  gpu_wait(gpu);
}

// Each digit of the path picks one of eight lines, so each path is a stack of its own.
static void descend(struct gpu *gpu, long path, int digits) {
  // NOLINTBEGIN(bugprone-branch-clone)
  switch (digits ? path % 8 : 8) {
  case 0: descend(gpu, path / 8, digits - 1); break;
  case 1: descend(gpu, path / 8, digits - 1); break;
  case 2: descend(gpu, path / 8, digits - 1); break;
  case 3: descend(gpu, path / 8, digits - 1); break;
  case 4: descend(gpu, path / 8, digits - 1); break;
  case 5: descend(gpu, path / 8, digits - 1); break;
  case 6: descend(gpu, path / 8, digits - 1); break;
  case 7: descend(gpu, path / 8, digits - 1); break;
  default: gpu_free(gpu, gpu_allocate(gpu, 10));
  }
  // NOLINTEND(bugprone-branch-clone)
}

static void many_stacks(void) {
  struct gpu *gpu = gpu_open("bump");
  for (long path = 0; path < atol(arguments[0]); path++) descend(gpu, path, 6);
}

static void many_live_allocations(void) {
  struct gpu *gpu = gpu_open("bump");
  for (long i = atol(arguments[0]); i; i--) gpu_allocate(gpu, 10);
}

static void *short_life(void *unused) { return small_job() ? unused : NULL; }

static void many_threads_in_turn(void) {
  for (long i = atol(arguments[0]); i; i--) pthread_join(start_thread(short_life, NULL), NULL);
}

static void *share_everything(void *unused) {
  struct gpu *gpu = gpu_open("bump");
  for (long i = atol(arguments[0]); i; i--) {
    void *memory = gpu_allocate(gpu, 10);
    gpu_launch(gpu);
    if (i % 50 == 1) gpu_wait(gpu);
    gpu_free(gpu, memory);
  }
  return unused;
}

static void four_threads(void) {
  pthread_t threads[4];
  gpu_open("bump");
  for (int i = 0; i < 4; i++) threads[i] = start_thread(share_everything, NULL);
  for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
}

static pthread_barrier_t all_threads;

static void *launch_every_kernel(void *unused) {
  pthread_barrier_wait(&all_threads);
  many_kernels();
  pthread_barrier_wait(&all_threads); // or the next would take over this one's rows
  return unused;
}

static void many_kernels_in_64_threads(void) {
  pthread_t threads[64];
  gpu_open("bump");
  pthread_barrier_init(&all_threads, NULL, 64);
  for (int i = 0; i < 64; i++) threads[i] = start_thread(launch_every_kernel, NULL);
  for (int i = 0; i < 64; i++) pthread_join(threads[i], NULL);
}

static void counter_jumps_halfway(void) {
  struct gpu *gpu = gpu_open("bump");
  for (int i = 0; i < 100; i++) {
    if (i == 50) raise(SIGUSR2);
    gpu_free(gpu, gpu_allocate(gpu, 10));
    usleep(5000);
  }
}

const struct scenario loads[] = {SCENARIO(many_kernels_in_64_threads),
                                 SCENARIO(counter_jumps_halfway),
                                 SCENARIO(many_kernels),
                                 SCENARIO(many_stacks),
                                 SCENARIO(many_live_allocations),
                                 SCENARIO(many_threads_in_turn),
                                 SCENARIO(four_threads),
                                 {NULL, NULL}};
