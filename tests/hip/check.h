#pragma once

#include <hip/hip_runtime.h>
#include <stdio.h>
#include <stdlib.h>

#define OK(call)                                                                                   \
  do {                                                                                             \
    hipError_t status = (call);                                                                    \
    if (status == hipSuccess) break;                                                               \
    fprintf(stderr, "line %d: %s\n", __LINE__, hipGetErrorName(status));                           \
    exit(1);                                                                                       \
  } while (0)
