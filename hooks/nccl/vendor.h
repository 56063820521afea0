// As much of NCCL as its wrappers need. Its header comes only with the whole library, and RCCL has
// the same names. tests/apis/collectives checks the wrappers against the real one.
#pragma once

#include <stddef.h>

#include "preload/record/communication.h"

struct nccl_unique_id {
  char bytes[128];
};

extern const struct api nccl_api;

// What a wrapper returns if the process has no real function.
int nccl_missing(const char *symbol);
