// Command queues, and the commands on them that have not been seen to finish.
#pragma once

#include "hooks/common/draw.h"
#include "hooks/common/registry.h"
#include "hooks/common/transfer_rows.h"
#include "hooks/opencl/collect.h"
#include "hooks/opencl/opencl.h"

// It stays after the program has released the handle, since events can outlive their queue, and
// serves the next queue at that address.
struct opencl_queue {
  struct object object;
  atomic_bool is_ready;
  struct device *device;
  struct transfer_rows transfers;
  bool spans_devices; // its context has several
  bool has_timer;     // its device's timestamps mean something
  atomic_bool waits_for_others;
  _Atomic uint64_t latest_read; // the number of the latest that writes to the host without blocking

  struct call_means call_means;

  // We turned profiling on, and the program must not find out.
  atomic_bool hides_profiling;
  cl_queue_properties *asked_properties; // NULL if the program gave no list
  size_t asked_size;

  struct pending_queue pending;
};

extern PER_PROCESS struct registry opencl_queues;

// For a handle that the driver has just made or accepted. NULL if memory ran out.
struct opencl_queue *queue_register(struct thread *thread, cl_command_queue handle);

// NULL if the handle is not known, which makes this safe for one that may be invalid.
static inline struct opencl_queue *queue_find(struct thread *thread, cl_command_queue handle) {
  struct opencl_queue *queue = registry_find(&opencl_queues, thread, handle);
  return LIKELY(queue && atomic_load_explicit(&queue->is_ready, memory_order_acquire)) ? queue
                                                                                       : NULL;
}

static inline struct opencl_queue *queue_of(struct thread *thread, cl_command_queue handle) {
  return queue_find(thread, handle) ?: queue_register(thread, handle);
}

// NULL for a user event, or one that is not valid.
static inline struct opencl_queue *queue_of_event(struct thread *thread, cl_event event) {
  return event ? queue_find(thread,
                            INFO(cl_command_queue, clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE))
               : NULL;
}

static inline struct work *queue_transfer_work(struct opencl_queue *queue, enum work_kind kind) {
  if (!queue) return work_of_transfer(&opencl_api, NULL, kind);
  return transfer_row(&queue->transfers, &opencl_api, queue->device, kind);
}

// After a wait that covered the commands numbered below `finished_below`: records all that has
// finished, on this queue and on those that it may have waited for.
void queue_collect_after_wait(struct opencl_queue *queue, uint64_t finished_below);

// The `finished_below` that follows from one of the queue's events having finished.
uint64_t queue_covered_by(struct opencl_queue *queue, cl_event event);

// Records what has finished and releases its events, which may be keeping other objects alive.
static inline void queues_poll(void) { pending_collect_all(&opencl_events, PENDING_IN_PASSING); }
