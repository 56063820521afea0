// gputrace's own calls of HIP, the devices in use, and which one a stream belongs to.
#pragma once

#include "hip_functions.h"
#include "hooks/common/transfer_rows.h"

// Calls a function, uncounted. Before ROCm 7 every call overwrites the thread's last error, so make
// none after a call of the program's has failed.
#define HIP(symbol, ...)                                                                           \
  own_status(REAL_##symbol ? ((int (*)())REAL_##symbol)(__VA_ARGS__) : HIP_NOT_SUPPORTED)

// Keeps a failure of ours from the program's hipGetLastError.
static inline int own_status(int status) {
  if (status && status != HIP_NOT_READY && REAL_hipGetLastError) REAL_hipGetLastError();
  return status;
}

// Stands for stream 0, as hipStreamLegacy does. Older runtimes do not know it.
#define LEGACY_STREAM ((void *)1)
#define PER_THREAD_STREAM ((void *)2)

struct hip_gpu {
  int ordinal;
  struct device *device;  // NULL in the one that stands for an unknown device
  atomic_bool has_memory; // of the program's, ever
  struct transfer_rows transfers;
};

// Neither returns NULL. The default streams are the current device's.
struct hip_gpu *hip_gpu_at(int ordinal);
struct hip_gpu *hip_gpu_of(const struct call *call, void *stream);

// Negative if it is not known.
int hip_ordinal_of(void *stream);

// Such as 60342134 for 6.3. Some structures, enumerations and waits changed with it.
int hip_version(void);

enum {
  HIP_5_3 = 50300000,
  HIP_5_4 = 50400000,
  HIP_5_6 = 50600000,
  HIP_6 = 60000000,
  HIP_7 = 70000000
};

static inline struct work *hip_transfer_row(struct hip_gpu *gpu, enum work_kind kind) {
  return transfer_row(&gpu->transfers, &hip_api, gpu->device, kind);
}
