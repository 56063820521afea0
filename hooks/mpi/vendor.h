// MPI without its header, so that one build serves every implementation.
#pragma once

#include <stdint.h>

#include "preload/record/communication.h"

// A pointer in Open MPI and an int in MPICH. Either is passed in one register or one stack slot, so
// this type forwards both. Of an int, only the low half means anything.
typedef uintptr_t mpi_handle;

extern const struct api mpi_api;

// What a wrapper returns if the process has no real function.
int mpi_missing(const char *symbol);
