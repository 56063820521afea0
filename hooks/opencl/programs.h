// What tells kernels of one name apart: the code and options of their program.
#pragma once

#include "hooks/opencl/opencl.h"

// The same on every run; 0 if unknown.
uint64_t program_hash(cl_program handle);
