// Launch shapes, programs, maps and probes.
#include "tests/apis/opencl/rig.h"

static struct rig rig;
static cl_mem buffer;

static cl_program with_source(const char *source) {
  return MADE(clCreateProgramWithSource, rig.context, 1, &source, NULL);
}

static void shapes(void) {
  cl_kernel bump = rig_kernel(&rig, "bump", buffer);
  for (int i = 0; i < 3; i++)
    OK(clEnqueueNDRangeKernel(rig.queue, bump, 2, NULL, (size_t[]){32, 6}, (size_t[]){8, 2}, 0,
                              NULL, NULL));
  OK(clEnqueueNDRangeKernel(rig.queue, bump, 1, NULL, &(size_t){100}, NULL, 0, NULL, NULL));
  OK(clFinish(rig.queue));
}

// Three programs, of which the last is the first again.
static void programs(void) {
  for (int i = 0; i < 3; i++) {
    rig.program = with_source("kernel void set(global int *a) { *a = VALUE; }");
    OK(clBuildProgram(rig.program, 0, NULL, i == 1 ? "-DVALUE=1" : "-DVALUE=2", NULL, NULL));
    cl_kernel set = rig_kernel(&rig, "set", buffer);
    rig_launch(rig.queue, set, NULL);
    OK(clFinish(rig.queue) || clReleaseKernel(set) || clReleaseProgram(rig.program));
  }
}

static void *map(cl_map_flags flags, size_t offset, size_t size) {
  return MADE(clEnqueueMapBuffer, rig.queue, buffer, CL_TRUE, flags, offset, size, 0, NULL, NULL);
}

static void maps(void) {
  void *pointers[] = {map(CL_MAP_READ, 0, 100), map(CL_MAP_WRITE_INVALIDATE_REGION, 1024, 200),
                      map(CL_MAP_READ | CL_MAP_WRITE, 2048, 400), map(CL_MAP_READ, 3072, 800)};
  printf("%d\n", clEnqueueUnmapMemObject(rig.queue, buffer, pointers[1], 1, NULL, NULL));
  for (int i = 0; i < 3; i++)
    OK(clEnqueueUnmapMemObject(rig.queue, buffer, pointers[i], 0, NULL, NULL));
  OK(clFinish(rig.queue));
}

static void asks_for_kernels(void) {
  printf("%p\n", (void *)clCreateKernel(rig.program, "_attribute", NULL));
  printf("%p\n", (void *)clCreateKernel(rig.program, "misspelt", NULL));
}

int main(int argc, char **argv) {
  (void)argc;
  rig = rig_open();
  buffer = rig_buffer(&rig, 4096);
  return RUN_SCENARIO(argv[1], SCENARIO(shapes), SCENARIO(programs), SCENARIO(maps),
                      SCENARIO(asks_for_kernels));
}
