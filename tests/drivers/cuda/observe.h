// How a stand-in for CUPTI learns what the test driver runs.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The first four are in the order of 2 * (from a device) + (to a device).
enum direction {
  HOST_TO_HOST,
  HOST_TO_DEVICE,
  DEVICE_TO_HOST,
  DEVICE_TO_DEVICE,
  PEER,
  FILL,
  MIGRATE,
  DIRECTION_COUNT,
};

struct test_cuda_command {
  const char *kernel; // its name, which is never freed; NULL in a transfer
  enum direction direction;
  size_t bytes;
  int device, stream; // default streams are number 0
  bool from_graph;
  unsigned grid[3], block[3];
  int kernel_index;      // in the tally
  uint64_t start_ns, ns; // on CLOCK_MONOTONIC; both 0 if it takes no time
};

// The observer is called for each command that runs, on the thread that submitted it.
void test_cuda_observe(void (*observer)(const struct test_cuda_command *));
