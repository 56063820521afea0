// The devices and sub-devices that the program has used.
#pragma once

#include "hooks/common/transfer_rows.h"
#include "hooks/level_zero/timer.h"

struct gpu {
  ze_device_handle_t handle;
  ze_device_handle_t parent; // of a sub-device
  struct device *device;
  struct timer timer;
  struct transfer_rows transfers;
  struct gpu *next;
};

// For a handle that the driver has accepted. NULL for NULL, or if memory ran out.
struct gpu *gpu_of(ze_device_handle_t handle);

// The program has made a queue or an immediate list on it. `gpu` may be NULL.
void gpu_chosen(const struct call *call, const struct gpu *gpu);

static inline struct device *device_of(const struct gpu *gpu) { return gpu ? gpu->device : NULL; }

struct work *gpu_transfer_work(struct gpu *gpu, enum work_kind kind);

// False for one device twice, for a device and its own sub-device, and if either is NULL.
bool devices_are_peers(const struct device *first, const struct device *second);
