// All that preload/ knows of a GPU API. Each folder of hooks/ fills in one descriptor.
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct function;
struct library;

// What a status other than 0 means.
enum outcome {
  OUTCOME_ANSWER, // no error at all, like "not ready"
  OUTCOME_PROBE,  // an error in the calls table, but a normal way to ask what is supported
  OUTCOME_FAILURE,
  OUTCOME_OUT_OF_MEMORY,
  OUTCOME_BAD_SIZE, // out of memory if the call asked for any bytes, otherwise a failure
};

struct api {
  const char *name;
  struct library *const *libraries; // whose names dlsym watches; ends with NULL
  // See struct profile_api.
  const char *runtime_modules, *runtime_functions, *pool_keepers;
  bool unix_clock; // see struct profile_device

  enum outcome (*outcome)(const struct function *function, int status);
  const char *(*error_name)(const struct function *function, int status); // may return NULL

  // Optional, as a pair. The first says whether a symbol with no wrapper seems to do work that
  // should be counted; the second records the gap when dlsym has found such a symbol.
  bool (*would_count)(const char *symbol);
  void (*missed)(const char *symbol);

  // Optional. Runs in the library's constructor, in every process: do almost nothing.
  void (*on_load)(const char *library_path);
  // Optional. Records the commands that have finished, without blocking, and returns how many have
  // not. At exit it is polled for a short while, if this API has submitted anything.
  size_t (*collect)(void);
};

enum { API_LIMIT = 16 };

// Puts a descriptor on the list of APIs.
#define API_REGISTER(descriptor)                                                                   \
  static const struct api *const descriptor##_entry                                                \
      __attribute__((used, section("gputrace_apis"))) = &(descriptor)

extern const struct api *const apis_begin[] __asm__("__start_gputrace_apis");
extern const struct api *const apis_end[] __asm__("__stop_gputrace_apis");

#define API_FOR_EACH(entry)                                                                        \
  for (const struct api *const *(entry) = apis_begin; (entry) < apis_end; (entry)++)

static inline size_t api_index(const struct api *api) {
  size_t index = 0;
  while (apis_begin[index] != api) index++;
  return index;
}
