#include "hooks/cuda/clocks.h"

#include <stdlib.h>
#include <string.h>

#include "devices/nvml.h"
#include "preload/housekeeping.h"
#include "preload/process.h"

// NVML can be slow to start, and exit waits for a running task. A shorter program never starts it.
enum { SAMPLE_PERIOD_MS = 1000 };

static PER_PROCESS struct watched {
  struct device *device;
  uint8_t uuid[16];
  bool looked_for;
  struct nvml_device *sensor;
  struct watched *next;
} * _Atomic first;

static void sample_clocks(void) {
  for (struct watched *each = first; each; each = each->next) {
    if (!each->looked_for) each->sensor = nvml_find(each->uuid);
    each->looked_for = true;
    struct nvml_reading reading;
    if (each->sensor && nvml_read(each->sensor, &reading))
      device_clock_record(each->device, reading.clock_mhz, reading.throttle_reasons);
  }
}

void clocks_watch(struct device *device, const uint8_t uuid[16]) {
  struct watched *watched = calloc(1, sizeof *watched);
  if (!watched) return;
  watched->device = device;
  memcpy(watched->uuid, uuid, sizeof watched->uuid);
  struct watched *next = first;
  do watched->next = next;
  while (!atomic_compare_exchange_weak(&first, &next, watched));
  if (!next) housekeeping_add(sample_clocks, SAMPLE_PERIOD_MS);
}
