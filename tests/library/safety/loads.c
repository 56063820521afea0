// Programs that fill gputrace's tables. The argument says how many.
#include <dlfcn.h>
#include <signal.h>
#include <time.h>

#include "tests/library/safety/scenarios.h"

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

// The argument says before which allocation, or is -1 for before any GPU call.
static void counter_jumps(void) {
  long when = atol(arguments[0]);
  if (when < 0) raise(SIGUSR2);
  struct gpu *gpu = gpu_open("bump");
  for (int i = 0; i < 100; i++) {
    if (i == when) raise(SIGUSR2);
    gpu_free(gpu, gpu_allocate(gpu, 10));
    usleep(5000);
  }
}

static void launches(void) {
  struct gpu *gpu = gpu_open("bump");
  for (long i = atol(arguments[0]); i; i--) gpu_launch(gpu);
  gpu_wait(gpu);
}

static double seconds_on(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

// The series of live bytes halves its resolution at least once after the last peak.
static void peaks_briefly(void) {
  struct gpu *gpu = gpu_open("bump");
  for (int i = 1; i <= 8; i++) {
    gpu_free(gpu, gpu_allocate(gpu, 1000 * i));
    usleep(40000);
  }
  usleep(400000);
  gpu_allocate(gpu, 1);
}

static void print_cost(void (*operation)(struct gpu *), struct gpu *gpu, int count) {
  double start = seconds_on(CLOCK_THREAD_CPUTIME_ID);
  for (int i = 0; i < count; i++) operation(gpu);
  printf("%g\n", (seconds_on(CLOCK_THREAD_CPUTIME_ID) - start) / count);
}

static void allocate_deeply(struct gpu *gpu) { descend(gpu, 0, 30); }

static void times_around_an_unload(void) {
  struct gpu *gpu = gpu_open("bump");
  print_cost(allocate_deeply, gpu, 200000);
  void *plugin = dlopen(arguments[0], RTLD_NOW);
  require(plugin != NULL);
  ((void (*)(struct gpu *))dlsym(plugin, "plugin_run"))(gpu);
  dlclose(plugin);
  print_cost(allocate_deeply, gpu, 200000);
}

static void times_around_many_allocations(void) {
  struct gpu *gpu = gpu_open("bump");
  print_cost(gpu_load_and_unload, gpu, 2000);
  for (int i = 0; i < 100000; i++) gpu_allocate(gpu, 10);
  print_cost(gpu_load_and_unload, gpu, 2000);
}

const struct scenario loads[] = {SCENARIO(launches),
                                 SCENARIO(peaks_briefly),
                                 SCENARIO(times_around_an_unload),
                                 SCENARIO(times_around_many_allocations),
                                 SCENARIO(many_kernels_in_64_threads),
                                 SCENARIO(counter_jumps),
                                 SCENARIO(many_kernels),
                                 SCENARIO(many_stacks),
                                 SCENARIO(many_live_allocations),
                                 SCENARIO(many_threads_in_turn),
                                 SCENARIO(four_threads),
                                 {NULL, NULL}};
