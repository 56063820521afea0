#include "devices/opencl/loader.h"
#include "devices/opencl/query.h"
#include "tools/latency/chasers/chasers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// A buffer has no lasting address, so links are offsets here.
static const char *kernel_source = //
    "kernel void chase(global uchar *chain, global ulong *end, ulong at, ulong loads) {\n"
    "  for (; loads; loads--) at = *(global ulong *)(chain + at);\n"
    "  *end = at;\n"
    "}\n";

enum { ARGUMENT_CHAIN, ARGUMENT_END, ARGUMENT_START, ARGUMENT_LOADS };
enum { USUAL_LINE_BYTES = 64, PAGE_BYTES = 65536 };

static cl_context context;
static cl_command_queue queue;
static cl_program program;
static cl_kernel kernel;
static cl_mem end_buffer;
static enum chase_memory allocated_memory;
static cl_mem chain_buffer; // device and pinned memory
static char *chain_pointer; // the other kinds

static bool is_buffer(void) {
  return allocated_memory == CHASE_DEVICE || allocated_memory == CHASE_PINNED;
}

static bool allocate(struct chaser *chaser, enum chase_memory memory, uint64_t bytes) {
  (void)chaser;
  allocated_memory = memory;
  if (is_buffer()) {
    cl_mem_flags flags = CL_MEM_READ_WRITE | (memory == CHASE_PINNED ? CL_MEM_ALLOC_HOST_PTR : 0);
    return OPENCL_CREATE(chain_buffer, clCreateBuffer, context, flags, bytes, NULL) &&
           OPENCL_CALL(clSetKernelArg, kernel, ARGUMENT_CHAIN, sizeof chain_buffer, &chain_buffer);
  }
  void *pointer = NULL;
  if (memory != CHASE_SYSTEM)
    pointer = CALL_OR(NULL, opencl_lookup, clSVMAlloc, context, CL_MEM_READ_WRITE, bytes, 0);
  else if (posix_memalign(&pointer, PAGE_BYTES, bytes))
    pointer = NULL;
  if (!pointer) return device_fail("out of memory");
  chain_pointer = pointer;
  return OPENCL_CALL(clSetKernelArgSVMPointer, kernel, ARGUMENT_CHAIN, chain_pointer);
}

static void release(struct chaser *chaser) {
  (void)chaser;
  if (is_buffer())
    OPENCL_CALL(clReleaseMemObject, chain_buffer);
  else if (allocated_memory == CHASE_SYSTEM)
    free(chain_pointer);
  else
    LOOK_UP(opencl_lookup, clSVMFree)(context, chain_pointer);
}

static bool write_links(struct chaser *chaser, uint64_t offset, const void *data, size_t bytes) {
  (void)chaser;
  if (is_buffer())
    return OPENCL_CALL(clEnqueueWriteBuffer, queue, chain_buffer, CL_TRUE, offset, bytes, data, 0,
                       NULL, NULL);
  char *place = chain_pointer + offset;
  bool needs_map = allocated_memory != CHASE_SYSTEM;
  if (needs_map &&
      !OPENCL_CALL(clEnqueueSVMMap, queue, CL_TRUE, CL_MAP_WRITE, place, bytes, 0, NULL, NULL))
    return false;
  memcpy(place, data, bytes);
  return !needs_map || OPENCL_CALL(clEnqueueSVMUnmap, queue, place, 0, NULL, NULL);
}

static bool prefetch(struct chaser *chaser, uint64_t bytes) {
  (void)chaser;
  const void *pointer = chain_pointer;
  size_t size = bytes;
  return OPENCL_CALL(clEnqueueSVMMigrateMem, queue, 1, &pointer, &size, 0, 0, NULL, NULL);
}

static bool read_time(cl_event event, cl_profiling_info name, cl_ulong *ns) {
  return OPENCL_CALL(clGetEventProfilingInfo, event, name, sizeof *ns, ns, NULL);
}

static bool launch(struct chaser *chaser, struct chase chase, struct chase_result *result) {
  (void)chaser;
  cl_ulong loads = chase.warm_loads + chase.timed_loads, began = 0, ended = 0;
  const size_t one = 1;
  cl_event event = NULL;
  if (!OPENCL_CALL(clSetKernelArg, kernel, ARGUMENT_START, sizeof chase.start, &chase.start) ||
      !OPENCL_CALL(clSetKernelArg, kernel, ARGUMENT_LOADS, sizeof loads, &loads) ||
      !OPENCL_CALL(clEnqueueNDRangeKernel, queue, kernel, 1, NULL, &one, &one, 0, NULL, &event))
    return false;
  bool done = OPENCL_CALL(clEnqueueReadBuffer, queue, end_buffer, CL_TRUE, 0, sizeof result->end,
                          &result->end, 0, NULL, NULL) &&
              OPENCL_CALL(clWaitForEvents, 1, &event) &&
              read_time(event, CL_PROFILING_COMMAND_START, &began) &&
              read_time(event, CL_PROFILING_COMMAND_END, &ended);
  result->ns = ended > began ? (double)(ended - began) : 0;
  result->cycles = NAN;
  return OPENCL_CALL(clReleaseEvent, event) && done;
}

static void close_chaser(struct chaser *chaser) {
  (void)chaser;
  OPENCL_CALL(clReleaseMemObject, end_buffer);
  OPENCL_CALL(clReleaseKernel, kernel);
  OPENCL_CALL(clReleaseProgram, program);
  OPENCL_CALL(clReleaseCommandQueue, queue);
  OPENCL_CALL(clReleaseContext, context);
}

static unsigned reachable_memories(struct opencl_query query) {
  int version = opencl_version(query);
  uint64_t sharing = version >= 200 ? opencl_number(query, CL_DEVICE_SVM_CAPABILITIES) : 0;
  unsigned memories = 1U << CHASE_DEVICE | 1U << CHASE_PINNED;
  if (sharing) memories |= 1U << CHASE_MANAGED;
  if (sharing && version >= 210) memories |= 1U << CHASE_MANAGED_PREFETCHED;
  if (sharing & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM) memories |= 1U << CHASE_SYSTEM;
  return memories;
}

static bool build_kernel(cl_device_id device) {
  return OPENCL_CREATE(context, clCreateContext, NULL, 1, &device, NULL, NULL) &&
         OPENCL_CREATE(queue, clCreateCommandQueue, context, device, CL_QUEUE_PROFILING_ENABLE) &&
         OPENCL_CREATE(program, clCreateProgramWithSource, context, 1, &kernel_source, NULL) &&
         OPENCL_CALL(clBuildProgram, program, 1, &device, "", NULL, NULL) &&
         OPENCL_CREATE(kernel, clCreateKernel, program, "chase") &&
         OPENCL_CREATE(end_buffer, clCreateBuffer, context, CL_MEM_WRITE_ONLY, sizeof(cl_ulong),
                       NULL) &&
         OPENCL_CALL(clSetKernelArg, kernel, ARGUMENT_END, sizeof end_buffer, &end_buffer);
}

struct chaser *opencl_open_chaser(const struct found_device *found) {
  if (!build_kernel(found->handle)) return NULL;
  struct opencl_query query = {LOOK_UP(opencl_lookup, clGetDeviceInfo), found->handle};
  uint64_t line_bytes = opencl_number(query, CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE);

  static struct chaser chaser;
  chaser = (struct chaser){
      .memories = reachable_memories(query),
      .free_bytes = opencl_number(query, CL_DEVICE_GLOBAL_MEM_SIZE),
      .largest_allocation = opencl_number(query, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
      .shares_host_memory = opencl_number(query, CL_DEVICE_HOST_UNIFIED_MEMORY),
      .line_bytes =
          line_bytes && line_bytes % sizeof(cl_ulong) == 0 ? line_bytes : USUAL_LINE_BYTES,
      .allocate = allocate,
      .write = write_links,
      .prefetch = prefetch,
      .launch = launch,
      .release = release,
      .close = close_chaser,
  };
  return &chaser;
}
