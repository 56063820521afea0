#include "tests/apis/opencl/rig.h"
#include "tests/library/device_times/gpu.h"

static struct rig rig;
static cl_command_queue queues[QUEUES];

void gpu_open(void) {
  rig = rig_open();
  for (int i = 0; i < QUEUES; i++)
    queues[i] = MADE(clCreateCommandQueue, rig.context, rig.device, 0);
}

void *gpu_kernel(const char *name) { return MADE(clCreateKernel, rig.program, name); }

void gpu_launch(int queue, void *kernel, unsigned microseconds) {
  OK(clEnqueueNDRangeKernel(queues[queue], kernel, 1, NULL, &(size_t){microseconds}, NULL, 0, NULL,
                            NULL));
}

void gpu_wait(int queue) { OK(clFinish(queues[queue])); }
