// What an API with streams, events and capture, such as CUDA, gives to streams.h.
#pragma once

#include "hooks/common/pending.h"
#include "preload/shared_map.h"

// Define it PER_PROCESS.
struct stream_state {
  atomic_uint open_captures; // while this is 0, no stream need be asked whether it is capturing
  // Set if a vendor's profiler times every command, so that no events are needed.
  atomic_bool profiled;
  atomic_bool launches_block; // as under CUDA_LAUNCH_BLOCKING
  atomic_uint open_timers;    // timers whose first event has been recorded, but not their second
  struct shared_map capture_origins, contexts, graphs;
  struct pending_source timers;
};

// These are gputrace's own calls of the driver. Each int is the API's status, 0 for success. A
// stream is never NULL: the caller has put the default stream's own handle in its place.
struct stream_api {
  const struct api *api;
  struct stream_state *state;
  void *per_thread_stream; // the handle that means a different stream on each thread
  int not_ready;           // the status for an event that has not happened yet

  int (*is_capturing)(void *stream, bool *capturing);

  // A context is whatever owns streams and events: an event can be recorded only on a stream of its
  // own context. NULL if there is none.
  void *(*context_of)(void *stream);
  // Optional. A number that changes when the context is reset; 0 if unknown.
  uint64_t (*context_id)(void *context);

  // All of the calls below are made between `enter` and `leave`, which keep them from
  // spoiling a capture on any thread.
  uint64_t (*enter)(void);
  void (*leave)(uint64_t entered);

  int (*event_create)(void *context, void **event);
  int (*event_record)(void *event, void *stream);
  int (*event_elapsed)(float *milliseconds, void *from, void *to);
  void (*event_destroy)(void *event);

  // Needed only if `profiled` is ever set. Gets `count` commands that the profiler will report.
  void (*expect)(const struct submission *submission, uint64_t count);
};
