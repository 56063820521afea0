// One small job, done through the linked functions or through those that dlsym gives.
#include <dlfcn.h>

#include "tests/apis/opencl/rig.h"

#ifdef LOOKS_UP
static void *loader;
#define CL(function) ((__typeof__(&(function)))dlsym(loader, #function))
#else
#define CL(function) function
#endif

int client_run(const char *loader_name) {
#ifdef LOOKS_UP
  OK(!(loader = dlopen(loader_name, RTLD_NOW)));
#endif
  (void)loader_name;
  cl_platform_id platform;
  cl_device_id device;
  int value = 40;
  OK(CL(clGetPlatformIDs)(1, &platform, NULL));
  OK(CL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
  cl_context context = MADE(CL(clCreateContext), NULL, 1, &device, NULL, NULL);
  cl_command_queue queue = MADE(CL(clCreateCommandQueueWithProperties), context, device, NULL);
  cl_program program =
      MADE(CL(clCreateProgramWithSource), context, 1, &(const char *){RIG_SOURCE}, NULL);
  OK(CL(clBuildProgram)(program, 0, NULL, "", NULL, NULL));
  cl_kernel kernel = MADE(CL(clCreateKernel), program, "bump");
  cl_mem buffer = CL(clCreateBuffer)(context, 0, 4096, NULL, NULL); // the leak
  OK(CL(clSetKernelArg)(kernel, 0, sizeof buffer, &buffer));
  OK(CL(clEnqueueWriteBuffer)(queue, buffer, CL_FALSE, 0, sizeof value, &value, 0, NULL, NULL));
  for (int i = 0; i < 2; i++) OK(CL(clEnqueueTask)(queue, kernel, 0, NULL, NULL));
  OK(CL(clEnqueueReadBuffer)(queue, buffer, CL_TRUE, 0, sizeof value, &value, 0, NULL, NULL));
  printf("%d\n", value);
  return 0;
}

#ifdef IS_PROGRAM
int main(int argc, char **argv) { return client_run(argv[argc - 1]); }
#endif
