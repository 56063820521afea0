#include <hip/hip_runtime.h>

extern "C" __global__ void loaded_1500us() {}
extern "C" __global__ void tick() {}
extern "C" __global__ void work_1us_per_block() {}
extern "C" {
__device__ char table[512];
}
