// Commands that a device has been given, from their submission until their times are recorded.
//
// An API keeps one `struct pending_queue` for each queue, list or stream, and says in a `struct
// pending_source` how to read one command. Queues are then collected after waits, every so many
// commands, and on the housekeeping thread. Submitting never waits for a call into the driver.
#pragma once

#include "preload/record/commands.h"

struct pending {
  struct submission submission;
  void *timer;     // the API's event. With NULL the command is not timed, and only its end is noted
  uint64_t number; // its place among the queue's commands, from 1
  uint32_t count;  // see struct completion
  uint32_t flags;  // the API's own
};

enum pending_state {
  PENDING_RUNNING,  // the driver says that the command has not finished
  PENDING_UNKNOWN,  // the driver must not be asked about the command now
  PENDING_FINISHED, // its times are in the completion, or 0 if it has none
  PENDING_FAILED,   // it will never finish
};

struct pending_queue;

// All callbacks except `release` run under the queue's `collect_lock`, on any thread.
struct pending_source {
  // `finished` says that a wait has covered the command. After PENDING_FINISHED or PENDING_FAILED,
  // and after `abandon`, the API owns the timer again.
  enum pending_state (*read)(struct pending_queue *queue, const struct pending *command,
                             bool finished, struct completion *completion);
  // Optional. For a command that will not be read.
  void (*abandon)(struct pending_queue *queue, const struct pending *command);
  // Optional. Receives the timers that a collection is done with, once no lock is held.
  void (*release)(void *const *timers, size_t count);
  // Optional. While it returns false, the program's threads collect only after waits.
  bool (*may_poll)(void);
  unsigned poll_every; // collect after this many commands
};

struct pending_list {
  struct pending *items;
  size_t first, end, capacity;
};

// Zero it and set `source` before the first use. It must never be freed, but it may serve another
// handle once it is empty.
struct pending_queue {
  const struct pending_source *source;
  _Atomic uint16_t row; // the queue's number on the timeline
  atomic_bool in_order; // a command finishes only after all earlier ones
  // Querying a command that no wait has covered can block until all later commands have run.
  atomic_bool asking_may_block;

  // The rest is private.
  struct lock submit_lock;
  bool is_busy;
  size_t untimed_incoming;
  struct pending_list incoming;
  _Atomic uint64_t submitted;

  struct lock collect_lock;
  void *_Atomic collector;
  // An entry of `untimed` stands for all untimed commands of its work up to its number.
  struct pending_list held, untimed;
  struct completion *batch;
  _Atomic uint64_t collected, finished_below;
  atomic_bool has_untimed, collected_lately;

  struct pending_queue *previous_busy, *_Atomic next_busy;
};

// Gives the command its number, and returns the number. If memory ran out, it records a gap and
// returns 0, and the caller still owns the timer.
uint64_t pending_add(struct pending_queue *queue, const struct pending *command);

// The number that the next command will get.
static inline uint64_t pending_next(const struct pending_queue *queue) {
  return atomic_load_explicit(&queue->submitted, memory_order_acquire) + 1;
}

// How many commands have yet to be read. Untimed commands count only until the next collection.
static inline size_t pending_count(const struct pending_queue *queue) {
  uint64_t collected = atomic_load_explicit(&queue->collected, memory_order_acquire);
  return pending_next(queue) - 1 - collected;
}

// Whether the queue holds untimed commands that no wait has covered. Ask after a collection.
static inline bool pending_has_untimed(const struct pending_queue *queue) {
  return atomic_load_explicit(&queue->has_untimed, memory_order_relaxed);
}

// Each command numbered below this is known to have finished.
static inline uint64_t pending_first_unfinished(const struct pending_queue *queue) {
  uint64_t next = pending_next(queue);
  return pending_count(queue) || pending_has_untimed(queue) ? queue->finished_below ?: 1 : next;
}

// Tells that a wait has covered the commands numbered below `number`. Collect afterwards.
void pending_finished_below(struct pending_queue *queue, uint64_t number);

// The occasion of a collection decides how many unfinished commands it asks about.
enum pending_occasion {
  PENDING_IN_PASSING, // in a call that does not wait; skipped if another thread is collecting
  PENDING_AFTER_WAIT,
  PENDING_BACKGROUND,  // on the housekeeping thread
  PENDING_LAST_CHANCE, // asks about all: at exit, or before the times are lost
};

// Records the commands that have finished.
void pending_collect(struct pending_queue *queue, enum pending_occasion occasion);
// The same for each queue of an API. Returns how many timed commands remain.
size_t pending_collect_all(const struct pending_source *source, enum pending_occasion occasion);

// Records one command if it has finished; pass `finished` if that is already known. True if the
// command is no longer pending.
bool pending_collect_one(struct pending_queue *queue, uint64_t number, bool finished);

// Gives up timing the commands numbered from `first` to `last`, without reading them. They count as
// executed once a wait covers them. Returns how many there were.
size_t pending_abandon(struct pending_queue *queue, uint64_t first, uint64_t last);

// How many pending commands have this timer. `number` is set to the latest one's number, if any.
size_t pending_search(struct pending_queue *queue, const void *timer, uint64_t *number);

// Iterates over the API's queues that hold commands: pass NULL first, and stop at NULL. A queue may
// come twice, or be empty.
struct pending_queue *pending_next_busy(const struct pending_source *source,
                                        struct pending_queue *after);
