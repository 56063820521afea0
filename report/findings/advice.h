// How to mend a fault, in the terms of the API or framework that the program uses.
#pragma once

#include "report/findings/findings.h"

enum advice_topic {
  ADVICE_LEAK,
  ADVICE_CHURN,
  ADVICE_OUT_OF_MEMORY,
  ADVICE_SMALL_UPLOADS,
  ADVICE_SMALL_DOWNLOADS,
  ADVICE_PINNING,
  ADVICE_WAITS,
  ADVICE_SLOW_INPUT, // the host sleeps, reads or waits while the device idles
  ADVICE_HOST_BOUND, // the host computes meanwhile
  ADVICE_KEEP_BUILD,
  ADVICE_VARIANT_BUILDS,
  ADVICE_NATIVE_CODE,
  ADVICE_ROUND_TRIP,
  ADVICE_CHOOSE_GPU,
  ADVICE_SPREAD_RANKS,
  ADVICE_STRAY_CONTEXT,
  ADVICE_GROUP_SIZE,
  ADVICE_TOPIC_COUNT,
};

// One or two sentences. `function` is the API's function that was called from `stack`; each may be
// NULL.
const char *advice_for(struct report *report, enum advice_topic topic, const char *function,
                       const struct stack *stack);

// The function that ends an object which `function` made, or NULL.
const char *releasing_function(enum object_kind kind, const char *function);

// The framework that the stack passes through, such as "PyTorch", or NULL.
const char *framework_name(const char *function, const struct stack *stack);

// True if that framework keeps the memory that it allocates, for use again.
bool framework_keeps_pool(const struct stack *stack);
