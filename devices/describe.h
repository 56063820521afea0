// Describes one device through its vendor's library, for the hooks and the command alike.
#pragma once

#include "report/format/device.h"

// Finds a function of the vendor's library by its exported name, or returns NULL.
typedef void *symbol_lookup(const char *name);

// Each fills in all of `out`, leaving unknown what the library does not answer. They only query:
// no context is made and nothing is initialised.
void opencl_describe_device(symbol_lookup *lookup, void *device, struct device_description *out);
void cuda_describe_device(symbol_lookup *lookup, int device, struct device_description *out);
void hip_describe_device(symbol_lookup *lookup, int device, struct device_description *out);
void level_zero_describe_device(symbol_lookup *lookup, void *device, int device_id,
                                struct device_description *out);
