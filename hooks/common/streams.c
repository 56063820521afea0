#include "hooks/common/streams.h"

static uintptr_t origin_key(const struct stream_api *api, const struct call *call, void *stream) {
  return (uintptr_t)(stream == api->per_thread_stream ? call->thread : stream);
}

void capture_beginning(const struct stream_api *api) { api->state->open_captures++; }

void capture_begun(const struct stream_api *api, const struct call *call, void *stream,
                   int status) {
  struct stream_state *state = api->state;
  if (status || shared_map_swap(&state->capture_origins, origin_key(api, call, stream), state))
    state->open_captures--;
}

void capture_ended(const struct stream_api *api, const struct call *call, void *stream) {
  if (shared_map_swap(&api->state->capture_origins, origin_key(api, call, stream), NULL))
    api->state->open_captures--;
}

// A stream can join another's capture through an event, so the driver is asked first.
bool stream_asked_captures(const struct stream_api *api, const struct call *call, void *stream) {
  bool capturing;
  if (!api->is_capturing(stream, &capturing)) return capturing;
  return shared_map_get(&api->state->capture_origins, origin_key(api, call, stream));
}

bool stream_operation_record(const struct stream_api *api, const struct call *call, void *stream) {
  if (stream_captures(api, call, stream)) return false;
  counter_add(api->api, COUNTER_QUEUE_OPERATIONS, 1);
  return true;
}

void stream_counter_record(const struct stream_api *api, const struct call *call, void *stream,
                           enum profile_counter counter) {
  if (stream_operation_record(api, call, stream)) counter_add(api->api, counter, 1);
}

void stream_wait_record(const struct stream_api *api, struct call *call) {
  wait_record(call);
  timers_after_wait(api);
}

// The stream of this thread's last command, if that was timed.
static PER_THREAD void *timed_stream;

static struct draw draw(const struct stream_command *command, const struct work *work,
                        uint64_t bytes) {
  timed_stream = NULL;
  // Events cost too much to put around each of the first million commands.
  if (options.device_time == DEVICE_TIME_EXACT) return (struct draw){.timed = true};
  return budget_draw(command->call->thread, work, bytes);
}

static void start_timer(struct stream_command *command) {
  command->timer = timer_start(command->api, command->stream);
  command->draw.timed = command->timer;
  if (command->timer) timed_stream = command->stream;
}

HOT_PATH OUT_OF_LINE void stream_command_draw(struct stream_command *command,
                                              const struct work *work, uint64_t bytes) {
  command->draw = draw(command, work, bytes);
  if (UNLIKELY(command->draw.timed)) start_timer(command);
}

struct stream_command stream_dependent_begin(const struct stream_api *api, struct call *call,
                                             void *stream, const struct work *work,
                                             bool *left_out) {
  struct stream_command command = stream_command_untimed(api, call, stream);
  *left_out = false;
  if (!options.device_time || command.captured || command.profiled) return command;
  bool follows_event = timed_stream == stream || options.device_time == DEVICE_TIME_EXACT;
  command.draw = draw(&command, work, 0);
  bool in_burst = command.draw.timed && command.draw.overlap_stands_for >= 0;
  command.draw.timed = false;
  command.draw.stands_for = command.draw.overlap_stands_for;
  *left_out = in_burst && !follows_event;
  if (in_burst && follows_event) start_timer(&command);
  return command;
}

OUT_OF_LINE void stream_command_stop(struct stream_command *command, int status) {
  // Another thread may have begun a capture on this stream since.
  command->captured = stream_captures(command->api, command->call, command->stream);
  if (status || command->captured)
    timer_discard(command->timer);
  else if (timer_stop(command->timer, command->call, command->runs_in_call))
    return;
  command->timer = NULL;
  command->draw.timed = false;
}
