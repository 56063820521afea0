// details SCENARIO: what ranges measure, and what libraries do with NVTX.
#include <nvtx3/nvToolsExt.h>
#include <nvtx3/nvToolsExtPayload.h>
#include <string.h>
#include <unistd.h>

#include "tests/apis/cuda/check.h"

static void device_time(void) {
  nvtxRangePushA("outer"); // before there is a profile
  use_device(0);
  CUfunction slow = load_kernel("slow_900us"), quick = load_kernel("quick_200us");
  for (int i = 0; i < 10; i++) {
    nvtxRangePushA("inner");
    launch(slow, NULL);
    nvtxRangePop();
    launch(quick, NULL);
  }
  nvtxRangePushA("idle");
  nvtxRangePop();
  nvtxRangePop(); // the kernels end after their ranges
  launch(load_kernel("outside_5000us"), NULL);
  OK(cuCtxSynchronize());
}

static void quantiles(void) {
  use_device(0);
  launch(load_kernel("kernel"), NULL);
  for (int i = 0; i < 100; i++) {
    nvtxRangePushA("mostly quick");
    if (i % 10 == 0) usleep(20000);
    nvtxRangePop();
  }
}

static void libraries(void) {
  static char program[70000];
  use_device(0);
  printf("%s\n", nvtxDomainCreateA("TSL") ? "XLA would use NVTX" : "XLA keeps its own names");
  nvtxDomainHandle_t nccl = nvtxDomainCreateA("NCCL");
  nvtxEventAttributes_t attributes = {.version = NVTX_VERSION,
                                      .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                      .messageType = NVTX_MESSAGE_TYPE_REGISTERED};
  attributes.message.registered = nvtxDomainRegisterStringA(nccl, "ncclAllReduce");
  for (int i = 0; i < 3; i++) {
    nvtxDomainRangePushEx(nccl, &attributes);
    launch(load_kernel("kernel"), NULL);
    nvtxRangePopPayload(nccl, NULL, 0);
  }
  attributes.message.registered =
      nvtxDomainRegisterStringA(NULL, memset(program, 'x', sizeof program - 1));
  nvtxRangePushEx(&attributes);
  nvtxRangePop();
  nvtxRangePushA("aten::add, seq = 7, op_id = 12");
  nvtxRangePop();
  nvtxRangePushA("aten::add, op_id = 13, sizes = [[2], [2]]");
  nvtxRangePop();
}

int main(int argument_count, char **arguments) {
  if (argument_count != 2) return 2;
  if (!strcmp(arguments[1], "device_time")) device_time();
  if (!strcmp(arguments[1], "quantiles")) quantiles();
  if (!strcmp(arguments[1], "libraries")) libraries();
  return 0;
}
