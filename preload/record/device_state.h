// The inside of a device, for the other recorders.
#pragma once

#include "preload/process.h"
#include "preload/record/busy.h"
#include "preload/record/device.h"
#include "preload/record/device_clock.h"
#include "preload/record/idle_time.h"

struct command_refs {
  profile_ref work, site;
};

// The lock of completions.c guards everything except the record's description, memory and clock
// rates.
struct device {
  struct profile_device *record;
  struct device_clock clock;
  struct command_refs latest; // the command that ended last
  uint64_t shortest_idle_kept;
  struct busy busy;
  struct idle_time idle;
};
