// What the command needs of one API. To add one, define a `struct vendor` and name it in
// inventory.c.
#pragma once

#include "devices/inventory.h"

struct vendor {
  const char *api, *library;
  void **handle; // where the opened library is kept
  // Starts the API and calls inventory_add for each device. False after device_fail.
  bool (*list)(struct inventory *inventory);
};

extern const struct vendor cuda_vendor, opencl_vendor, level_zero_vendor, hip_vendor;

// The new row, numbered, for the caller to describe. NULL after device_fail.
struct found_device *inventory_add(struct inventory *inventory, const struct vendor *vendor,
                                   void *handle);
