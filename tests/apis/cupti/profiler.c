// profiler before|after subscribing|enabling: a program that becomes CUPTI's client, before cuInit
// or after it has launched a kernel. It prints how many kernels its own client saw. Like PyTorch's,
// that has a clock of its own, and drops records from outside its window.
#include <cupti_activity.h>
#include <stdbool.h>
#include <string.h>

#include "tests/apis/cuda/check.h"

static int seen;

static uint64_t own_clock(void) { return 1000000; }

static void lend(uint8_t **buffer, size_t *size, size_t *most_records) {
  static _Alignas(8) uint8_t bytes[1 << 16];
  *buffer = bytes;
  *size = sizeof bytes;
  *most_records = 0;
}

static void count(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size, size_t filled) {
  (void)context, (void)stream, (void)size;
  for (CUpti_Activity *record = NULL; !cuptiActivityGetNextRecord(buffer, filled, &record);)
    seen += ((const CUpti_ActivityKernel9 *)record)->start < 1000000000000;
}

// Without a subscription, this is the order of NVIDIA's samples.
static void start_profiling(bool subscribing) {
  CUpti_SubscriberHandle subscriber;
  if (subscribing) OK(cuptiSubscribe(&subscriber, NULL, NULL));
  if (subscribing) OK(cuptiActivityRegisterTimestampCallback(own_clock));
  OK(cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL));
  if (!subscribing) OK(cuptiActivityRegisterTimestampCallback(own_clock));
  OK(cuptiActivityRegisterCallbacks(lend, count));
}

int main(int argument_count, char **arguments) {
  if (argument_count != 3) return 2;
  bool before = !strcmp(arguments[1], "before"), subscribing = !strcmp(arguments[2], "subscribing");
  if (before) start_profiling(subscribing);
  use_device(0);
  launch(load_kernel("first"), NULL);
  if (!before) start_profiling(subscribing);
  launch(load_kernel("second"), NULL);
  OK(cuptiActivityFlushAll(0));
  uint8_t zeroed;
  size_t limit;
  OK(cuptiActivityGetAttribute(CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER, &(size_t){1},
                               &zeroed));
  OK(cuptiActivityGetAttribute(CUPTI_ACTIVITY_ATTR_DEVICE_BUFFER_POOL_LIMIT,
                               &(size_t){sizeof limit}, &limit));
  printf("%d kernels; attributes %d, %zu\n", seen, zeroed, limit);
  return 0;
}
