// A plugin for host.c that makes one buffer.
#include "hooks/opencl/vendor.h"

int client_run(const char *unused) {
  static long context[8];
  (void)unused;
  return !clCreateBuffer((cl_context)context, 0, 64, NULL, NULL);
}
