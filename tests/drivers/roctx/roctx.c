// Takes the place of ROCTx's library, which neither Debian nor conda-forge has. It prints each
// call.
#include <stdint.h>
#include <stdio.h>

static int depth;

int roctxRangePushA(const char *name) {
  printf("push %s\n", name);
  return depth++;
}

int roctxRangePop(void) {
  puts("pop");
  return --depth;
}

uint64_t roctxRangeStartA(const char *name) {
  printf("start %s\n", name);
  return 41;
}

void roctxRangeStop(uint64_t id) { printf("stop %lu\n", id); }
