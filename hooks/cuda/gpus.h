// The CUDA devices in use, and which one a context or a stream belongs to.
#pragma once

#include "hooks/common/transfer_rows.h"
#include "hooks/cuda/driver.h"

enum { GPU_LIMIT = 256 };

struct gpu {
  struct device *device; // NULL in the one that stands for an unknown device
  struct transfer_rows transfers;
};

// By ordinal; NULL until used.
extern struct gpu *_Atomic gpus[GPU_LIMIT];
// Set where the process sees one device, which spares every question about contexts and streams.
extern struct gpu *_Atomic only_gpu;

// 0 until the program has initialised the driver.
int gpu_count(void);

// None of these returns NULL.
struct gpu *gpu_at(int ordinal);
struct gpu *gpu_of_context(CUcontext context);
struct gpu *gpu_of_stream_among_several(struct thread *thread, CUstream stream);

static inline struct gpu *gpu_of_stream(const struct call *call, CUstream stream) {
  struct gpu *only = atomic_load_explicit(&only_gpu, memory_order_acquire);
  return only ? only : gpu_of_stream_among_several(call->thread, stream);
}

static inline struct gpu *gpu_current(const struct call *call) { return gpu_of_stream(call, NULL); }

static inline struct work *gpu_transfer_row(struct gpu *gpu, enum work_kind kind) {
  return transfer_row(&gpu->transfers, &cuda_api, gpu->device, kind);
}

// Before a stream is destroyed: the next one at its address may be another device's.
void stream_ending(void);

CUcontext context_current(void);
// For a driver that cannot be asked which is current.
void context_made_current(CUcontext context);
