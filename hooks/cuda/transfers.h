// Copies, fills and migrations. Each is described before its real call, from the arguments alone.
#pragma once

#include "hooks/cuda/streams.h"

// One end of a copy, as the call states it.
struct copy_end {
  CUmemorytype type;
  bool in_rows;      // the copied bytes are not one run
  uint64_t value;    // an address or an array
  uint64_t offset;   // in an array
  CUcontext context; // if the call names it
};

static inline struct copy_end in_host(const void *address) {
  return (struct copy_end){.type = CU_MEMORYTYPE_HOST, .value = (uintptr_t)address};
}

static inline struct copy_end in_device(CUdeviceptr address) {
  return (struct copy_end){.type = CU_MEMORYTYPE_DEVICE, .value = address};
}

static inline struct copy_end anywhere(CUdeviceptr address) {
  return (struct copy_end){.type = CU_MEMORYTYPE_UNIFIED, .value = address};
}

static inline struct copy_end in_array(CUarray array, size_t offset) {
  return (struct copy_end){
      .type = CU_MEMORYTYPE_ARRAY, .value = (uintptr_t)array, .offset = offset};
}

struct stream_transfer linear_copy(bool asynchronous, struct copy_end to, struct copy_end from,
                                   uint64_t bytes);
// These take NULL for a copy of nothing.
struct stream_transfer copy_2d(bool asynchronous, const CUDA_MEMCPY2D *copy);
struct stream_transfer copy_3d(bool asynchronous, const CUDA_MEMCPY3D *copy);
struct stream_transfer copy_3d_peer(bool asynchronous, const CUDA_MEMCPY3D_PEER *copy);
struct stream_transfer copy_3d_operation(const CUDA_MEMCPY3D_BATCH_OP *copy);

static inline struct stream_transfer fill(CUdeviceptr to, uint64_t bytes) {
  return (struct stream_transfer){WORK_FILL, {.bytes = bytes, .written.key = address_key(to)}};
}

static inline struct stream_transfer migration(uint64_t bytes, bool crosses_devices) {
  return (struct stream_transfer){WORK_MIGRATE,
                                  {.bytes = bytes, .crosses_devices = crosses_devices}};
}

// Around the real call of one transfer.
static inline struct stream_command transfer_begin(struct call *call, CUstream stream,
                                                   const struct stream_transfer *described) {
  cupti_start();
  return stream_transfer_begin(&cuda_streams, call, stream_of(call, stream), &described->transfer);
}

void transfer_end(struct stream_command *command, struct stream_transfer *described,
                  CUresult result);

// After the real call, for each transfer of a batch.
void batched_transfer_record(struct call *call, CUstream stream, struct stream_transfer described);
void copy_batch_record(struct call *call, CUstream stream, const CUdeviceptr *to,
                       const CUdeviceptr *from, const size_t *bytes, size_t count);
void copy_3d_batch_record(struct call *call, CUstream stream, const CUDA_MEMCPY3D_BATCH_OP *copies,
                          size_t count);
