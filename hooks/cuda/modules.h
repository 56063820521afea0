// What is known of the modules and libraries that the program has loaded.
#pragma once

#include "hooks/cuda/driver.h"

// A hash of the code, the same on every run; 0 if unknown.
uint64_t module_program(const void *module);

// After a call in which the driver loads, and perhaps compiles, what it had put off.
void lazy_load_record(struct call *call, const void *module);
