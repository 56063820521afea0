#pragma once

#ifdef __HIP__
#include <hip/hip_runtime.h>
#endif
#include <hip/hip_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>

static inline void require_success(hipError_t status, int line) {
  if (status == hipSuccess) return;
  fprintf(stderr, "line %d: error %d\n", line, status);
  exit(1);
}

#define OK(call) require_success(call, __LINE__)
