#include "hooks/common/pending.h"

#include <stdlib.h>
#include <string.h>

#include "hooks/common/budget.h"
#include "preload/housekeeping.h"
#include "preload/record/gaps.h"

enum {
  POLL_PERIOD_MS = 50,
  BATCH = 128,
  // Beyond this many, untimed commands of one work share an entry, and count as finished when the
  // latest of them has.
  UNTIMED_KEPT_APART = 256,
  // A collection on the program's thread skips at most this many commands that cannot be queried.
  MOST_SKIPPED = 256,
  // With more commands than this, the housekeeping thread asks even where that can block it.
  LARGE_BACKLOG = 4096,
};

// The queues that hold commands, and some emptied ones, which the housekeeping thread removes. A
// removed queue keeps its link, so that a reader that has reached it can go on.
static PER_PROCESS struct {
  struct lock lock;
  struct pending_queue *_Atomic first;
  atomic_bool polled;
} busy;

// One collection of one queue.
struct collection_pass {
  struct pending_queue *queue;
  uint64_t finished_below;
  uint64_t start_tick; // 0 if it is not charged to the budget
  void **timers;       // for source->release
  size_t taken, batched, batch_room;
  struct completion *batch;
  struct completion only_one; // the batch, if memory ran out
};

static size_t length_of(const struct pending_list *list) { return list->end - list->first; }

OUT_OF_LINE static bool make_room(struct pending_list *list, size_t more) {
  size_t count = length_of(list);
  if (list->end + more <= list->capacity) return true;
  if (list->first) memmove(list->items, list->items + list->first, count * sizeof *list->items);
  list->first = 0;
  list->end = count;
  if (2 * (count + more) <= list->capacity) return true;
  size_t capacity = 2 * (count + more) + 16;
  struct pending *items = realloc(list->items, capacity * sizeof *items);
  if (!items) return false;
  list->items = items;
  list->capacity = capacity;
  return true;
}

// Removes the items from `from` up to `past`, by moving the shorter side.
static void remove_range(struct pending_list *list, size_t from, size_t past) {
  struct pending *items = list->items;
  size_t before = from - list->first, after = list->end - past, count = past - from;
  if (!count) return;
  if (before <= after) {
    if (before) memmove(items + list->first + count, items + list->first, before * sizeof *items);
    list->first += count;
  } else {
    memmove(items + from, items + past, after * sizeof *items);
    list->end -= count;
  }
}

static size_t first_from(const struct pending_list *list, uint64_t number) {
  size_t low = list->first, high = list->end;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (list->items[middle].number < number)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static void add_untimed(struct pending_queue *queue, const struct pending *command) {
  struct pending_list *untimed = &queue->untimed;
  atomic_store_explicit(&queue->has_untimed, true, memory_order_relaxed);
  for (size_t i = untimed->end; i > UNTIMED_KEPT_APART; i--) {
    struct pending *group = &untimed->items[i - 1];
    if (group->submission.work != command->submission.work ||
        group->count > UINT32_MAX - command->count)
      continue;
    group->count += command->count;
    if (command->number > group->number) group->number = command->number;
    return;
  }
  if (make_room(untimed, 1))
    untimed->items[untimed->end++] = *command;
  else
    gap_out_of_memory();
}

static void count_collected(struct pending_queue *queue, size_t count) {
  uint64_t collected = atomic_load_explicit(&queue->collected, memory_order_relaxed);
  atomic_store_explicit(&queue->collected, collected + count, memory_order_release);
}

// Moves the untimed commands from index `from` on out of `held`, into `untimed`.
OUT_OF_LINE static void set_untimed_apart(struct pending_queue *queue, size_t from) {
  struct pending_list *held = &queue->held;
  size_t kept = from;
  for (size_t at = from; at < held->end; at++)
    if (held->items[at].timer)
      held->items[kept++] = held->items[at];
    else
      add_untimed(queue, &held->items[at]);
  count_collected(queue, held->end - kept);
  held->end = kept;
}

static void take_incoming(struct pending_queue *queue) {
  struct pending_list *held = &queue->held, *incoming = &queue->incoming;
  lock_take(&queue->submit_lock);
  size_t count = incoming->end, untimed = queue->untimed_incoming;
  if (!length_of(held)) {
    struct pending_list empty = {held->items, 0, 0, held->capacity};
    *held = *incoming;
    *incoming = empty;
  } else if (count && make_room(held, count)) {
    memcpy(held->items + held->end, incoming->items, count * sizeof *held->items);
    held->end += count;
    incoming->end = 0;
  } else {
    untimed = 0;
  }
  queue->untimed_incoming -= untimed;
  lock_drop(&queue->submit_lock);
  if (UNLIKELY(untimed)) set_untimed_apart(queue, held->end - count);
}

// False if the queue is being collected and we may not wait, or if this very thread is collecting
// it: the driver can run a callback of the program's inside a collection.
static bool collect_begin(struct pending_queue *queue, bool may_wait) {
  void *self = &call_context;
  if (!lock_try(&queue->collect_lock)) {
    if (!may_wait || atomic_load_explicit(&queue->collector, memory_order_relaxed) == self)
      return false;
    lock_take(&queue->collect_lock);
  }
  atomic_store_explicit(&queue->collector, self, memory_order_relaxed);
  take_incoming(queue);
  return true;
}

static void collect_end(struct pending_queue *queue) {
  atomic_store_explicit(&queue->collector, NULL, memory_order_relaxed);
  lock_drop(&queue->collect_lock);
}

static bool pass_begin(struct collection_pass *pass, struct pending_queue *queue, bool may_wait) {
  // Read this first, or a command that it covers could still be in `incoming`.
  pass->finished_below = queue->finished_below;
  if (!collect_begin(queue, may_wait)) return false;
  pass->queue = queue;
  pass->start_tick = budget_is_in_use() ? ticks_now() : 0;
  pass->taken = pass->batched = 0;
  // Not on the stack, which may be a fiber's.
  if (UNLIKELY(!queue->batch)) queue->batch = malloc(BATCH * sizeof *queue->batch);
  pass->batch = queue->batch ?: &pass->only_one;
  pass->batch_room = queue->batch ? BATCH : 1;
  pass->timers = NULL;
  if (!queue->source->release) return true;
  pass->timers = malloc((length_of(&queue->held) + 1) * sizeof *pass->timers);
  if (!pass->timers) collect_end(queue);
  return pass->timers;
}

static void flush(struct collection_pass *pass) {
  if (pass->batched) completions_record(pass->batch, pass->batched);
  pass->batched = 0;
}

OUT_OF_LINE static void finish_untimed(struct pending_queue *queue, uint64_t first, uint64_t past) {
  struct pending_list *untimed = &queue->untimed;
  size_t kept = 0;
  for (size_t i = 0; i < untimed->end; i++) {
    const struct pending *group = &untimed->items[i];
    if (group->number < first || group->number >= past)
      untimed->items[kept++] = *group;
    else
      completions_record(&(struct completion){group->submission, .count = group->count}, 1);
  }
  untimed->end = kept;
  atomic_store_explicit(&queue->has_untimed, kept, memory_order_relaxed);
}

static void pass_end(struct collection_pass *pass) {
  struct pending_queue *queue = pass->queue;
  flush(pass);
  if (UNLIKELY(queue->untimed.end)) finish_untimed(queue, 0, pass->finished_below);
  pending_finished_below(queue, pass->finished_below);
  count_collected(queue, pass->taken);
  collect_end(queue);
  if (pass->timers) queue->source->release(pass->timers, pass->taken);
  free(pass->timers);
  if (pass->start_tick) budget_charge(ticks_now() - pass->start_tick, pass->taken);
}

INLINED enum pending_state ask(struct collection_pass *pass, const struct pending *command,
                               struct completion *completion) {
  struct pending_queue *queue = pass->queue;
  completion->submission = command->submission;
  completion->start_ns = completion->end_ns = 0;
  completion->count = command->count;
  completion->queue = atomic_load_explicit(&queue->row, memory_order_relaxed);
  return queue->source->read(queue, command, command->number < pass->finished_below, completion);
}

// The command's completion must already be in the batch's next slot.
INLINED void take(struct collection_pass *pass, const struct pending *command,
                  enum pending_state state) {
  if (pass->timers) pass->timers[pass->taken] = command->timer;
  pass->taken++;
  if (LIKELY(state == PENDING_FINISHED) && UNLIKELY(++pass->batched == pass->batch_room))
    flush(pass);
}

// On an in-order queue, a finished command proves that those skipped before it, up to `past`, have
// finished too. They are recorded first, to keep the order. Returns the end of those that remain.
OUT_OF_LINE static size_t catch_up(struct collection_pass *pass, size_t past) {
  struct pending_list *held = &pass->queue->held;
  struct completion later = pass->batch[pass->batched];
  size_t kept = held->first;
  for (size_t at = kept; at < past; at++) {
    enum pending_state state = ask(pass, &held->items[at], &pass->batch[pass->batched]);
    if (state >= PENDING_FINISHED)
      take(pass, &held->items[at], state);
    else
      held->items[kept++] = held->items[at];
  }
  pass->batch[pass->batched] = later;
  return kept;
}

// Stops once the driver has reported `most_running` commands as unfinished.
static void read_held(struct collection_pass *pass, size_t most_running, size_t most_skipped) {
  struct pending_list *held = &pass->queue->held;
  bool in_order = pass->queue->in_order, passed_over = false;
  size_t at = held->first, kept = at;
  for (; at < held->end; at++) {
    const struct pending *command = &held->items[at];
    bool covered = command->number < pass->finished_below;
    if (UNLIKELY(!covered && (!most_running || !most_skipped))) break;
    enum pending_state state = ask(pass, command, &pass->batch[pass->batched]);
    if (UNLIKELY(state < PENDING_FINISHED)) {
      if (!covered) --*(state == PENDING_RUNNING ? &most_running : &most_skipped);
      passed_over |= !covered;
      held->items[kept++] = *command;
      continue;
    }
    if (!covered && in_order && state == PENDING_FINISHED) {
      pass->finished_below = command->number + 1;
      if (UNLIKELY(passed_over)) kept = catch_up(pass, kept);
      passed_over = false;
    }
    take(pass, command, state);
  }
  remove_range(held, kept, at);
}

// Where asking can block until later commands have run, the latest is the one to ask about.
OUT_OF_LINE static bool take_latest(struct collection_pass *pass) {
  struct pending_list *held = &pass->queue->held;
  if (!length_of(held)) return true;
  const struct pending *latest = &held->items[held->end - 1];
  enum pending_state state = ask(pass, latest, &pass->batch[pass->batched]);
  if (state < PENDING_FINISHED) return false;
  if (pass->queue->in_order && state == PENDING_FINISHED) pass->finished_below = latest->number + 1;
  held->end = catch_up(pass, held->end - 1);
  take(pass, latest, state);
  return true;
}

// Devices start commands in order, so the commands after a few unfinished ones have hardly run.
// Asking about all would make each wait cost as much as the backlog. But a backlog may be stuck
// behind a few blocked commands, so the limit grows with the backlog.
static size_t most_running_for(const struct pending_queue *queue, enum pending_occasion occasion) {
  size_t backlog = length_of(&queue->held);
  if (queue->in_order) return 1;
  switch (occasion) {
  case PENDING_IN_PASSING: return 2 + backlog / 256;
  case PENDING_AFTER_WAIT: return 16 + backlog / 1024;
  case PENDING_BACKGROUND: return 64 + backlog / 16;
  default: return SIZE_MAX;
  }
}

static bool is_empty(const struct pending_queue *queue) {
  return !pending_count(queue) && !pending_has_untimed(queue);
}

HOT_PATH OUT_OF_LINE void pending_collect(struct pending_queue *queue,
                                          enum pending_occasion occasion) {
  if (is_empty(queue)) return;
  bool may_block = queue->asking_may_block, is_brief = occasion < PENDING_BACKGROUND;
  if (occasion == PENDING_IN_PASSING && queue->source->may_poll && !queue->source->may_poll())
    return;
  bool may_wait = !may_block && (occasion == PENDING_AFTER_WAIT || occasion == PENDING_LAST_CHANCE);
  struct collection_pass pass;
  if (!pass_begin(&pass, queue, may_wait)) return;
  size_t most_running = most_running_for(queue, occasion);
  if (UNLIKELY(may_block) && (is_brief || !take_latest(&pass)) &&
      (occasion != PENDING_BACKGROUND || length_of(&queue->held) < LARGE_BACKLOG))
    most_running = 0;
  size_t before = pass.taken;
  read_held(&pass, most_running, is_brief ? MOST_SKIPPED : SIZE_MAX);
  if (is_brief && pass.taken > before)
    atomic_store_explicit(&queue->collected_lately, true, memory_order_relaxed);
  pass_end(&pass);
}

bool pending_collect_one(struct pending_queue *queue, uint64_t number, bool finished) {
  struct collection_pass pass;
  if (is_empty(queue) || !pass_begin(&pass, queue, true)) return is_empty(queue);
  struct pending_list *held = &queue->held;
  if (finished && queue->in_order && number >= pass.finished_below)
    pass.finished_below = number + 1;
  // Earlier commands go first, to keep the order.
  if (length_of(held) && held->items[held->first].number < number) read_held(&pass, 1, 1);
  size_t at = first_from(held, number);
  bool is_pending = at < held->end && held->items[at].number == number;
  if (is_pending) {
    uint64_t finished_below = pass.finished_below;
    if (finished) pass.finished_below = UINT64_MAX;
    enum pending_state state = ask(&pass, &held->items[at], &pass.batch[pass.batched]);
    pass.finished_below = finished_below;
    is_pending = state < PENDING_FINISHED;
    if (!is_pending) {
      take(&pass, &held->items[at], state);
      remove_range(held, at, at + 1);
    }
  } else if (finished && queue->untimed.end <= UNTIMED_KEPT_APART) {
    finish_untimed(queue, number, number + 1);
  }
  pass_end(&pass);
  return !is_pending;
}

size_t pending_abandon(struct pending_queue *queue, uint64_t first, uint64_t last) {
  struct collection_pass pass;
  if (!pending_count(queue) || !pass_begin(&pass, queue, true)) return 0;
  struct pending_list *held = &queue->held;
  size_t from = first_from(held, first), past = from;
  for (; past < held->end && held->items[past].number <= last; past++) {
    const struct pending *command = &held->items[past];
    if (queue->source->abandon) queue->source->abandon(queue, command);
    add_untimed(queue, command);
    take(&pass, command, PENDING_FAILED);
  }
  remove_range(held, from, past);
  pass_end(&pass);
  return past - from;
}

size_t pending_search(struct pending_queue *queue, const void *timer, uint64_t *number) {
  if (!pending_count(queue) || !collect_begin(queue, !queue->asking_may_block)) return 0;
  size_t count = 0;
  for (size_t at = queue->held.first; at < queue->held.end; at++)
    if (queue->held.items[at].timer == timer) {
      *number = queue->held.items[at].number;
      count++;
    } else if (count) {
      break;
    }
  collect_end(queue);
  return count;
}

void pending_finished_below(struct pending_queue *queue, uint64_t number) {
  uint64_t known = atomic_load_explicit(&queue->finished_below, memory_order_relaxed);
  while (known < number && !atomic_compare_exchange_weak(&queue->finished_below, &known, number)) {
  }
}

struct pending_queue *pending_next_busy(const struct pending_source *source,
                                        struct pending_queue *after) {
  struct pending_queue *queue = after ? after->next_busy : busy.first;
  while (queue && queue->source != source) queue = queue->next_busy;
  return queue;
}

size_t pending_collect_all(const struct pending_source *source, enum pending_occasion occasion) {
  size_t remaining = 0;
  for (struct pending_queue *queue = NULL; (queue = pending_next_busy(source, queue));) {
    pending_collect(queue, occasion);
    remaining += pending_count(queue);
  }
  return remaining;
}

static void free_list(struct pending_list *list) {
  free(list->items);
  *list = (struct pending_list){0};
}

static void take_off_if_empty(struct pending_queue *queue) {
  if (!lock_try(&queue->collect_lock)) return;
  lock_take(&busy.lock);
  lock_take(&queue->submit_lock);
  bool leaves = queue->is_busy && is_empty(queue);
  if (leaves) {
    queue->is_busy = false;
    free_list(&queue->incoming);
    free_list(&queue->held);
    free_list(&queue->untimed);
    free(queue->batch);
    queue->batch = NULL;
  }
  lock_drop(&queue->submit_lock);
  if (leaves) {
    struct pending_queue *previous = queue->previous_busy, *next = queue->next_busy;
    *(previous ? &previous->next_busy : &busy.first) = next;
    if (next) next->previous_busy = previous;
  }
  lock_drop(&busy.lock);
  lock_drop(&queue->collect_lock);
}

// For a program that stays in its own code, or is stuck. Queues that the program has collected
// lately are skipped.
static void poll_busy_queues(void) {
  for (struct pending_queue *queue = busy.first; queue; queue = queue->next_busy) {
    if (atomic_exchange(&queue->collected_lately, false)) continue;
    pending_collect(queue, PENDING_BACKGROUND);
    if (is_empty(queue)) take_off_if_empty(queue);
  }
}

SLOW_PATH static void put_on_busy_list(struct pending_queue *queue) {
  lock_take(&busy.lock);
  struct pending_queue *next = busy.first;
  queue->previous_busy = NULL;
  queue->next_busy = next;
  if (next) next->previous_busy = queue;
  busy.first = queue;
  lock_drop(&busy.lock);
  if (!atomic_exchange(&busy.polled, true)) housekeeping_add(poll_busy_queues, POLL_PERIOD_MS);
}

uint64_t pending_add(struct pending_queue *queue, const struct pending *command) {
  struct pending_list *incoming = &queue->incoming;
  lock_take(&queue->submit_lock);
  if (UNLIKELY(incoming->end == incoming->capacity) && !make_room(incoming, 1)) {
    lock_drop(&queue->submit_lock);
    gap_out_of_memory();
    return 0;
  }
  uint64_t number = atomic_load_explicit(&queue->submitted, memory_order_relaxed) + 1;
  incoming->items[incoming->end++] =
      (struct pending){command->submission, command->timer, number, command->count, command->flags};
  if (UNLIKELY(!command->timer)) queue->untimed_incoming++;
  atomic_store_explicit(&queue->submitted, number, memory_order_release);
  bool becomes_busy = !queue->is_busy, poll_due = incoming->end >= queue->source->poll_every;
  queue->is_busy = true;
  lock_drop(&queue->submit_lock);
  if (UNLIKELY(becomes_busy)) put_on_busy_list(queue);
  if (UNLIKELY(poll_due)) pending_collect(queue, PENDING_IN_PASSING);
  return number;
}
