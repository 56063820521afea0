// Events that are always 2 us apart.
#include "tests/drivers/hip/runtime.h"

int hipEventCreateWithFlags(const void **event, unsigned flags) { return *event = "", 0; }

int hipEventRecord(void *event, void *stream) { return 0; }

int hipEventElapsedTime(float *ms, void *from, void *to) { return *ms = 0.002F, 0; }

int hipThreadExchangeStreamCaptureMode(int *mode) { return 0; }
