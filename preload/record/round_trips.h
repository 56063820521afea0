// Finds uploads of host memory that a download has just filled.
#pragma once

#include "preload/record/call.h"
#include "preload/record/device.h"

// A copy between a device and contiguous host memory.
struct host_copy {
  const void *host;
  uint64_t bytes;
  const struct device *device;
  profile_ref site;
  bool blocking;
};

// Smaller copies are scalars, which the host reads to decide what comes next.
enum { ROUND_TRIP_LEAST_BYTES = PROFILE_SMALL_TRANSFER + 1 };

// Call each after the real call. A wait marks the thread's non-blocking downloads as done.
void round_trips_download(const struct call *call, const struct host_copy *copy);
void round_trips_upload(const struct call *call, const struct host_copy *copy);
void round_trips_wait(const struct call *call);
