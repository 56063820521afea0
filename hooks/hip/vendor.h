// As much of HIP's binary interface as the wrappers need. No one version of its headers describes
// ROCm 5 to 7, and they come only with the runtime. Every handle is a plain pointer here.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "preload/route/function.h"

enum {
  HIP_OUT_OF_MEMORY = 2,
  HIP_DEINITIALIZED = 4,
  HIP_NOT_READY = 600,
  HIP_PEER_ACCESS_ALREADY_ENABLED = 704,
  HIP_NOT_SUPPORTED = 801,
  HIP_CAPTURE_INVALIDATED = 901,
  HIP_CAPTURE_UNJOINED = 904,
};

enum copy_kind { HOST_TO_HOST, HOST_TO_DEVICE, DEVICE_TO_HOST, DEVICE_TO_DEVICE, BY_ADDRESS };

// hiprtcResult
enum { HIPRTC_OUT_OF_MEMORY = 1, HIPRTC_INTERNAL_ERROR = 11 };

// hipGraphNodeType, as HIP 6 numbers it.
enum hip_node_type {
  NODE_KERNEL,
  NODE_COPY,
  NODE_FILL,
  NODE_CHILD = 4,
  NODE_EMPTY,
  NODE_ALLOCATION = 10,
  NODE_FREE,
  NODE_FROM_SYMBOL,
  NODE_TO_SYMBOL,
};

enum {
  HIP_PER_THREAD_STREAM = FUNCTION_HOOK_FLAG,      // an _spt twin
  HIP_TELLS_LAST_ERROR = FUNCTION_HOOK_FLAG << 1U, // its result is another call's
  HIP_MAY_RUN_IN_CALL = FUNCTION_HOOK_FLAG << 2U,  // its command may be done when it returns
};

// HIP can be built on CUDA, OpenCL or Level Zero, and they on it. A call of HIP's takes their
// levels too, so that only the API that the program called counts anything.
#define HIP_LEVELS                                                                                 \
  (LEVEL_HIP | LEVEL_CUDA_RUNTIME | LEVEL_CUDA_DRIVER | LEVEL_OPENCL | LEVEL_LEVEL_ZERO)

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

// hipMemLocation
struct hip_location {
  int type, ordinal;
};

enum { LOCATION_DEVICE = 1 };

// hipChannelFormatDesc
struct hip_channels {
  int bits[4], kind;
};

// One end of a hipMemcpy3DParms: an array, or else memory.
struct hip_box_end {
  void *array;
  size_t x, y, z;
  struct hip_pitched memory;
};

// hipMemcpy3DParms
struct hip_copy_3d {
  struct hip_box_end from, to;
  struct hip_extent extent;
  int kind;
};

// hipMemcpy3DPeerParms
struct hip_peer_copy_3d {
  struct {
    struct hip_box_end end;
    int device;
  } from, to;
  struct hip_extent extent;
};

// hipMemcpy3DBatchOp
struct hip_batched_copy_3d {
  struct hip_operand {
    enum { OPERAND_POINTER = 1, OPERAND_ARRAY } type;
    void *address_or_array;
    uint64_t rest[3];
  } from, to;
  struct hip_extent extent;
  int order, flags;
};

// What an end of the next two is, by its hipMemoryType.
struct hip_typed_end {
  int type;
  void *host, *device, *array;
};

// hip_Memcpy2D
struct hip_driver_copy_2d {
  struct {
    size_t x, y;
    struct hip_typed_end end;
    size_t pitch;
  } from, to;
  size_t width, height;
};

// HIP_MEMCPY3D, whose numbers were narrower before HIP 6.
#define HIP_DRIVER_COPY_3D(number)                                                                 \
  struct {                                                                                         \
    struct {                                                                                       \
      number x, y, z, level;                                                                       \
      struct hip_typed_end end;                                                                    \
      number pitch, height;                                                                        \
    } from, to;                                                                                    \
    number width, height, depth;                                                                   \
  }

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

// hipGraphNodeParams
struct hip_any_node {
  int type, reserved[3];
  union {
    struct hip_kernel_node kernel;
    struct {
      int flags[4];
      struct hip_copy_3d copy;
    };
    struct hip_fill_node fill;
    void *child;
  };
};

// hipLaunchParams
struct hip_launch {
  void *function;
  struct dim3 grid, block;
  void **arguments;
  size_t shared;
  void *stream;
};

// hipFunctionLaunchParams
struct hip_function_launch {
  void *function;
  struct dim3 grid, block;
  unsigned shared;
  void *stream, **arguments;
};

// The start of hipLaunchConfig_t, and of HIP_LAUNCH_CONFIG, which differs in the width of `shared`.
struct hip_launch_config {
  struct dim3 grid, block;
  size_t shared;
  void *stream;
};

// HIP_ARRAY_DESCRIPTOR
struct hip_flat_array {
  size_t width, height;
  unsigned format, channels;
};

// HIP_ARRAY3D_DESCRIPTOR
struct hip_array {
  struct hip_extent extent;
  unsigned format, channels, flags;
};

extern const struct api hip_api;

// The ordinal of the thread's current device, plus 1. Whatever may change that device zeroes it.
extern PER_THREAD int hip_known_device;

// What a wrapper returns if the process has no real function.
int hip_missing(const char *symbol);
