// Finds and opens a CUPTI library whose records we can read.
#pragma once

#include <cupti_activity.h>
#include <cupti_version.h>
#include <stdbool.h>

#define CUPTI_FUNCTIONS(F)                                                                         \
  F(cuptiGetVersion)                                                                               \
  F(cuptiGetResultString)                                                                          \
  F(cuptiSubscribe)                                                                                \
  F(cuptiUnsubscribe)                                                                              \
  F(cuptiFinalize)                                                                                 \
  F(cuptiActivityGetAttribute)                                                                     \
  F(cuptiActivitySetAttribute)                                                                     \
  F(cuptiActivityRegisterCallbacks)                                                                \
  F(cuptiActivityEnable)                                                                           \
  F(cuptiActivityDisable)                                                                          \
  F(cuptiActivityFlushAll)                                                                         \
  F(cuptiActivityGetNextRecord)                                                                    \
  F(cuptiActivityGetNumDroppedRecords)

struct cupti {
#define POINTER_TO(function) __typeof__(function) *(function);
  CUPTI_FUNCTIONS(POINTER_TO)
#undef POINTER_TO
  uint32_t version; // as in cupti_version.h
};

// What each gap about CUPTI says first.
#define BY_EVENTS "CUDA commands are timed by events, and graphs only as a whole: "
#define BY_EVENTS_FROM_HERE "later CUDA commands are timed by events, and graphs only as a whole: "
#define USE_ANOTHER_CUPTI                                                                          \
  "put the CUPTI of a CUDA release that suits this driver and GPU on LD_LIBRARY_PATH"

// `driver_version` is as cuDriverGetVersion gives it. False, with a gap, if there is no CUPTI to
// use. It calls the dynamic loader, so hold no lock.
bool cupti_load(struct cupti *cupti, int driver_version);

// Whether the process has loaded a CUPTI by itself, as PyTorch and JAX do.
bool cupti_is_loaded(void);
