// Prints the nanoseconds that one OpenCL operation takes.
#include "tests/bench/call_cost.h"
#include "tests/apis/opencl/rig.h"

static struct rig rig;

static void *work(void *unused) {
  cl_command_queue queue = MADE(clCreateCommandQueue, rig.context, rig.device, 0);
  cl_mem buffer = rig_buffer(&rig, 4096);
  cl_kernel kernel = rig_kernel(&rig, "bump", buffer);
  char data[64] = {0};
  for (long i = 1; i <= count; i++) {
    switch (operation) {
    case ARG: OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer)); continue;
    case LAUNCH: rig_launch(queue, kernel, NULL); break;
    case COPY:
      OK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, sizeof data, data, 0, NULL, NULL));
      break;
    default: OK(clReleaseMemObject(rig_buffer(&rig, 4096))); continue;
    }
    if (i % COMMANDS_PER_WAIT == 0) OK(clFinish(queue));
  }
  OK(clFinish(queue));
  OK(clReleaseMemObject(buffer));
  return unused;
}

int main(int argc, char **argv) {
  read_arguments(argc, argv);
  rig = rig_open();
  time_threads(work);
}
