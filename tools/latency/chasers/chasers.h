// The APIs that have a chaser.
#pragma once

#include "tools/latency/chaser.h"

struct chaser *cuda_open_chaser(const struct found_device *device);
struct chaser *opencl_open_chaser(const struct found_device *device);
