// Forks, threads and ways to end.
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/apis/cuda/check.h"
#include "tests/scenario.h"

static CUdeviceptr allocate_and_launch(size_t bytes, const char *kernel) {
  CUdeviceptr address;
  OK(cuMemAlloc(&address, bytes)); // the allocation
  launch(load_kernel(kernel), NULL);
  return address;
}

static void forks(void) {
  use_device(0);
  CUfunction inherited = load_kernel("inherited");
  launch(inherited, NULL);
  CUdeviceptr address = allocate_and_launch(100, "parent");
  for (int works = 0; works < 2; works++) {
    if (!fork()) {
      if (works) {
        launch(inherited, NULL);
        allocate_and_launch(7, "child");
        OK(cuMemFree(address));
      }
      exit(0);
    }
    int status;
    wait(&status);
    SHOW(status);
  }
  OK(cuMemFree(address));
}

static void exits_while_capturing(void) {
  use_device(0);
  allocate_and_launch(100, "pending");
  OK(cuStreamBeginCapture(CU_STREAM_PER_THREAD, CU_STREAM_CAPTURE_MODE_GLOBAL));
  launch(load_kernel("captured"), CU_STREAM_PER_THREAD);
  exit(3);
}

static void killed(void) {
  use_device(0);
  allocate_and_launch(100, "pending");
  raise(SIGKILL);
}

static CUdeviceptr freed_late;

static void like_the_runtime(void) {
  OK(cuMemFree(freed_late));
  OK(cuDevicePrimaryCtxRelease(0));
}

static void released_at_exit(void) {
  use_device(0);
  atexit(like_the_runtime);
  allocate_and_launch(100, "leaks");
  OK(cuMemAlloc(&freed_late, 5000));
}

static void *churn(void *number) {
  CUmemAllocationProp where = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                               .location.type = CU_MEM_LOCATION_TYPE_DEVICE};
  char name[16];
  snprintf(name, sizeof name, "thread_%ld", (long)number);
  for (int round = 0; round < 300; round++) {
    CUcontext context;
    CUmodule module;
    CUfunction kernel;
    OK(cuCtxCreate(&context, NULL, 0, round % 2));
    OK(cuModuleLoadData(&module, name));
    OK(cuModuleGetFunction(&kernel, module, name));
    for (int i = 0; i < 20; i++) {
      CUdeviceptr address;
      CUmemGenericAllocationHandle handle;
      OK(cuMemAlloc(&address, 64 + (long)number));
      OK(cuMemCreate(&handle, 64, &where, 0));
      launch(kernel, NULL);
      OK(cuMemRelease(handle));
      if (i) OK(cuMemFree(address));
    }
    OK(cuModuleUnload(module));
    OK(cuCtxDestroy(context));
  }
  return NULL;
}

static void threads(void) {
  OK(cuInit(0));
  pthread_t thread[4];
  pthread_attr_t small;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, PTHREAD_STACK_MIN);
  for (long i = 0; i < 4; i++) OK(pthread_create(&thread[i], &small, churn, (void *)i));
  for (long i = 0; i < 4; i++) OK(pthread_join(thread[i], NULL));
}

SCENARIOS_MAIN(SCENARIO(forks), SCENARIO(exits_while_capturing), SCENARIO(killed),
               SCENARIO(released_at_exit), SCENARIO(threads))
