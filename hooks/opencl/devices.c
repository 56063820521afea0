// From OpenCL's devices and contexts to the profile's devices, and how the program chose them.

#include <stdlib.h>
#include <string.h>

#include "devices/describe.h"
#include "hooks/opencl/opencl.h"
#include "preload/record/choices.h"

// A loader that is reached only through its layer may have no handle for dlsym to search.
static void *find_symbol(const char *name) {
  if (!strcmp(name, "clGetDeviceInfo")) return DRIVER(clGetDeviceInfo);
  if (!strcmp(name, "clGetDeviceIDs")) return DRIVER(clGetDeviceIDs);
  if (!strcmp(name, "clGetPlatformIDs")) return DRIVER(clGetPlatformIDs);
  return library_symbol(&opencl_library, name);
}

struct device *opencl_device(cl_device_id id) {
  for (cl_device_id parent;
       (parent = INFO(cl_device_id, clGetDeviceInfo, id, CL_DEVICE_PARENT_DEVICE)) && parent != id;)
    id = parent;
  struct device *device = device_find(&opencl_api, (uintptr_t)id);
  if (device || !id) return device;
  struct device_description description;
  opencl_describe_device(find_symbol, id, &description);
  return device_add(&opencl_api, (uintptr_t)id, &description);
}

struct device_list {
  cl_device_id *ids; // from malloc
  size_t count;
};

static struct device_list devices_of(cl_context context) {
  size_t size = 0;
  DRIVER(clGetContextInfo)(context, CL_CONTEXT_DEVICES, 0, NULL, &size);
  cl_device_id *ids = size ? malloc(size) : NULL;
  bool listed = ids && !DRIVER(clGetContextInfo)(context, CL_CONTEXT_DEVICES, size, ids, NULL);
  return (struct device_list){ids, listed ? size / sizeof *ids : 0};
}

SLOW_PATH static struct device *only_device_of(cl_context context) {
  struct device_list list = devices_of(context);
  struct device *only = list.count ? opencl_device(list.ids[0]) : NULL;
  for (size_t i = 1; i < list.count; i++)
    if (opencl_device(list.ids[i]) != only) only = NULL;
  free(list.ids);
  return only;
}

struct device *opencl_device_of_context(struct thread *thread, cl_context context) {
  static char several;
  void **cached = handle_cache_slot(thread, context, &several);
  if (UNLIKELY(!*cached)) *cached = (void *)only_device_of(context) ?: &several;
  return *cached == &several ? NULL : *cached;
}

static bool is_gpu(cl_device_id id) {
  return INFO(cl_device_type, clGetDeviceInfo, id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU;
}

static void note_not_found(const struct call *call, cl_device_type type, cl_int status) {
  cl_device_type kinds = CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_DEFAULT;
  if (status == CL_DEVICE_NOT_FOUND && (type & kinds) == CL_DEVICE_TYPE_GPU) gpu_not_found(call);
}

cl_int on_clGetDeviceIDs(struct call *call, cl_platform_id platform, cl_device_type type,
                         cl_uint room, cl_device_id *ids, cl_uint *count) {
  // With neither a list nor a count the call must fail, as it would untraced.
  cl_uint own_count = 0;
  if (ids && !count) count = &own_count;
  cl_int status = forward_clGetDeviceIDs(call, platform, type, room, ids, count);
  note_not_found(call, type, status);
  if (status || !ids) return status;
  bool any_gpu = false;
  for (cl_uint i = 0; i < room && i < *count; i++) any_gpu |= is_gpu(ids[i]);
  if (any_gpu)
    gpu_listed();
  else
    listed_no_gpu(call);
  return status;
}

// Asking a platform for its devices can start its driver. So the others are asked only if the
// program has no GPU, where what they hold is the point.
static void record_host_gpus(cl_device_id chosen) {
  enum { MOST_PLATFORMS = 16 };
  cl_platform_id platforms[MOST_PLATFORMS] = {
      INFO(cl_platform_id, clGetDeviceInfo, chosen, CL_DEVICE_PLATFORM)};
  cl_uint platform_count = 1, gpu_count = 0;
  if (!is_gpu(chosen) && DRIVER(clGetPlatformIDs)(MOST_PLATFORMS, platforms, &platform_count))
    return;
  char name[256] = "";
  for (cl_uint i = 0; i < platform_count && i < MOST_PLATFORMS && platforms[i]; i++) {
    cl_device_id first;
    cl_uint count = 0;
    if (DRIVER(clGetDeviceIDs)(platforms[i], CL_DEVICE_TYPE_GPU, 1, &first, &count) || !count)
      continue;
    if (!gpu_count) DRIVER(clGetDeviceInfo)(first, CL_DEVICE_NAME, sizeof name - 1, name, NULL);
    gpu_count += count;
  }
  host_gpus_record(&opencl_api, gpu_count, *name ? name : NULL);
}

static cl_context context_created(const struct call *call, cl_context context) {
  static PER_PROCESS atomic_bool has_counted_gpus;
  if (!context) return NULL;
  object_made(call, OBJECT_CONTEXT, context);
  handle_cache_invalidate();
  struct device_list list = devices_of(context);
  for (size_t i = 0; i < list.count; i++) device_chosen(call, opencl_device(list.ids[i]));
  if (list.count && !atomic_exchange(&has_counted_gpus, true)) record_host_gpus(list.ids[0]);
  free(list.ids);
  return context;
}

typedef void error_callback(const char *text, const void *details, size_t size, void *data);

cl_context on_clCreateContext(struct call *call, const cl_context_properties *properties,
                              cl_uint count, const cl_device_id *ids, error_callback *callback,
                              void *data, cl_int *status) {
  return context_created(
      call, forward_clCreateContext(call, properties, count, ids, callback, data, status));
}

cl_context on_clCreateContextFromType(struct call *call, const cl_context_properties *properties,
                                      cl_device_type type, error_callback *callback, void *data,
                                      cl_int *status) {
  cl_int own_status = CL_SUCCESS;
  if (!status) status = &own_status;
  cl_context context =
      forward_clCreateContextFromType(call, properties, type, callback, data, status);
  if (!context) note_not_found(call, type, *status);
  return context_created(call, context);
}
