#include "devices/opencl/loader.h"
#include "devices/describe.h"

#include <dlfcn.h>

static void *library;

void *opencl_lookup(const char *name) { return dlsym(library, name); }

bool opencl_succeeded(const char *function, cl_int status) {
  if (status == CL_PLATFORM_NOT_FOUND_KHR) return device_fail("no OpenCL platform is installed");
  return status == CL_SUCCESS || device_fail("%s failed with error %d", function, status);
}

static bool list_platform(struct inventory *inventory, cl_platform_id platform) {
  cl_uint count = 0;
  cl_int status = CALL_OR(CL_INVALID_OPERATION, opencl_lookup, clGetDeviceIDs, platform,
                          CL_DEVICE_TYPE_ALL, 0, NULL, &count);
  if (status == CL_DEVICE_NOT_FOUND) return true;
  if (!opencl_succeeded("clGetDeviceIDs", status)) return false;
  if (!count) return true;
  cl_device_id devices[count];
  if (!OPENCL_CALL(clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL, count, devices, NULL))
    return false;
  for (cl_uint i = 0; i < count; i++) {
    struct found_device *found = inventory_add(inventory, &opencl_vendor, devices[i]);
    if (!found) return false;
    opencl_describe_device(opencl_lookup, devices[i], &found->description);
    device_property_set(&found->description, PROPERTY_DEVICE_ID, found->number);
  }
  return true;
}

// One broken platform does not hide the others.
static bool list(struct inventory *inventory) {
  cl_uint count = 0;
  if (!OPENCL_CALL(clGetPlatformIDs, 0, NULL, &count)) return false;
  if (!count) return true;
  cl_platform_id platforms[count];
  if (!OPENCL_CALL(clGetPlatformIDs, count, platforms, NULL)) return false;
  bool whole = true;
  for (cl_uint i = 0; i < count; i++) whole &= list_platform(inventory, platforms[i]);
  return whole;
}

const struct vendor opencl_vendor = {"opencl", "libOpenCL.so.1", &library, list};
