// What tells kernels of one name apart: the code and options of their module.
#pragma once

#include "hooks/level_zero/vendor.h"

// The same on every run; 0 if unknown.
uint64_t module_hash(ze_module_handle_t handle);
