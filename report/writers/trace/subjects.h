// What a profile's events are about: its functions, kernels, ranges, devices and queues.
#pragma once

#include "report/format/reader.h"
#include "report/support/map.h"
#include "report/writers/trace/device_clock.h"
#include "report/writers/trace/queues.h"

// A device, or an API's commands that belong to none.
struct traced_device {
  const char *name;
  int64_t number;
  bool has_unix_clock;
  struct trace_clock clock;
};

struct subject {
  const char *name; // quoted
  const char *category;
  struct traced_device *device; // of a command
  const char *shape;            // of a launch, for struct slice; NULL if unknown
};

struct subjects {
  const struct profile *profile;
  struct arena *arena;
  struct map known; // keyed by what was asked for
  LIST(struct traced_device) devices;
};

// NULL if the event makes no sense.
const struct subject *subject_of(struct subjects *subjects, const struct profile_event *event);

struct traced_queue *queue_of(struct subjects *subjects, const struct traced_device *device,
                              uint16_t number);
