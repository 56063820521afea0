#include <dlfcn.h>

#include "check.h"

extern "C" {
int roctxRangePushA(const char *name);
int roctxRangePop();
uint64_t roctxRangeStartA(const char *name);
void roctxRangeStop(uint64_t id);
}

__global__ void step_1000us() {}

// With an argument, it looks the functions up in that library.
#define ROCTX(name) (library ? (decltype(&name))dlsym(library, #name) : name)

int main(int count, char **arguments) {
  void *library = count > 1 ? dlopen(arguments[1], RTLD_NOW) : nullptr;
  step_1000us<<<1, 64>>>();
  uint64_t epoch = ROCTX(roctxRangeStartA)("epoch");
  for (int i = 0; i < 3; i++) {
    printf("%d\n", ROCTX(roctxRangePushA)("step"));
    step_1000us<<<1, 64>>>();
    step_1000us<<<1, 64>>>();
    printf("%d\n", ROCTX(roctxRangePop)());
  }
  ROCTX(roctxRangeStop)(epoch);
  OK(hipDeviceSynchronize());
}
