// How the program chose the devices that it uses. Handlers call these after the real call.
#pragma once

#include "preload/record/call.h"
#include "preload/record/device.h"

// gpu_not_found and listed_no_gpu begin no profile, so a program that only lists devices leaves no
// file.
//
// The program asked for a GPU, and was told that there is none.
void gpu_not_found(const struct call *call);
// A listing gave the program devices, of which none is a GPU.
void listed_no_gpu(const struct call *call);

// The program made a context on `device`, which may be NULL. Only a device's first context is kept.
void device_chosen(const struct call *call, struct device *device);

// The GPUs that the API offers this process, listed or not; `name` is the first one's, or NULL.
// Call it with the first context. Only the first call for an API counts.
void host_gpus_record(const struct api *api, unsigned count, const char *name);
