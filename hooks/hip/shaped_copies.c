// The calls that copy rows, boxes or parts of arrays.
#include "hooks/hip/transfers.h"

static struct stream_transfer rows(bool asynchronous, void *to, size_t to_pitch, const void *from,
                                   size_t from_pitch, size_t width, size_t height, int kind) {
  if (to_pitch == width && from_pitch == width)
    return hip_copy(asynchronous, to, from, width * height, kind);
  return hip_shaped_copy(asynchronous, to_address(to, kind), from_address(from, kind),
                         width * height);
}

static struct stream_transfer into_array(bool asynchronous, void *array, const void *from,
                                         size_t bytes, int kind) {
  return hip_shaped_copy(asynchronous, in_array(array), from_address(from, kind), bytes);
}

static struct stream_transfer out_of_array(bool asynchronous, void *to, void *array, size_t bytes,
                                           int kind) {
  return hip_shaped_copy(asynchronous, to_address(to, kind), in_array(array), bytes);
}

int on_hipMemcpy2D(struct call *call, void *to, size_t to_pitch, const void *from,
                   size_t from_pitch, size_t width, size_t height, int kind) {
  return TRANSFER(NULL, rows(false, to, to_pitch, from, from_pitch, width, height, kind),
                  forward_hipMemcpy2D(call, to, to_pitch, from, from_pitch, width, height, kind));
}

int on_hipMemcpy2DAsync(struct call *call, void *to, size_t to_pitch, const void *from,
                        size_t from_pitch, size_t width, size_t height, int kind, void *stream) {
  return TRANSFER(
      stream, rows(true, to, to_pitch, from, from_pitch, width, height, kind),
      forward_hipMemcpy2DAsync(call, to, to_pitch, from, from_pitch, width, height, kind, stream));
}

int on_hipMemcpy3D(struct call *call, const struct hip_copy_3d *copy) {
  return TRANSFER(NULL, hip_copy_3d(false, copy), forward_hipMemcpy3D(call, copy));
}

int on_hipMemcpy3DAsync(struct call *call, const struct hip_copy_3d *copy, void *stream) {
  return TRANSFER(stream, hip_copy_3d(true, copy), forward_hipMemcpy3DAsync(call, copy, stream));
}

int on_hipMemcpy3DPeer(struct call *call, const struct hip_peer_copy_3d *copy) {
  return TRANSFER(NULL, hip_peer_copy_3d(false, copy), forward_hipMemcpy3DPeer(call, copy));
}

int on_hipMemcpy3DPeerAsync(struct call *call, const struct hip_peer_copy_3d *copy, void *stream) {
  return TRANSFER(stream, hip_peer_copy_3d(true, copy),
                  forward_hipMemcpy3DPeerAsync(call, copy, stream));
}

int on_hipMemcpy3DBatchAsync(struct call *call, size_t count,
                             const struct hip_batched_copy_3d *copies, void *failed, uint64_t flags,
                             void *stream) {
  int status = forward_hipMemcpy3DBatchAsync(call, count, copies, failed, flags, stream);
  for (size_t i = 0; !status && i < count; i++)
    hip_batched_transfer_record(call, stream, hip_batched_copy_3d(&copies[i]));
  return status;
}

int on_hipMemcpyParam2D(struct call *call, const struct hip_driver_copy_2d *copy) {
  return TRANSFER(NULL, hip_driver_copy_2d(false, copy), forward_hipMemcpyParam2D(call, copy));
}

int on_hipMemcpyParam2DAsync(struct call *call, const struct hip_driver_copy_2d *copy,
                             void *stream) {
  return TRANSFER(stream, hip_driver_copy_2d(true, copy),
                  forward_hipMemcpyParam2DAsync(call, copy, stream));
}

int on_hipDrvMemcpy3D(struct call *call, const void *copy) {
  return TRANSFER(NULL, hip_driver_copy_3d(false, copy), forward_hipDrvMemcpy3D(call, copy));
}

int on_hipDrvMemcpy3DAsync(struct call *call, const void *copy, void *stream) {
  return TRANSFER(stream, hip_driver_copy_3d(true, copy),
                  forward_hipDrvMemcpy3DAsync(call, copy, stream));
}

int on_hipMemcpyToArray(struct call *call, void *array, size_t x, size_t y, const void *from,
                        size_t bytes, int kind) {
  return TRANSFER(NULL, into_array(false, array, from, bytes, kind),
                  forward_hipMemcpyToArray(call, array, x, y, from, bytes, kind));
}

int on_hipMemcpyFromArray(struct call *call, void *to, void *array, size_t x, size_t y,
                          size_t bytes, int kind) {
  return TRANSFER(NULL, out_of_array(false, to, array, bytes, kind),
                  forward_hipMemcpyFromArray(call, to, array, x, y, bytes, kind));
}

int on_hipMemcpy2DToArray(struct call *call, void *array, size_t x, size_t y, const void *from,
                          size_t pitch, size_t width, size_t height, int kind) {
  return TRANSFER(NULL, into_array(false, array, from, width * height, kind),
                  forward_hipMemcpy2DToArray(call, array, x, y, from, pitch, width, height, kind));
}

int on_hipMemcpy2DToArrayAsync(struct call *call, void *array, size_t x, size_t y, const void *from,
                               size_t pitch, size_t width, size_t height, int kind, void *stream) {
  return TRANSFER(
      stream, into_array(true, array, from, width * height, kind),
      forward_hipMemcpy2DToArrayAsync(call, array, x, y, from, pitch, width, height, kind, stream));
}

int on_hipMemcpy2DFromArray(struct call *call, void *to, size_t pitch, void *array, size_t x,
                            size_t y, size_t width, size_t height, int kind) {
  return TRANSFER(NULL, out_of_array(false, to, array, width * height, kind),
                  forward_hipMemcpy2DFromArray(call, to, pitch, array, x, y, width, height, kind));
}

int on_hipMemcpy2DFromArrayAsync(struct call *call, void *to, size_t pitch, void *array, size_t x,
                                 size_t y, size_t width, size_t height, int kind, void *stream) {
  return TRANSFER(
      stream, out_of_array(true, to, array, width * height, kind),
      forward_hipMemcpy2DFromArrayAsync(call, to, pitch, array, x, y, width, height, kind, stream));
}

int on_hipMemcpy2DArrayToArray(struct call *call, void *to, size_t to_x, size_t to_y, void *from,
                               size_t from_x, size_t from_y, size_t width, size_t height,
                               int kind) {
  return TRANSFER(NULL, hip_shaped_copy(false, in_array(to), in_array(from), width * height),
                  forward_hipMemcpy2DArrayToArray(call, to, to_x, to_y, from, from_x, from_y, width,
                                                  height, kind));
}

int on_hipMemcpyHtoA(struct call *call, void *array, size_t offset, const void *from,
                     size_t bytes) {
  return TRANSFER(NULL, into_array(false, array, from, bytes, HOST_TO_DEVICE),
                  forward_hipMemcpyHtoA(call, array, offset, from, bytes));
}

int on_hipMemcpyHtoAAsync(struct call *call, void *array, size_t offset, const void *from,
                          size_t bytes, void *stream) {
  return TRANSFER(stream, into_array(true, array, from, bytes, HOST_TO_DEVICE),
                  forward_hipMemcpyHtoAAsync(call, array, offset, from, bytes, stream));
}

int on_hipMemcpyAtoH(struct call *call, void *to, void *array, size_t offset, size_t bytes) {
  return TRANSFER(NULL, out_of_array(false, to, array, bytes, DEVICE_TO_HOST),
                  forward_hipMemcpyAtoH(call, to, array, offset, bytes));
}

int on_hipMemcpyAtoHAsync(struct call *call, void *to, void *array, size_t offset, size_t bytes,
                          void *stream) {
  return TRANSFER(stream, out_of_array(true, to, array, bytes, DEVICE_TO_HOST),
                  forward_hipMemcpyAtoHAsync(call, to, array, offset, bytes, stream));
}

int on_hipMemcpyDtoA(struct call *call, void *array, size_t offset, const void *from,
                     size_t bytes) {
  return TRANSFER(NULL, into_array(false, array, from, bytes, DEVICE_TO_DEVICE),
                  forward_hipMemcpyDtoA(call, array, offset, from, bytes));
}

int on_hipMemcpyAtoD(struct call *call, void *to, void *array, size_t offset, size_t bytes) {
  return TRANSFER(NULL, out_of_array(false, to, array, bytes, DEVICE_TO_DEVICE),
                  forward_hipMemcpyAtoD(call, to, array, offset, bytes));
}

int on_hipMemcpyAtoA(struct call *call, void *to, size_t to_offset, void *from, size_t from_offset,
                     size_t bytes) {
  return TRANSFER(NULL, hip_shaped_copy(false, in_array(to), in_array(from), bytes),
                  forward_hipMemcpyAtoA(call, to, to_offset, from, from_offset, bytes));
}
