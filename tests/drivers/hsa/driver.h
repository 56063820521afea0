// A libhsa-runtime64.so.1 on which AMD's real HIP runtime works: two gfx900 devices in the host's
// memory. Kernels compute nothing. One with _250us in its name takes 250 us, or that for each block
// if _per_block follows, and the others take none. At exit it writes each kernel's count and time,
// as JSON, to the file that TEST_HSA_TALLY names. With TEST_HSA_NO_GPU set it has no GPU, and with
// TEST_HSA_IMAGES its GPUs have images, for which the runtime takes longer to start.
#pragma once

#include <hsa/amd_hsa_signal.h>
#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

// Cases of a switch that answers a query in `value`.
#define ANSWER(type, key, answer)                                                                  \
  case key:                                                                                        \
    *(type *)value = (answer);                                                                     \
    return HSA_STATUS_SUCCESS
#define BOOL(key, answer) ANSWER(bool, key, answer)
#define U16(key, answer) ANSWER(uint16_t, key, answer)
#define U32(key, answer) ANSWER(uint32_t, key, answer)
#define U64(key, answer) ANSWER(uint64_t, key, answer)
#define STR(key, answer)                                                                           \
  case key:                                                                                        \
    memcpy(value, answer, sizeof(answer));                                                         \
    return HSA_STATUS_SUCCESS
#define UNKNOWN(key)                                                                               \
  fprintf(stderr, "test driver: %s does not know %#x\n", __func__, (int)(key));                    \
  return HSA_STATUS_ERROR_INVALID_ARGUMENT

static inline uint64_t now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000ULL + time.tv_nsec;
}

static inline amd_signal_t *signal_of(hsa_signal_t signal) { return (amd_signal_t *)signal.handle; }

void signal_finish(hsa_signal_t signal, uint64_t start, uint64_t end);

void kernel_add(uint64_t object, const char *name);
// Counts one run, and returns how many nanoseconds it takes.
uint64_t kernel_run(const hsa_kernel_dispatch_packet_t *packet);
