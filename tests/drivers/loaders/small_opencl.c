// A libOpenCL with one function and no queries, which takes layers as Khronos' loader has since
// 2026: only through clInitLayerWithProperties.
#include <dlfcn.h>
#include <stdlib.h>

#include "hooks/opencl/vendor.h"

typedef cl_int init_function(cl_uint count, const cl_icd_dispatch *target, cl_uint *count_ret,
                             const cl_icd_dispatch **layer_ret, const void *properties);

static cl_mem create(cl_context context, cl_mem_flags flags, size_t size, void *host,
                     cl_int *status) {
  static long object[8];
  (void)context, (void)flags, (void)size, (void)host, (void)status;
  return (cl_mem)object;
}

static const cl_icd_dispatch own_table = {.clCreateBuffer = create};
static const cl_icd_dispatch *table = &own_table;
static cl_int (*deinit)(void);

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                      cl_int *status) {
  const char *path = getenv("USE_LAYERS") ? getenv("OPENCL_LAYERS") : NULL;
  void *layer = path && table == &own_table ? dlopen(path, RTLD_NOW) : NULL;
  init_function *init = layer ? dlsym(layer, "clInitLayerWithProperties") : NULL;
  if (init && !init(sizeof own_table / sizeof(void *), &own_table, &(cl_uint){0}, &table, NULL))
    deinit = dlsym(layer, "clDeinitLayer");
  return table->clCreateBuffer(context, flags, size, host, status);
}

__attribute__((destructor)) static void end_layer(void) {
  if (table != &own_table && (!deinit || deinit())) abort();
}
