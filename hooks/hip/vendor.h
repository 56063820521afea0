// As much of HIP's binary interface as the wrappers need. No one version of its headers describes
// ROCm 5 to 7, and they come only with the runtime. Every handle is a plain pointer here.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "preload/route/function.h"

enum {
  HIP_OUT_OF_MEMORY = 2,
  HIP_DEINITIALIZED = 4,
  HIP_NO_DEVICE = 100,
  HIP_NOT_READY = 600,
  HIP_PEER_ACCESS_ALREADY_ENABLED = 704,
  HIP_NOT_SUPPORTED = 801,
  HIP_CAPTURE_INVALIDATED = 901,
  HIP_CAPTURE_UNJOINED = 904,
};

enum copy_kind { HOST_TO_HOST, HOST_TO_DEVICE, DEVICE_TO_HOST, DEVICE_TO_DEVICE, BY_ADDRESS };

enum {
  HIP_PER_THREAD_STREAM = FUNCTION_HOOK_FLAG,      // an _spt twin
  HIP_TELLS_LAST_ERROR = FUNCTION_HOOK_FLAG << 1U, // its result is another call's
};

struct dim3 {
  uint32_t x, y, z;
};

struct hip_extent {
  size_t width, height, depth;
};

struct hip_pitched {
  void *address;
  size_t pitch, width, height;
};

struct hip_ipc_handle {
  char bytes[64];
};

// hipMemcpy3DParms
struct hip_copy_3d {
  struct {
    void *array;
    size_t x, y, z;
    struct hip_pitched memory;
  } from, to;
  struct hip_extent extent;
  int kind;
};

// hipKernelNodeParams
struct hip_kernel_node {
  struct dim3 block;
  void **extra, *function;
  struct dim3 grid;
  void **arguments;
  unsigned shared;
};

// hipMemsetParams
struct hip_fill_node {
  void *to;
  unsigned element_bytes;
  size_t height, pitch;
  unsigned value;
  size_t width;
};

// hipLaunchParams
struct hip_launch {
  void *function;
  struct dim3 grid, block;
  void **arguments;
  size_t shared;
  void *stream;
};

// The start of hipLaunchConfig_t, and of HIP_LAUNCH_CONFIG, which differs in the width of `shared`.
struct hip_launch_config {
  struct dim3 grid, block;
  size_t shared;
  void *stream;
};

extern const struct api hip_api;

// What a wrapper returns if the process has no real function.
int hip_missing(const char *symbol);
// Records a gap for a function whose memory or commands are in no total.
void hip_not_counted(const char *symbol);
