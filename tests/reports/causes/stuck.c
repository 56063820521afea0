// A blocking read behind a user event that is never set.
#include <CL/cl.h>
#include <stdio.h>

static void read_result(cl_command_queue queue, cl_mem buffer, cl_event gate) {
  char byte;
  if (clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 1, &byte, 1, &gate, NULL)) // never returns
    puts("failed");
}

int main(void) {
  cl_platform_id platform;
  cl_device_id device;
  clGetPlatformIDs(1, &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
  cl_mem buffer = clCreateBuffer(context, 0, 1, NULL, NULL);
  puts(""), fflush(stdout);
  read_result(queue, buffer, clCreateUserEvent(context, NULL)); // its caller
  return 1;
}
