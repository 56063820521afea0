// Command queues, and the commands on them that have not been seen to finish.
#pragma once

#include "hooks/common/transfer_rows.h"
#include "hooks/opencl/opencl.h"

struct pending {
  struct submission submission;
  cl_event event;     // we hold one reference
  uint32_t number;    // its place among the queue's commands
  uint32_t shared_by; // 0, or how many commands of a command buffer this stands for, untimed
};

struct pending_list {
  struct pending *items;
  size_t first, end, capacity;
};

// Never freed, so a pointer to one is always safe to follow. One that is done with is used again.
struct queue {
  cl_command_queue handle;
  struct device *device;
  struct transfer_rows transfers;
  atomic_uint references; // the program's
  uint16_t number;
  bool spans_devices; // its context has several
  atomic_bool out_of_order, waits_for_others;

  // We turned profiling on, and the program must not find out.
  atomic_bool hides_profiling;
  cl_queue_properties *asked_properties; // NULL if the program gave no list
  size_t asked_size;

  // Submitting takes only the first lock, which is never held across a call into the driver.
  struct lock incoming_lock, collect_lock;
  struct pending_list incoming, held;
  atomic_uint submitted, collected;
  atomic_uint reads_below; // no later command writes to the host's memory without blocking
  uint64_t next_poll_tick;
  size_t next_asked; // where in `held` the next poll of an out-of-order queue starts

  struct queue *next;
};

// Starts the books of a queue that has just been created. NULL if memory ran out.
struct queue *queue_register(struct thread *thread, cl_command_queue handle);

// NULL if the handle is not known, which makes this safe for one that may be invalid.
struct queue *queue_find(struct thread *thread, cl_command_queue handle);

// For a handle that the driver has just accepted. NULL if memory ran out.
struct queue *queue_adopt(struct thread *thread, cl_command_queue handle);

// Also of a queue that the program has released, whose events can outlive it.
bool queue_hides_profiling(cl_command_queue handle);

struct queue *queues_first(void);

static inline struct queue *queue_of(struct thread *thread, cl_command_queue handle) {
  struct queue *queue = *handle_cache_slot(thread, handle, NULL);
  return LIKELY(queue) ? queue : queue_adopt(thread, handle);
}

static inline struct work *queue_transfer_work(struct queue *queue, enum work_kind kind) {
  if (!queue) return work_of_transfer(&opencl_api, NULL, kind);
  return transfer_row(&queue->transfers, &opencl_api, queue->device, kind);
}

// Takes over one reference to the event.
void queue_add_pending(struct queue *queue, const struct submission *submission, cl_event event,
                       uint32_t shared_by);

// A number that no pending command is below.
static inline uint32_t none_known_finished(const struct queue *queue) {
  return queue->submitted - (1U << 30);
}

// After a wait: records all that has finished, on this queue and on those it may have waited for.
// The commands numbered below `finished_below` are known to have.
void queue_collect_after_wait(struct queue *queue, uint32_t finished_below);

// After the program's last release. Nothing that it does later need lead here again, yet our events
// keep the queue and its context alive, so those still pending are left to a chore.
void queue_released(const struct queue *queue);

// Records what has finished, unless another thread is doing so.
void queues_poll(void);
size_t queues_collect_at_exit(void);

// How many references to the event are ours.
cl_uint queues_references_to(cl_event event);
