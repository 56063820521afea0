// Ways to keep a device busy: PROGRAM SCENARIO STEPS. In each, a kernel is launched from one line.
#include <stdlib.h>
#include <unistd.h>

#include "tests/library/device_times/gpu.h"
#include "tests/scenario.h"

static void *small, *large, *beside;
static long steps;

static void with_host_work(void) {
  for (long step = 0; step < steps; step++) {
    for (int i = 0; i < 4; i++) gpu_launch(0, small, 50); // small with host work
    usleep(700);
    gpu_launch(0, large, 900); // large with host work
    usleep(300);
    gpu_launch(1, beside, 1000); // beside with host work
    gpu_wait(0);
    gpu_wait(1);
  }
}

static void steady(void) {
  for (long step = 0; step < steps; step++) {
    for (int i = 0; i < 100; i++) {
      gpu_launch(0, small, 12);
      gpu_launch(1, beside, 10);
    }
    gpu_wait(0);
    gpu_wait(1);
  }
}

static void bursty(void) {
  unsigned seed = 1;
  for (long step = 0; step < steps; step++) {
    for (int left = 20 + rand_r(&seed) % 200; left--;)
      gpu_launch(left % QUEUES, left % QUEUES ? small : beside, 10 + rand_r(&seed) % 20);
    for (int queue = 0; queue < QUEUES; queue++) gpu_wait(queue);
    usleep(rand_r(&seed) % 1000);
  }
}

static void periodic(void) {
  for (long step = 0; step < steps; step++) {
    for (int i = 0; i < 63; i++) gpu_launch(0, small, 10);
    gpu_launch(1, step % 16 ? beside : large, step % 16 ? 200 : 3000);
    gpu_wait(0);
    gpu_wait(1);
    usleep(200);
  }
}

int main(int argc, char **argv) {
  if (argc != 3) return 2;
  steps = strtol(argv[2], NULL, 10);
  gpu_open();
  small = gpu_kernel("small");
  large = gpu_kernel("large");
  beside = gpu_kernel("beside");
  return RUN_SCENARIO(argv[1], SCENARIO(with_host_work), SCENARIO(steady), SCENARIO(bursty),
                      SCENARIO(periodic));
}
