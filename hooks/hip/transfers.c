// The calls that copy one run of bytes, fill or prefetch.
#include "hooks/hip/transfers.h"

#include "hooks/hip/nodes.h"

static void submit(struct stream_command *command, struct stream_transfer *described) {
  struct hip_gpu *gpu = hip_gpu_of(command->call, command->stream);
  described->transfer.work = hip_transfer_row(gpu, described->kind);
  stream_command_submitted(command, transfer_record(command->call, &described->transfer));
}

int hip_transfer_end(struct stream_command *command, struct stream_transfer *described,
                     int status) {
  if (hip_command_end(command, status))
    submit(command, described);
  else if (!status && described->transfer.bytes && described->kind <= WORK_HOST_TO_HOST)
    copy_captured(command->stream, *described);
  return status;
}

// Which node a captured one became cannot be told, so its graph gets a gap.
void hip_batched_transfer_record(struct call *call, void *stream,
                                 struct stream_transfer described) {
  struct stream_command command =
      stream_command_untimed(&hip_streams, call, hip_stream(call, stream));
  if (!described.transfer.bytes || command.captured) return;
  submit(&command, &described);
  call->ticks = 0; // the rest of the batch must not take the call's time again
}

int on_hipMemcpy(struct call *call, void *to, const void *from, size_t bytes, int kind) {
  return TRANSFER(NULL, hip_copy(false, to, from, bytes, kind),
                  forward_hipMemcpy(call, to, from, bytes, kind));
}

int on_hipMemcpyAsync(struct call *call, void *to, const void *from, size_t bytes, int kind,
                      void *stream) {
  return TRANSFER(stream, hip_copy(true, to, from, bytes, kind),
                  forward_hipMemcpyAsync(call, to, from, bytes, kind, stream));
}

int on_hipMemcpyWithStream(struct call *call, void *to, const void *from, size_t bytes, int kind,
                           void *stream) {
  return TRANSFER(stream, hip_copy(false, to, from, bytes, kind),
                  forward_hipMemcpyWithStream(call, to, from, bytes, kind, stream));
}

int on_hipMemcpyHtoD(struct call *call, void *to, const void *from, size_t bytes) {
  return TRANSFER(NULL, hip_copy(false, to, from, bytes, HOST_TO_DEVICE),
                  forward_hipMemcpyHtoD(call, to, from, bytes));
}

int on_hipMemcpyHtoDAsync(struct call *call, void *to, const void *from, size_t bytes,
                          void *stream) {
  return TRANSFER(stream, hip_copy(true, to, from, bytes, HOST_TO_DEVICE),
                  forward_hipMemcpyHtoDAsync(call, to, from, bytes, stream));
}

int on_hipMemcpyDtoH(struct call *call, void *to, const void *from, size_t bytes) {
  return TRANSFER(NULL, hip_copy(false, to, from, bytes, DEVICE_TO_HOST),
                  forward_hipMemcpyDtoH(call, to, from, bytes));
}

int on_hipMemcpyDtoHAsync(struct call *call, void *to, const void *from, size_t bytes,
                          void *stream) {
  return TRANSFER(stream, hip_copy(true, to, from, bytes, DEVICE_TO_HOST),
                  forward_hipMemcpyDtoHAsync(call, to, from, bytes, stream));
}

int on_hipMemcpyDtoD(struct call *call, void *to, const void *from, size_t bytes) {
  return TRANSFER(NULL, hip_copy(false, to, from, bytes, DEVICE_TO_DEVICE),
                  forward_hipMemcpyDtoD(call, to, from, bytes));
}

int on_hipMemcpyDtoDAsync(struct call *call, void *to, const void *from, size_t bytes,
                          void *stream) {
  return TRANSFER(stream, hip_copy(true, to, from, bytes, DEVICE_TO_DEVICE),
                  forward_hipMemcpyDtoDAsync(call, to, from, bytes, stream));
}

int on_hipMemcpyPeer(struct call *call, void *to, int to_device, const void *from, int from_device,
                     size_t bytes) {
  return TRANSFER(NULL, hip_copy(false, to, from, bytes, DEVICE_TO_DEVICE),
                  forward_hipMemcpyPeer(call, to, to_device, from, from_device, bytes));
}

int on_hipMemcpyPeerAsync(struct call *call, void *to, int to_device, const void *from,
                          int from_device, size_t bytes, void *stream) {
  return TRANSFER(
      stream, hip_copy(true, to, from, bytes, DEVICE_TO_DEVICE),
      forward_hipMemcpyPeerAsync(call, to, to_device, from, from_device, bytes, stream));
}

int on_hipMemcpyToSymbol(struct call *call, void *symbol, const void *from, size_t bytes,
                         size_t offset, int kind) {
  return TRANSFER(NULL, hip_copy(false, NULL, from, bytes, kind),
                  forward_hipMemcpyToSymbol(call, symbol, from, bytes, offset, kind));
}

int on_hipMemcpyToSymbolAsync(struct call *call, void *symbol, const void *from, size_t bytes,
                              size_t offset, int kind, void *stream) {
  return TRANSFER(stream, hip_copy(true, NULL, from, bytes, kind),
                  forward_hipMemcpyToSymbolAsync(call, symbol, from, bytes, offset, kind, stream));
}

int on_hipMemcpyFromSymbol(struct call *call, void *to, const void *symbol, size_t bytes,
                           size_t offset, int kind) {
  return TRANSFER(NULL, hip_copy(false, to, NULL, bytes, kind),
                  forward_hipMemcpyFromSymbol(call, to, symbol, bytes, offset, kind));
}

int on_hipMemcpyFromSymbolAsync(struct call *call, void *to, const void *symbol, size_t bytes,
                                size_t offset, int kind, void *stream) {
  return TRANSFER(stream, hip_copy(true, to, NULL, bytes, kind),
                  forward_hipMemcpyFromSymbolAsync(call, to, symbol, bytes, offset, kind, stream));
}

int on_hipMemcpyBatchAsync(struct call *call, void **to, void **from, const size_t *bytes,
                           size_t count, void *attributes, void *indices, size_t attribute_count,
                           void *failed, void *stream) {
  int status = forward_hipMemcpyBatchAsync(call, to, from, bytes, count, attributes, indices,
                                           attribute_count, failed, stream);
  for (size_t i = 0; !status && i < count; i++)
    hip_batched_transfer_record(call, stream, hip_copy(true, to[i], from[i], bytes[i], BY_ADDRESS));
  return status;
}

int on_hipMemset(struct call *call, void *to, int value, size_t bytes) {
  return TRANSFER(NULL, hip_fill(false, to, bytes), forward_hipMemset(call, to, value, bytes));
}

int on_hipMemsetAsync(struct call *call, void *to, int value, size_t bytes, void *stream) {
  return TRANSFER(stream, hip_fill(true, to, bytes),
                  forward_hipMemsetAsync(call, to, value, bytes, stream));
}

int on_hipMemsetD16(struct call *call, void *to, int value, size_t count) {
  return TRANSFER(NULL, hip_fill(false, to, 2 * count),
                  forward_hipMemsetD16(call, to, value, count));
}

int on_hipMemsetD16Async(struct call *call, void *to, int value, size_t count, void *stream) {
  return TRANSFER(stream, hip_fill(true, to, 2 * count),
                  forward_hipMemsetD16Async(call, to, value, count, stream));
}

int on_hipMemsetD32(struct call *call, void *to, int value, size_t count) {
  return TRANSFER(NULL, hip_fill(false, to, 4 * count),
                  forward_hipMemsetD32(call, to, value, count));
}

int on_hipMemsetD32Async(struct call *call, void *to, int value, size_t count, void *stream) {
  return TRANSFER(stream, hip_fill(true, to, 4 * count),
                  forward_hipMemsetD32Async(call, to, value, count, stream));
}

int on_hipMemset2D(struct call *call, void *to, size_t pitch, int value, size_t width,
                   size_t height) {
  return TRANSFER(NULL, hip_fill(false, to, width * height),
                  forward_hipMemset2D(call, to, pitch, value, width, height));
}

int on_hipMemset2DAsync(struct call *call, void *to, size_t pitch, int value, size_t width,
                        size_t height, void *stream) {
  return TRANSFER(stream, hip_fill(true, to, width * height),
                  forward_hipMemset2DAsync(call, to, pitch, value, width, height, stream));
}

int on_hipMemsetD2D16(struct call *call, void *to, size_t pitch, int value, size_t width,
                      size_t height) {
  return TRANSFER(NULL, hip_fill(false, to, 2 * width * height),
                  forward_hipMemsetD2D16(call, to, pitch, value, width, height));
}

int on_hipMemsetD2D16Async(struct call *call, void *to, size_t pitch, int value, size_t width,
                           size_t height, void *stream) {
  return TRANSFER(stream, hip_fill(true, to, 2 * width * height),
                  forward_hipMemsetD2D16Async(call, to, pitch, value, width, height, stream));
}

int on_hipMemsetD2D32(struct call *call, void *to, size_t pitch, int value, size_t width,
                      size_t height) {
  return TRANSFER(NULL, hip_fill(false, to, 4 * width * height),
                  forward_hipMemsetD2D32(call, to, pitch, value, width, height));
}

int on_hipMemsetD2D32Async(struct call *call, void *to, size_t pitch, int value, size_t width,
                           size_t height, void *stream) {
  return TRANSFER(stream, hip_fill(true, to, 4 * width * height),
                  forward_hipMemsetD2D32Async(call, to, pitch, value, width, height, stream));
}

int on_hipMemset3D(struct call *call, struct hip_pitched to, int value, struct hip_extent extent) {
  return TRANSFER(NULL, hip_fill(false, to.address, extent.width * extent.height * extent.depth),
                  forward_hipMemset3D(call, to, value, extent));
}

int on_hipMemset3DAsync(struct call *call, struct hip_pitched to, int value,
                        struct hip_extent extent, void *stream) {
  return TRANSFER(stream, hip_fill(true, to.address, extent.width * extent.height * extent.depth),
                  forward_hipMemset3DAsync(call, to, value, extent, stream));
}

int on_hipMemPrefetchAsync(struct call *call, void *start, size_t bytes, int device, void *stream) {
  return TRANSFER(stream, ((struct stream_transfer){WORK_MIGRATE, {.bytes = bytes}}),
                  forward_hipMemPrefetchAsync(call, start, bytes, device, stream));
}

int on_hipMemPrefetchAsync_v2(struct call *call, void *start, size_t bytes, struct hip_location to,
                              unsigned flags, void *stream) {
  return TRANSFER(stream, ((struct stream_transfer){WORK_MIGRATE, {.bytes = bytes}}),
                  forward_hipMemPrefetchAsync_v2(call, start, bytes, to, flags, stream));
}
