// Samples the clock and the throttle reasons of the devices in use, on the housekeeping thread.
#pragma once

#include "preload/record/device.h"

// Once for each device.
void clocks_watch(struct device *device, const uint8_t uuid[16]);
