// Another tool's preload, which finds what it wraps with RTLD_NEXT.
#include <dlfcn.h>

#include "tests/apis/opencl/rig.h"

cl_int clFinish(cl_command_queue queue) {
  puts("the shim saw clFinish");
  return ((__typeof__(&clFinish))dlsym(RTLD_NEXT, "clFinish"))(queue);
}

int rand(void) { return ((__typeof__(&rand))dlsym(RTLD_NEXT, "rand"))() % 2 + 40; }
