// The steps that every launch and transfer takes around its real call.
#pragma once

#include "hooks/opencl/queues.h"
#include "preload/options.h"

struct opencl_command {
  struct call *call;
  cl_command_queue handle;
  struct opencl_queue *queue; // after command_succeeded, NULL only if memory ran out
  cl_event *programs_event;
  cl_event own_event;
  bool waits_for_events;
  struct timing timing;
};

// The parameters that end nearly every clEnqueue function, and what to pass on for them.
#define EVENT_PARAMETERS cl_uint wait_count, const cl_event *wait_list, cl_event *event
#define EVENT_ARGUMENTS(command) wait_count, wait_list, command_event(&(command))

// These begin a command. After the first, call command_choose_timing. `bytes` may be a guess.
#define COMMAND_ON(handle_)                                                                        \
  { call, handle_, queue_find(call->thread, handle_), event, .waits_for_events = wait_count > 0 }
#define TRANSFER_ON(handle, kind, bytes)                                                           \
  transfer_begin((struct opencl_command)COMMAND_ON(handle), kind, bytes)

// `work` may be NULL. Without a timer there is nothing to sample, but ends are still noted.
static inline void command_choose_timing(struct opencl_command *command, const struct work *work,
                                         uint64_t bytes) {
  if (UNLIKELY(command->queue && !command->queue->has_timer))
    command->timing.draw.timed = options.device_time;
  else
    command->timing = timing_choose(command->call->thread, work, bytes);
}

static inline struct opencl_command transfer_begin(struct opencl_command command,
                                                   enum work_kind kind, uint64_t bytes) {
  command_choose_timing(&command, command.queue ? command.queue->transfers.by_kind[kind] : NULL,
                        bytes);
  return command;
}

// The program's event if it asks for one, otherwise ours if the command is to be timed.
static inline cl_event *command_event(struct opencl_command *command) {
  bool wants_event = command->timing.draw.timed && (!command->queue || command->queue->has_timer);
  return command->programs_event || !wants_event ? command->programs_event : &command->own_event;
}

static inline bool command_succeeded(struct opencl_command *command, cl_int status) {
  if (UNLIKELY(status)) return false;
  if (UNLIKELY(!command->queue)) command->queue = queue_of(command->call->thread, command->handle);
  if (command->programs_event) opencl_event_given(command->call, command->programs_event);
  if (command->waits_for_events && command->queue)
    atomic_store_explicit(&command->queue->waits_for_others, true, memory_order_relaxed);
  return true;
}

// One reference to the command's event, or NULL if there is none to be had.
static inline cl_event command_take_event(struct opencl_command *command) {
  if (!command->programs_event) return command->own_event;
  cl_event event = *command->programs_event;
  return command->timing.draw.timed && event && !DRIVER(clRetainEvent)(event) ? event : NULL;
}

void command_lacks_timer(void);

// Keeps a command until it has finished, and takes over the reference to its event.
INLINED void command_add_pending(struct opencl_queue *queue, struct pending *pending) {
  if (UNLIKELY(queue && !queue->has_timer)) {
    command_lacks_timer();
    pending->flags = EVENT_WITHOUT_TIMES;
  }
  if (UNLIKELY(!queue || !pending_add(&queue->pending, pending)) && pending->timer)
    DRIVER(clReleaseEvent)(pending->timer);
}

INLINED void command_await(struct opencl_command *command, struct submission submission) {
  struct opencl_queue *queue = command->queue;
  struct draw draw = command->timing.draw;
  cl_event event = command_take_event(command);
  if (command->timing.is_drawn) {
    budget_apply(command->call->thread, draw, &submission);
    if (queue) timing_charge(&queue->call_means, command->call, draw.timed);
  }
  if (draw.timed) command_add_pending(queue, &(struct pending){submission, event, .count = 1});
}

// Fills in the transfer's work, and records it.
void command_transfers(struct opencl_command *command, enum work_kind kind,
                       struct transfer *transfer);

// The bytes in a region of a buffer, and of an image.
static inline uint64_t region_volume(const size_t *region) {
  return region ? (uint64_t)region[0] * region[1] * region[2] : 0;
}
uint64_t image_region_bytes(cl_mem image, const size_t *region);

// Which way a copy between two pointers goes.
enum work_kind direction_between(const void *destination, const void *source);

// For a write to rows that lie apart: any earlier upload there may have been overwritten.
void note_scattered_write(cl_mem memory);

// For a copy between two buffers or images.
void note_unknown_devices(const struct opencl_queue *queue);

// In a context of several devices, where a buffer was last seen to go; NULL for the host, or
// unknown. Returns where it was before.
struct device *residence_swap(cl_mem memory, struct device *device);
