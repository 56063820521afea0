#include "check.h"

extern "C" {
int roctxRangePushA(const char *name);
int roctxRangePop();
uint64_t roctxRangeStartA(const char *name);
void roctxRangeStop(uint64_t id);
}

__global__ void step_1000us() {}

int main() {
  step_1000us<<<1, 64>>>();
  uint64_t epoch = roctxRangeStartA("epoch");
  for (int i = 0; i < 3; i++) {
    printf("%d\n", roctxRangePushA("step"));
    step_1000us<<<1, 64>>>();
    step_1000us<<<1, 64>>>();
    printf("%d\n", roctxRangePop());
  }
  roctxRangeStop(epoch);
  OK(hipDeviceSynchronize());
}
