// Every device of this machine. It starts the vendors' libraries, so it is for the command alone.
#pragma once

#include <stddef.h>

#include "devices/failure.h"
#include "report/format/device.h"

enum { VENDOR_COUNT = 4 };

struct found_device {
  const struct vendor *vendor;
  const char *api;
  unsigned number; // the N of API:N
  void *handle;
  struct device_description description;
};

struct inventory {
  struct found_device *devices;
  size_t device_count;
  // The APIs that are absent, fail or have no device.
  struct inventory_gap {
    const char *api;
    char why[FAILURE_ROOM];
  } gaps[VENDOR_COUNT];
  size_t gap_count;
};

void inventory_take(struct inventory *inventory);
void inventory_clear(struct inventory *inventory);
