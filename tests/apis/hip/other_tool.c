// A profiler that works as rocprof does: preloaded, it takes the runtime's one slot for a tracer.
// It also stands in front of a call. At exit it prints what it saw of the program's kernels.
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { DOMAIN_COMMANDS = 2, DISPATCH = 0 };

struct activity {
  uint32_t domain, kind, operation;
  uint64_t correlation, start_ns, end_ns, device, queue;
  const char *kernel;
};

static atomic_int kernels, allocations;

static int report(int domain, uint32_t operation, const struct activity *record) {
  if (domain != DOMAIN_COMMANDS || operation != DISPATCH) return -1;
  if (record && record->kernel && strstr(record->kernel, "short_kernel")) kernels++;
  return 0;
}

int hipMalloc(void **address, size_t bytes) {
  allocations++;
  return ((__typeof__(&hipMalloc))dlsym(RTLD_NEXT, "hipMalloc"))(address, bytes);
}

__attribute__((constructor)) static void attach(void) {
  void (*take_slot)(void *) = dlsym(RTLD_DEFAULT, "hipRegisterTracerCallback");
  if (take_slot) take_slot(report);
}

// The program launches one kernel for each allocation, and the runtime reports them late.
__attribute__((destructor)) static void tell(void) {
  for (int waited_ms = 0; kernels < allocations && waited_ms < 20000; waited_ms++) usleep(1000);
  printf("%d kernels, %d allocations\n", kernels, allocations);
}
