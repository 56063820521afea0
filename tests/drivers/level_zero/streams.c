// Runs commands. There is no thread: work advances inside the calls that submit and wait.
#include "driver.h"

#include <unistd.h>

#include "tests/drivers/paced/log.h"

static struct stream *streams;

static uint64_t real_tick(void) {
  return (uint64_t)((__uint128_t)real_ns() * settings.hertz / 1000000000);
}

static uint64_t in_ns(uint64_t ticks) {
  return (uint64_t)((__uint128_t)ticks * 1000000000 / settings.hertz);
}

void stream_open(struct stream *stream) {
  stream->next = streams;
  streams = stream;
}

void stream_close(struct stream *stream) {
  while (stream->first && stream_step(stream)) continue;
  struct stream **link = &streams;
  while (*link && *link != stream) link = &(*link)->next;
  if (*link) *link = stream->next;
}

struct command *command_copy(const struct command *command) {
  size_t size = sizeof *command + command->wait_count * sizeof *command->waits;
  return memcpy(zeroed(size), command, size);
}

void stream_link(struct stream *stream, struct command *command) {
  command->next = NULL;
  *(stream->first ? &stream->last->next : &stream->first) = command;
  stream->last = command;
  stream->length++;
}

void stream_push(struct stream *stream, const struct command *original) {
  struct command *command = command_copy(original);
  for (uint32_t i = 0; i < command->wait_count; i++) {
    command->waits[i].number = command->waits[i].event->submitted;
    command->waits[i].event->uses++;
    command->waits[i].event->ordering += command->keeps_order;
  }
  if (settings.paced) command->submitted_tick = real_tick();
  if (command->reset) command->reset->uses++;
  if (command->signal) {
    command->signal->uses++;
    command->signal->signaller = stream;
    command->signal_number = ++command->signal->submitted;
  }
  stream_link(stream, command);
}

static uint64_t paced_start(const struct stream *stream) {
  const struct command *command = stream->first;
  uint64_t start = command->submitted_tick;
  if (stream->last_end_tick > start) start = stream->last_end_tick;
  for (uint32_t i = 0; i < command->wait_count; i++)
    if (command->waits[i].event->end_tick > start) start = command->waits[i].event->end_tick;
  return start;
}

static bool can_run(const struct stream *stream) {
  const struct command *command = stream->first;
  for (uint32_t i = 0; i < command->wait_count; i++) {
    ze_event_handle_t event = command->waits[i].event;
    if (event->counter_flags ? event->reached < command->waits[i].number : !event->signalled)
      return false;
  }
  return !settings.paced || paced_start(stream) + command->ticks <= real_tick();
}

static void move_bytes(const struct command *command) {
  const struct rows *to = &command->to, *from = &command->from;
  for (size_t i = 0; command->pattern_size && i < command->bytes; i++)
    to->base[i] = command->pattern[i % command->pattern_size];
  for (size_t z = 0; z < command->depth; z++)
    for (size_t y = 0; y < command->height; y++)
      memmove(to->base + z * to->slice_pitch + y * to->pitch,
              from->base + z * from->slice_pitch + y * from->pitch, command->width);
}

static ze_kernel_timestamp_data_t spend_on_first(struct stream *stream) {
  const struct command *command = stream->first;
  uint64_t *clock = settings.paced ? &stream->last_end_tick : &stream->device->clock;
  uint64_t real = settings.paced ? paced_start(stream) : settings.real_time ? real_tick() : 0;
  uint64_t mask = UINT64_MAX >> (64 - settings.clock_bits), start = real > *clock ? real : *clock;
  *clock = start + command->ticks;
  if (settings.paced && command->tally)
    log_command(strchr(command->tally->name, ' ') + 1, in_ns(start), in_ns(*clock));
  if (command->signal) command->signal->end_tick = *clock;
  return (ze_kernel_timestamp_data_t){start & mask, *clock & mask};
}

static void run_first(struct stream *stream) {
  struct command *command = stream->first;
  ze_kernel_timestamp_data_t stamp = spend_on_first(stream);
  stream->first = command->next;
  stream->length--;
  if (command->to.base) move_bytes(command);
  if (command->tally) tally_add(command->tally, command->bytes, command->ticks);
  ze_event_handle_t signal = command->signal;
  if (signal) {
    if (signal->signalled && !signal->counter_flags && !command->may_signal_again)
      refuse("signalling an event that was not reset");
    signal->signalled = true;
    signal->stamp = stamp;
    if (command->signal_number > signal->reached) signal->reached = command->signal_number;
    if (signal->reached == signal->submitted) signal->signaller = NULL;
  }
  if (command->reset) command->reset->signalled = false;
  if (command->ends) command->ends->running--;
  if (command->fence) command->fence->signalled = true;
  if (command->keeps_order) command->waits[0].event->ordering--;
  for (uint32_t i = 0; i < command->wait_count; i++) event_unuse(command->waits[i].event);
  event_unuse(command->reset);
  event_unuse(signal);
  free(command);
}

static bool try_first(struct stream *stream) {
  if (!stream->first || !can_run(stream)) return false;
  do run_first(stream);
  while (stream->first && (stream->first->ends || stream->first->fence));
  return true;
}

bool stream_step(struct stream *stream) {
  if (stream && try_first(stream)) return true;
  for (stream = streams; stream; stream = stream->next)
    if (try_first(stream)) return true;
  return false;
}

void streams_drain(void) {
  while (stream_step(NULL)) continue;
}

void stream_advance(struct stream *stream) {
  if (stream->synchronous) stream_synchronize(stream, UINT64_MAX);
  if (!settings.lag) streams_drain();
  while (stream->length > settings.lag && stream_step(stream)) continue;
}

ze_result_t stream_wait(struct stream *const *stream, bool (*done)(const void *subject),
                        const void *subject, uint64_t timeout) {
  while (!done(subject)) {
    bool moved = stream_step(*stream);
    if (!timeout || (!moved && timeout != UINT64_MAX))
      return done(subject) ? ZE_RESULT_SUCCESS : ZE_RESULT_NOT_READY;
    if (moved) continue;
    driver_unlock(NULL);
    usleep(100);
    driver_lock();
  }
  return ZE_RESULT_SUCCESS;
}

static bool is_empty(const void *stream) { return !((const struct stream *)stream)->first; }

ze_result_t stream_synchronize(struct stream *stream, uint64_t timeout) {
  return stream_wait(&stream, is_empty, stream, timeout);
}
