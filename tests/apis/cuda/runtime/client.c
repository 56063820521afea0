// A user of the runtime, built both as a program and as a plugin.
#include "tests/drivers/cudart/cudart.h"

void work(const char *kernel) {
  static char host[256];
  void *device, *refused;
  dim3 one = {1, 1, 1};
  __cudaRegisterFunction(kernel);
  OK(cudaMalloc(&device, sizeof host));                                // allocates
  EXPECT(cudaErrorMemoryAllocation, cudaMalloc(&refused, 1ULL << 40)); // is refused
  OK(cudaMemcpy(device, host, sizeof host, cudaMemcpyDefault));
  for (int i = 0; i < 3; i++) OK(cudaLaunchKernel(kernel, one, one, NULL, 0, NULL));
  OK(cudaDeviceSynchronize());
  OK(cudaFree(device));
}

int main(void) { work("linked"); }
