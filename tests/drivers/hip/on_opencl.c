// The runtime as one that is built on OpenCL, as chipStar is. It has no events.
#include "tests/apis/opencl/rig.h"
#include "tests/drivers/hip/runtime.h"

static struct rig rig;
static cl_mem buffer; // the only one

int hipMalloc(void **address, size_t bytes) {
  rig = rig_open();
  buffer = rig_buffer(&rig, bytes);
  *address = malloc(bytes);
  return 0;
}

int hipFree(void *address) {
  free(address);
  return clReleaseMemObject(buffer);
}

int hipMemcpyHtoD(void *to, const void *from, size_t bytes) {
  return clEnqueueWriteBuffer(rig.queue, buffer, CL_TRUE, 0, bytes, from, 0, NULL, NULL);
}

int hipStreamSynchronize(void *stream) { return clFinish(rig.queue); }

int hipLaunchKernel(const void *name, struct dimensions grid, struct dimensions block,
                    void **arguments, size_t shared, void *stream) {
  cl_kernel kernel = rig_kernel(&rig, name, buffer);
  rig_launch(rig.queue, kernel, NULL);
  return clReleaseKernel(kernel);
}
