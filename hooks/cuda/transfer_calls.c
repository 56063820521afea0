// The calls that copy and fill. The versions with 32-bit addresses have no handler, since no
// context of today works with them.
#include "hooks/common/handler.h"
#include "hooks/cuda/transfers.h"

#define ON_TRANSFER(symbol, stream, description)                                                   \
  ON(symbol) {                                                                                     \
    struct stream_transfer described = description;                                                \
    struct stream_command command = transfer_begin(call, stream, &described);                      \
    CUresult result = FORWARD_UNCHANGED(symbol);                                                   \
    transfer_end(&command, &described, result);                                                    \
    return result;                                                                                 \
  }
#define ON_COPY(symbol, to, from) ON_TRANSFER(symbol, NULL, linear_copy(false, to, from, ByteCount))
#define ON_ASYNC_COPY(symbol, to, from)                                                            \
  ON_TRANSFER(symbol, hStream, linear_copy(true, to, from, ByteCount))

ON_COPY(cuMemcpy, anywhere(dst), anywhere(src))
ON_ASYNC_COPY(cuMemcpyAsync, anywhere(dst), anywhere(src))
ON_COPY(cuMemcpyHtoD_v2, in_device(dstDevice), in_host(srcHost))
ON_ASYNC_COPY(cuMemcpyHtoDAsync_v2, in_device(dstDevice), in_host(srcHost))
ON_COPY(cuMemcpyDtoH_v2, in_host(dstHost), in_device(srcDevice))
ON_ASYNC_COPY(cuMemcpyDtoHAsync_v2, in_host(dstHost), in_device(srcDevice))
ON_COPY(cuMemcpyDtoD_v2, in_device(dstDevice), in_device(srcDevice))
ON_ASYNC_COPY(cuMemcpyDtoDAsync_v2, in_device(dstDevice), in_device(srcDevice))
ON_COPY(cuMemcpyPeer, in_device(dstDevice), in_device(srcDevice))
ON_ASYNC_COPY(cuMemcpyPeerAsync, in_device(dstDevice), in_device(srcDevice))
ON_COPY(cuMemcpyHtoA_v2, in_array(dstArray, dstOffset), in_host(srcHost))
ON_ASYNC_COPY(cuMemcpyHtoAAsync_v2, in_array(dstArray, dstOffset), in_host(srcHost))
ON_COPY(cuMemcpyAtoH_v2, in_host(dstHost), in_array(srcArray, srcOffset))
ON_ASYNC_COPY(cuMemcpyAtoHAsync_v2, in_host(dstHost), in_array(srcArray, srcOffset))
ON_COPY(cuMemcpyDtoA_v2, in_array(dstArray, dstOffset), in_device(srcDevice))
ON_COPY(cuMemcpyAtoD_v2, in_device(dstDevice), in_array(srcArray, srcOffset))
ON_COPY(cuMemcpyAtoA_v2, in_array(dstArray, dstOffset), in_array(srcArray, srcOffset))
ON_TRANSFER(cuMemcpyWithAttributesAsync, hStream,
            linear_copy(true, anywhere(dst), anywhere(src), size))

ON_TRANSFER(cuMemcpy2D_v2, NULL, copy_2d(false, pCopy))
ON_TRANSFER(cuMemcpy2DUnaligned_v2, NULL, copy_2d(false, pCopy))
ON_TRANSFER(cuMemcpy2DAsync_v2, hStream, copy_2d(true, pCopy))
ON_TRANSFER(cuMemcpy3D_v2, NULL, copy_3d(false, pCopy))
ON_TRANSFER(cuMemcpy3DAsync_v2, hStream, copy_3d(true, pCopy))
ON_TRANSFER(cuMemcpy3DPeer, NULL, copy_3d_peer(false, pCopy))
ON_TRANSFER(cuMemcpy3DPeerAsync, hStream, copy_3d_peer(true, pCopy))
ON_TRANSFER(cuMemcpy3DWithAttributesAsync, hStream, copy_3d_operation(op))

ON_SUCCESS(cuMemcpyBatchAsync, copy_batch_record(call, hStream, dsts, srcs, sizes, count))
ON_SUCCESS(cuMemcpyBatchAsync_v2, copy_batch_record(call, hStream, dsts, srcs, sizes, count))
ON_SUCCESS(cuMemcpy3DBatchAsync, copy_3d_batch_record(call, hStream, opList, numOps))
ON_SUCCESS(cuMemcpy3DBatchAsync_v2, copy_3d_batch_record(call, hStream, opList, numOps))

ON_TRANSFER(cuMemsetD8_v2, NULL, fill(dstDevice, N))
ON_TRANSFER(cuMemsetD8Async, hStream, fill(dstDevice, N))
ON_TRANSFER(cuMemsetD16_v2, NULL, fill(dstDevice, 2 * N))
ON_TRANSFER(cuMemsetD16Async, hStream, fill(dstDevice, 2 * N))
ON_TRANSFER(cuMemsetD32_v2, NULL, fill(dstDevice, 4 * N))
ON_TRANSFER(cuMemsetD32Async, hStream, fill(dstDevice, 4 * N))
ON_TRANSFER(cuMemsetD2D8_v2, NULL, fill(dstDevice, Width *Height))
ON_TRANSFER(cuMemsetD2D8Async, hStream, fill(dstDevice, Width *Height))
ON_TRANSFER(cuMemsetD2D16_v2, NULL, fill(dstDevice, 2 * Width * Height))
ON_TRANSFER(cuMemsetD2D16Async, hStream, fill(dstDevice, 2 * Width * Height))
ON_TRANSFER(cuMemsetD2D32_v2, NULL, fill(dstDevice, 4 * Width * Height))
ON_TRANSFER(cuMemsetD2D32Async, hStream, fill(dstDevice, 4 * Width * Height))
