// Commands on the streams of an API such as CUDA: whether they are captured, and their
// times.
//
// A handler for a launch is:
//
//   struct stream_command command = stream_command_begin(&streams, call, stream, work, 0);
//   int status = forward_LAUNCH(call, ...);
//   if (stream_command_end(&command, status))
//     stream_command_submitted(&command, launch_record(call, work));
#pragma once

#include "hooks/common/budget.h"
#include "hooks/common/location.h"
#include "hooks/common/timers.h"
#include "preload/options.h"

// Before the real call that begins a capture, and after it.
void capture_beginning(const struct stream_api *api);
void capture_begun(const struct stream_api *api, const struct call *call, void *stream, int status);
// After the real call that ended it, also if that gave no graph.
void capture_ended(const struct stream_api *api, const struct call *call, void *stream);

bool stream_asked_captures(const struct stream_api *api, const struct call *call, void *stream);

// If so, what a call puts on the stream is only recorded for later, and is not counted.
static inline bool stream_captures(const struct stream_api *api, const struct call *call,
                                   void *stream) {
  return UNLIKELY(atomic_load_explicit(&api->state->open_captures, memory_order_relaxed)) &&
         stream_asked_captures(api, call, stream);
}

// After the real call, for a command that is neither kernel nor transfer. False if it was captured.
bool stream_operation_record(const struct stream_api *api, const struct call *call, void *stream);
// The same for one that `counter` counts as well.
void stream_counter_record(const struct stream_api *api, const struct call *call, void *stream,
                           enum profile_counter counter);

// After a wait that succeeded.
void stream_wait_record(const struct stream_api *api, struct call *call);

// One kernel, transfer or run of a graph, on its way through its handler.
struct stream_command {
  const struct stream_api *api;
  struct call *call;
  void *stream;
  struct timer *timer;
  struct draw draw;
  bool captured, profiled;
  bool runs_in_call; // a handler sets this for a blocking copy
};

static inline void stream_check_timers(const struct stream_api *api, void *stream) {
  if (UNLIKELY(atomic_load_explicit(&api->state->open_timers, memory_order_relaxed)))
    timers_note_intruder(api, stream);
}

// For a command that gets no events, such as one of a batch.
static inline struct stream_command stream_command_untimed(const struct stream_api *api,
                                                           struct call *call, void *stream) {
  stream_check_timers(api, stream);
  return (struct stream_command){
      api, call, stream, .captured = stream_captures(api, call, stream),
      .profiled = atomic_load_explicit(&api->state->profiled, memory_order_acquire)};
}

void stream_command_draw(struct stream_command *command, const struct work *work, uint64_t bytes);

// Last before the real call. For `work` and `bytes`, see budget_draw. It fills the command in field
// by field, since copying a whole one just after its fields were stored stalls the processor.
INLINED void stream_command_begin_at(struct stream_command *command, const struct stream_api *api,
                                     struct call *call, void *stream, const struct work *work,
                                     uint64_t bytes) {
  stream_check_timers(api, stream);
  command->api = api;
  command->call = call;
  command->stream = stream;
  command->timer = NULL;
  command->draw = (struct draw){0};
  command->runs_in_call = false;
  command->captured = stream_captures(api, call, stream);
  command->profiled = atomic_load_explicit(&api->state->profiled, memory_order_acquire);
  if (options.device_time && !command->captured && !command->profiled)
    stream_command_draw(command, work, bytes);
}

static inline struct stream_command stream_command_begin(const struct stream_api *api,
                                                         struct call *call, void *stream,
                                                         const struct work *work, uint64_t bytes) {
  struct stream_command command;
  stream_command_begin_at(&command, api, call, stream, work, bytes);
  return command;
}

// The same for a kernel that may start before the command ahead of it has ended. An event would
// prevent that, so it is timed only where one of ours stands there anyway. `left_out` tells that
// this kept it from a sample.
struct stream_command stream_dependent_begin(const struct stream_api *api, struct call *call,
                                             void *stream, const struct work *work, bool *left_out);

void stream_command_stop(struct stream_command *command, int status);

// First after the real call. True if the command has to be counted and then passed to
// stream_command_submitted.
static inline bool stream_command_end(struct stream_command *command, int status) {
  if (UNLIKELY(command->timer)) stream_command_stop(command, status);
  if (status || command->captured) return false;
  stream_check_timers(command->api, command->stream);
  return true;
}

INLINED void stream_command_submitted(struct stream_command *command,
                                      struct submission submission) {
  // Copies, so that where neither is needed the submission stays in registers.
  if (command->profiled) {
    struct submission expected = submission;
    return command->api->expect(&expected, 1);
  }
  if (!options.device_time) return;
  budget_apply(command->call->thread, command->draw, &submission);
  if (UNLIKELY(command->timer)) {
    struct submission timed = submission;
    timer_submit(command->timer, &timed);
  }
}

// A copy, fill or migration, as far as its call's arguments tell. Its `work` is left for the hook,
// which knows the stream's device.
struct stream_transfer {
  enum work_kind kind;
  struct transfer transfer;
};

// After "API synchronization behavior" in NVIDIA's manual: a copy between host and device holds its
// caller if it is synchronous, or if the host's memory is pageable.
static inline struct stream_transfer stream_copy(struct location to, struct location from,
                                                 uint64_t bytes, bool asynchronous) {
  enum work_kind kind = copy_direction(to, from);
  bool pageable = copy_is_pageable(to, from);
  bool with_host = kind == WORK_HOST_TO_DEVICE || kind == WORK_DEVICE_TO_HOST;
  return (struct stream_transfer){
      kind,
      {.bytes = bytes,
       .blocking = kind == WORK_HOST_TO_HOST || (with_host && (!asynchronous || pageable)),
       .pageable = pageable,
       .crosses_devices = kind == WORK_PEER}};
}

// Like stream_command_begin. A transfer of no bytes is no command.
static inline struct stream_command stream_transfer_begin(const struct stream_api *api,
                                                          struct call *call, void *stream,
                                                          const struct transfer *transfer) {
  if (!transfer->bytes) return (struct stream_command){.captured = true};
  if (transfer->blocking) call_may_block(call, CAUSE_WAITING);
  struct stream_command command = stream_command_begin(api, call, stream, NULL, transfer->bytes);
  command.runs_in_call = transfer->blocking;
  return command;
}
