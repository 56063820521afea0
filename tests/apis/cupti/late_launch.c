// Launches from an exit handler that runs after those of CUPTI.
#include "tests/apis/cuda/check.h"

static void launch_late(void) { launch(load_kernel("late"), NULL); }

int main(void) {
  OK(atexit(launch_late));
  use_device(0);
  launch(load_kernel("in main"), NULL);
  return 0;
}
