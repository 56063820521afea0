// Prints the nanoseconds of a plain call, of making an event and of destroying one: the least of
// many short batches, which a busy machine cannot raise.
#include <time.h>

#include "tests/apis/cuda/check.h"

enum { BATCH = 500, BATCHES = 2000 };

static double now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

int main(void) {
  static CUevent events[BATCH];
  double least[3] = {1e9, 1e9, 1e9}, at[4];
  CUevent idle;
  use_device(0);
  OK(cuEventCreate(&idle, 0));
  for (int batch = 0; batch < BATCHES; batch++) {
    at[0] = now_ns();
    for (int i = 0; i < BATCH; i++) OK(cuEventQuery(idle));
    at[1] = now_ns();
    for (int i = 0; i < BATCH; i++) OK(cuEventCreate(&events[i], 0));
    at[2] = now_ns();
    for (int i = 0; i < BATCH; i++) OK(cuEventDestroy(events[i]));
    at[3] = now_ns();
    for (int i = 0; i < 3; i++)
      if ((at[i + 1] - at[i]) / BATCH < least[i]) least[i] = (at[i + 1] - at[i]) / BATCH;
  }
  printf("%.1f %.1f %.1f\n", least[0], least[1], least[2]);
}
