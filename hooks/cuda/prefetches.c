// Prefetches of managed memory. One crosses devices if the range's last prefetch was to another.
#include "hooks/cuda/transfers.h"

// The driver knows only until the real call, so this comes first.
static bool leaves_a_device(const struct call *call, CUstream stream, CUdeviceptr start,
                            size_t bytes, CUmemLocation target) {
  if (only_gpu || target.type != CU_MEM_LOCATION_TYPE_DEVICE ||
      stream_captures(&cuda_streams, call, stream_of(call, stream)))
    return false;
  int last;
  return !DRIVER(cuMemRangeGetAttribute, &last, sizeof last,
                 CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION, start, bytes) &&
         last >= 0 && last != target.id;
}

CUresult on_cuMemPrefetchAsync(struct call *call, CUdeviceptr start, size_t bytes, CUdevice device,
                               CUstream stream) {
  CUmemLocation target = {
      .type = device < 0 ? CU_MEM_LOCATION_TYPE_HOST : CU_MEM_LOCATION_TYPE_DEVICE, .id = device};
  struct stream_transfer described =
      migration(bytes, leaves_a_device(call, stream, start, bytes, target));
  struct stream_command command = transfer_begin(call, stream, &described);
  CUresult result = forward_cuMemPrefetchAsync(call, start, bytes, device, stream);
  transfer_end(&command, &described, result);
  return result;
}

CUresult on_cuMemPrefetchAsync_v2(struct call *call, CUdeviceptr start, size_t bytes,
                                  CUmemLocation target, unsigned flags, CUstream stream) {
  struct stream_transfer described =
      migration(bytes, leaves_a_device(call, stream, start, bytes, target));
  struct stream_command command = transfer_begin(call, stream, &described);
  CUresult result = forward_cuMemPrefetchAsync_v2(call, start, bytes, target, flags, stream);
  transfer_end(&command, &described, result);
  return result;
}

// Each target serves the ranges from its entry in `firsts` up to the next one's.
CUresult on_cuMemPrefetchBatchAsync(struct call *call, CUdeviceptr *starts, size_t *bytes,
                                    size_t count, CUmemLocation *targets, size_t *firsts,
                                    size_t target_count, unsigned long long flags,
                                    CUstream stream) {
  bool has_lists = starts && bytes && targets && firsts && target_count;
  size_t crossings = 0;
  for (size_t i = 0, target = 0; has_lists && i < count; i++) {
    while (target + 1 < target_count && firsts[target + 1] <= i) target++;
    crossings += leaves_a_device(call, stream, starts[i], bytes[i], targets[target]);
  }
  CUresult result = forward_cuMemPrefetchBatchAsync(call, starts, bytes, count, targets, firsts,
                                                    target_count, flags, stream);
  if (result || !has_lists) return result;
  for (size_t i = 0; i < count; i++)
    batched_transfer_record(call, stream, migration(bytes[i], false));
  counter_add(&cuda_api, COUNTER_CROSS_GPU_TRANSFERS, crossings);
  return result;
}

CUresult on_cuMemDiscardAndPrefetchBatchAsync(struct call *call, CUdeviceptr *starts, size_t *bytes,
                                              size_t count, CUmemLocation *targets, size_t *firsts,
                                              size_t target_count, unsigned long long flags,
                                              CUstream stream) {
  return on_cuMemPrefetchBatchAsync(call, starts, bytes, count, targets, firsts, target_count,
                                    flags, stream);
}
