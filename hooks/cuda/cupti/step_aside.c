// Wrappers of the functions with which a program becomes CUPTI's client. They count nothing.
#include <cupti_activity.h>
#include <cupti_profiler_target.h>

#include "hooks/cuda/api.h"
#include "hooks/cuda/cupti/device_times.h"
#include "hooks/cuda/cupti/session.h"
#include "preload/record/call.h"

// Not only the subscription: many clients make none, and some enable records or set attributes
// before they register their callbacks. F(symbol, parameters, arguments)
#define ENTRY_POINTS(F)                                                                            \
  F(cuptiSubscribe, (CUpti_SubscriberHandle * handle, CUpti_CallbackFunc callback, void *data),    \
    (handle, callback, data))                                                                      \
  F(cuptiSubscribe_v2,                                                                             \
    (CUpti_SubscriberHandle * handle, CUpti_CallbackFunc callback, void *data,                     \
     CUpti_SubscriberParams *parameters),                                                          \
    (handle, callback, data, parameters))                                                          \
  F(cuptiActivityRegisterCallbacks,                                                                \
    (CUpti_BuffersCallbackRequestFunc request, CUpti_BuffersCallbackCompleteFunc complete),        \
    (request, complete))                                                                           \
  F(cuptiActivityRegisterTimestampCallback, (CUpti_TimestampCallbackFunc now), (now))              \
  F(cuptiActivitySetAttribute, (CUpti_ActivityAttribute attribute, size_t * size, void *value),    \
    (attribute, size, value))                                                                      \
  F(cuptiActivityEnable, (CUpti_ActivityKind kind), (kind))                                        \
  F(cuptiActivityEnableAndDump, (CUpti_ActivityKind kind), (kind))                                 \
  F(cuptiActivityEnableContext, (CUcontext context, CUpti_ActivityKind kind), (context, kind))     \
  F(cuptiProfilerInitialize, (CUpti_Profiler_Initialize_Params * parameters), (parameters))        \
  F(cuptiFinalize, (void), ())

#define INDEX(symbol, parameters, arguments) INDEX_##symbol,
enum { ENTRY_POINTS(INDEX) ENTRY_POINT_COUNT };

static struct function functions[ENTRY_POINT_COUNT];

// The real function, once we are out of its way. NULL if the process has none.
static void *make_way(size_t index, size_t slot, const char *symbol, const void *caller) {
  int saved_errno = errno;
  void *real = slot ? functions[index].real[slot] : function_bind(&cupti_library, index, caller);
  bool is_our_own_work = call_context.levels & LEVEL_PROFILER;
  if (real && !is_our_own_work) session_yield(symbol);
  errno = saved_errno;
  return real;
}

#define WRAPPER(slot, symbol, parameters, arguments)                                               \
  static CUptiResult wrap##slot##_##symbol parameters {                                            \
    __typeof__(symbol) *real =                                                                     \
        make_way(INDEX_##symbol, slot, #symbol, __builtin_return_address(0));                      \
    return real ? real arguments : CUPTI_ERROR_NOT_INITIALIZED;                                    \
  }

#define EXPORT(tag, symbol, version)                                                               \
  EXPORTED __typeof__(symbol) export_##tag##_##symbol __attribute__((alias("wrap0_" #symbol)));    \
  EXPORT_AS(export_##tag##_##symbol, #symbol, version);

#define DEFINE(symbol, parameters, arguments)                                                      \
  WRAPPER(0, symbol, parameters, arguments)                                                        \
  WRAPPER(1, symbol, parameters, arguments)                                                        \
  WRAPPER(2, symbol, parameters, arguments)                                                        \
  EXPORT(any, symbol, "UNVERSIONED")                                                               \
  EXPORT(11, symbol, "libcupti.so.11.8")                                                           \
  EXPORT(12, symbol, "libcupti.so.12")                                                             \
  EXPORT(13, symbol, "libcupti.so.13")

ENTRY_POINTS(DEFINE)

static void fill_row(size_t index, const char *symbol, void *exported, void *first, void *second) {
  struct function *function = &functions[index];
  function->symbol = function->name = symbol;
  function->flags = FUNCTION_PER_CALLER;
  function->library = &cupti_library;
  function->wrapper[0] = exported;
  function->wrapper[1] = first;
  function->wrapper[2] = second;
}

#define FILL_ROW(symbol, parameters, arguments)                                                    \
  fill_row(INDEX_##symbol, #symbol, wrap0_##symbol, wrap1_##symbol, wrap2_##symbol);

static void fill_table(void) { ENTRY_POINTS(FILL_ROW) }

struct library cupti_library = {.api = &cuda_api,
                                .prefix = "cupti",
                                .functions = functions,
                                .count = ENTRY_POINT_COUNT,
                                .fill_table = fill_table};
