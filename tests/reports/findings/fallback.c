// `fallback HOW` chooses an OpenCL device in one of the ways that end on a CPU, or as `gpu` does
// not.
#include <string.h>

#include "tests/reports/findings/opencl.h"

static int is_gpu(cl_device_id listed) {
  cl_device_type type;
  require(!clGetDeviceInfo(listed, CL_DEVICE_TYPE, sizeof type, &type, NULL));
  return !!(type & CL_DEVICE_TYPE_GPU);
}

static int is_pocl(cl_platform_id platform) {
  char name[256];
  require(!clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, NULL));
  return strstr(name, "Portable") != NULL;
}

int main(int count, char **words) {
  const char *how = count > 1 ? words[1] : "";
  cl_platform_id platforms[8];
  cl_uint platform_count;
  require(!clGetPlatformIDs(8, platforms, &platform_count));
  for (cl_uint i = 0; i < platform_count; i++) {
    cl_device_id listed;
    if (!strcmp(how, "asks"))
      clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_GPU, 1, &listed, NULL); // asks
    if (!strcmp(how, "one_platform") && !is_pocl(platforms[i])) continue;
    require(!clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &listed, NULL)); // lists
    if (is_gpu(listed) == !strcmp(how, "gpu")) device = listed;
  }
  use_device();
  for (int i = 0; i < 3; i++) LAUNCH();
  WAIT();
}
