#pragma once

#include <cuda_runtime_api.h>

#include "tests/apis/cuda/check.h"

// The stand-in's kernels are their names.
void __cudaRegisterFunction(const char *kernel);
