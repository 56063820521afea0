// job STEP...: a job on the test driver's two GPUs.
//
//   gpu=N        goes on with that GPU        run=KERNEL  launches it and waits
//   hold=BYTES   allocates, and never frees   sleep=MS    stays so long in its own code
//   kill         ends by SIGKILL              serve       prints a line, and waits for its input
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "tests/apis/cuda/check.h"

static void take_step(const char *step, const char *value) {
  long number = value ? strtol(value, NULL, 10) : 0;
  if (!strcmp(step, "gpu")) {
    use_device((int)number);
  } else if (!strcmp(step, "run")) {
    launch(load_kernel(value), NULL);
    OK(cuCtxSynchronize());
  } else if (!strcmp(step, "hold")) {
    OK(cuMemAlloc(&(CUdeviceptr){0}, number));
  } else if (!strcmp(step, "sleep")) {
    usleep(number * 1000);
  } else if (!strcmp(step, "kill")) {
    raise(SIGKILL);
  } else if (!strcmp(step, "serve")) {
    puts("ready");
    fflush(stdout);
    getchar();
  }
}

int main(int count, char **arguments) {
  use_device(0);
  for (int i = 1; i < count; i++) {
    char *value = strdup(arguments[i]), *step = strsep(&value, "=");
    take_step(step, value);
    free(step);
  }
  return 0;
}
