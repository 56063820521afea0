// host LIBPYTHON SCRIPT...: embeds Python, and starts it afresh for each script's text.
// With an empty LIBPYTHON, Python is linked into the program. Scripts allocate with sys.leak(size).

#include <dlfcn.h>
#include <stdio.h>

#include "hooks/opencl/vendor.h"

#define PYTHON(result, name, ...) ((result(*)(__VA_ARGS__))dlsym(python, name))

enum { TAKES_ONE_ARGUMENT = 8 };

static void *python;
static cl_context context;

void allocate(size_t size) { clCreateBuffer(context, 0, size, NULL, NULL); }

static void *leak(void *self, void *size) {
  (void)self;
  allocate(PYTHON(long, "PyLong_AsLong", void *)(size));
  return PYTHON(void *, "PyLong_FromLong", long)(0);
}

static int run_script(const char *text) {
  static struct {
    const char *name;
    void *(*function)(void *, void *);
    int flags;
    const char *help;
  } method = {"leak", leak, TAKES_ONE_ARGUMENT, NULL};
  PYTHON(void, "Py_Initialize", void)();
  void *function = PYTHON(void *, "PyCFunction_NewEx", void *, void *, void *)(&method, NULL, NULL);
  PYTHON(int, "PySys_SetObject", const char *, void *)("leak", function);
  int failed = PYTHON(int, "PyRun_SimpleString", const char *)(text);
  return PYTHON(int, "Py_FinalizeEx", void)() || failed;
}

int main(int count, char **arguments) {
  cl_platform_id platform;
  cl_device_id device;
  clGetPlatformIDs(1, &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  allocate(1);
  python = dlopen(*arguments[1] ? arguments[1] : NULL, RTLD_NOW | RTLD_LOCAL);
  if (!python) return fputs(dlerror(), stderr), 1;
  for (int i = 2; i < count; i++) {
    if (run_script(arguments[i])) return 1;
    allocate(2);
  }
  allocate(3);
  dlclose(python);
  allocate(5);
  return 0;
}
