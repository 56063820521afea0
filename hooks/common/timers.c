#include "hooks/common/timers.h"

#include <stdlib.h>
#include <time.h>

#include "hooks/common/budget.h"
#include "hooks/common/event_clock.h"
#include "preload/clock.h"
#include "preload/record/gaps.h"
#include "report/support/hash.h"

enum {
  TIMER_LIMIT = 16384, // in one context; a driver blocks launches long before so many are queued
  POLL_EVERY = 256,
  CALIBRATE_FIRST = 8, // so many commands get a third event, and then one in CALIBRATE_EVERY
  CALIBRATE_EVERY = 256,
  ANCHOR_AGE_NS = 250000000, // a float of milliseconds is good to 15 ns until then
  LATE_NS = 50000,           // recording an event takes less, unless the thread is preempted
  CONTEXT_END_TIMEOUT_MS = 100,
  INTRUSION_COUNTERS = 256,
};

enum { START, END, AFTER_END, EVENTS_PER_TIMER };

struct timer {
  struct context *context;
  unsigned generation;
  void *events[EVENTS_PER_TIMER], *stream;
  bool calibrates;
  unsigned intrusions; // on its stream, when it started
  int64_t began_ns, recorded_ns, launched_ns, returned_ns, stopped_ns;
  uint64_t began_tick;
  struct timer *next_free;
};

// Never freed; it serves again when another context gets the handle.
struct context {
  struct pending_queue queue; // first, since callbacks are given this
  const struct stream_api *api;
  void *handle;
  struct context *next;

  struct lock lock; // guards these
  struct timer *free_list;
  size_t timer_count;
  uint64_t started;
  _Atomic uint64_t id;
  _Atomic int64_t quickest_record_ns;
  atomic_uint generation; // counts its ends; the events of an earlier one must not be touched

  // Used under the queue's lock for collecting.
  void *anchor;
  unsigned anchor_generation;
  struct event_clock clock;
  _Atomic int64_t empty_length_ns; // the shortest seen, plus 1
};

static PER_PROCESS struct context *_Atomic contexts;

static PER_PROCESS atomic_uint intrusions[INTRUSION_COUNTERS];

static atomic_uint *intrusions_on(const void *context, const void *stream) {
  return &intrusions[hash_pair((uintptr_t)context, (uintptr_t)stream) % INTRUSION_COUNTERS];
}

SLOW_PATH void timers_note_intruder(const struct stream_api *api, void *stream) {
  if (stream == api->per_thread_stream) return;
  uint64_t entered = api->enter();
  ++*intrusions_on(api->context_of(stream), stream);
  api->leave(entered);
}

static int64_t unix_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static int64_t ns_of(uint64_t ticks) {
  return (int64_t)((double)ticks * 1e9 / (double)ticks_in_ms(1000));
}

static void note_lost(const struct context *context, const char *why) {
  gap_record("timing_events_lost", "some %s commands have no device time, since %s",
             context->api->api->name, why);
}

// Without `destroy`, the events have ended with their context.
static void timer_free(struct timer *timer, bool destroy) {
  for (int i = 0; destroy && i < EVENTS_PER_TIMER; i++)
    if (timer->events[i]) timer->context->api->event_destroy(timer->events[i]);
  free(timer);
}

static void timer_cancel(struct timer *timer) {
  struct context *context = timer->context;
  lock_take(&context->lock);
  bool is_current = timer->generation == context->generation;
  if (is_current) {
    timer->next_free = context->free_list;
    context->free_list = timer;
  }
  lock_drop(&context->lock);
  if (!is_current) timer_free(timer, false);
}

// Hold the context's lock. Returns its free timers.
static struct timer *begin_generation(struct context *context) {
  struct timer *timers = context->free_list;
  context->free_list = NULL;
  context->timer_count = 0;
  context->generation++;
  return timers;
}

static void timers_free(struct timer *timer, bool destroy) {
  for (struct timer *next; timer; timer = next) {
    next = timer->next_free;
    timer_free(timer, destroy);
  }
}

// A runtime can reset a context through the driver's private tables, unseen.
static void context_check_id(struct context *context) {
  if (!context->api->context_id) return;
  uint64_t id = context->api->context_id(context->handle);
  if (LIKELY(id == context->id)) return;
  lock_take(&context->lock);
  struct timer *stale = id == context->id ? NULL : begin_generation(context);
  context->id = id;
  lock_drop(&context->lock);
  timers_free(stale, false);
}

static int elapsed_ns(const struct stream_api *api, void *from, void *to, int64_t *ns) {
  float milliseconds = 0;
  int status = api->event_elapsed(&milliseconds, from, to);
  *ns = (int64_t)((double)milliseconds * 1e6 + 0.5);
  return status;
}

static int measure(struct context *context, const struct timer *timer, struct event_pair *pair) {
  const struct stream_api *api = context->api;
  if (timer->calibrates) {
    int64_t empty_ns, known = context->empty_length_ns;
    int status = elapsed_ns(api, timer->events[END], timer->events[AFTER_END], &empty_ns);
    if (status) return status;
    if (empty_ns >= 0 && (!known || empty_ns < known)) context->empty_length_ns = empty_ns + 1;
  }
  if (context->anchor_generation != timer->generation) context->anchor = NULL;
  *pair = (struct event_pair){timer->recorded_ns, timer->launched_ns,
                              .empty_length_ns = (context->empty_length_ns ?: 1) - 1};
  int status = elapsed_ns(api, timer->events[START], timer->events[END], &pair->length_ns);
  if (status || !context->anchor) return status;
  return elapsed_ns(api, context->anchor, timer->events[START], &pair->since_anchor_ns);
}

// Takes the timer's first event for the anchor, in exchange for the old one.
static void move_anchor(struct context *context, struct timer *timer, int64_t date) {
  void *old = context->anchor;
  context->anchor = timer->events[START];
  context->anchor_generation = timer->generation;
  context->clock.anchor_ns = date;
  timer->events[START] = old;
}

// The second event was recorded late, and the command may have ended at any time since its call
// returned. That matters little if nearly all of it ran inside the call.
static bool end_is_unknown(const struct timer *timer, struct interval_ns ran) {
  int64_t doubt_ns = ran.end - timer->returned_ns;
  return timer->stopped_ns - timer->returned_ns > LATE_NS &&
         ran.end < timer->stopped_ns + LATE_NS && doubt_ns > LATE_NS &&
         doubt_ns > (ran.end - ran.start) / 20;
}

static void complete(struct context *context, struct timer *timer, const struct event_pair *pair,
                     struct completion *completion) {
  if (!context->anchor) context->clock = (struct event_clock){0};
  int64_t date = event_clock_date(&context->clock, pair, unix_ns());
  if (!context->anchor || pair->since_anchor_ns > ANCHOR_AGE_NS) move_anchor(context, timer, date);
  struct interval_ns ran = event_pair_command(pair, date);
  if (end_is_unknown(timer, ran)) return;
  completion->start_ns = ran.start;
  completion->end_ns = ran.end;
  completion->queue = (uint16_t)hash_pair((uintptr_t)timer->stream, 0);
}

static enum pending_state timer_read(struct pending_queue *queue, const struct pending *command,
                                     bool finished, struct completion *completion) {
  (void)finished;
  struct context *context = (struct context *)queue;
  const struct stream_api *api = context->api;
  struct timer *timer = command->timer;
  uint64_t entered = api->enter();
  context_check_id(context);
  struct event_pair pair;
  bool is_current = timer->generation == context->generation;
  int status = is_current ? measure(context, timer, &pair) : -1;
  api->leave(entered);
  if (!status) complete(context, timer, &pair, completion);
  if (status == api->not_ready) return PENDING_RUNNING;
  if (status)
    note_lost(context, is_current ? "the device failed, or was lost, while they were queued"
                                  : "their context ended before they had finished");
  timer_cancel(timer);
  if (!status && completion->start_ns) return PENDING_FINISHED;
  if (!status) completions_record_skipped(&command->submission);
  return PENDING_FAILED;
}

static void timer_abandon(struct pending_queue *queue, const struct pending *command) {
  (void)queue;
  timer_cancel(command->timer);
}

SLOW_PATH static struct context *context_add(const struct stream_api *api, void *handle) {
  static PER_PROCESS struct lock lock;
  struct stream_state *state = api->state;
  lock_take(&lock);
  struct context *context = shared_map_get(&state->contexts, (uintptr_t)handle);
  if (!context && (context = calloc(1, sizeof *context))) {
    if (!state->timers.read)
      state->timers = (struct pending_source){
          .read = timer_read, .abandon = timer_abandon, .poll_every = POLL_EVERY};
    context->queue.source = &state->timers;
    context->api = api;
    context->handle = handle;
    context->next = contexts;
    contexts = context;
    shared_map_swap(&state->contexts, (uintptr_t)handle, context);
  }
  lock_drop(&lock);
  return context;
}

static struct timer *timer_take(struct context *context) {
  lock_take(&context->lock);
  struct timer *timer = context->free_list;
  if (timer) {
    context->free_list = timer->next_free;
  } else if (context->timer_count < TIMER_LIMIT && (timer = calloc(1, sizeof *timer))) {
    context->timer_count++;
    timer->context = context;
    timer->generation = context->generation;
  }
  uint64_t number = context->started++;
  lock_drop(&context->lock);
  if (timer) timer->calibrates = number < CALIBRATE_FIRST || number % CALIBRATE_EVERY == 0;
  return timer;
}

static bool timer_make_events(struct timer *timer) {
  struct context *context = timer->context;
  for (int i = 0; i < AFTER_END + timer->calibrates; i++) {
    if (timer->events[i] || !context->api->event_create(context->handle, &timer->events[i]))
      continue;
    timer->events[i] = NULL;
    return false;
  }
  return true;
}

// An event is on its way by the end of its call, which preemption can seem to put off.
static int64_t quickest_record(struct context *context, int64_t latest_ns) {
  int64_t quickest = context->quickest_record_ns;
  if (quickest && quickest < latest_ns) return quickest;
  context->quickest_record_ns = latest_ns;
  return latest_ns;
}

static struct timer *start_in(struct context *context, void *stream) {
  context_check_id(context);
  struct timer *timer = timer_take(context);
  if (timer && timer_make_events(timer)) {
    timer->stream = stream;
    timer->intrusions = *intrusions_on(context->handle, stream);
    timer->recorded_ns = timer->began_ns = unix_ns();
    timer->began_tick = ticks_now();
    int status = context->api->event_record(timer->events[START], stream);
    timer->recorded_ns += quickest_record(context, ns_of(ticks_now() - timer->began_tick));
    if (!status) return timer;
  } else {
    GAP_RECORD_ONCE("timing_events_failed",
                    "some %s commands have no device time, since no event could be made for them",
                    context->api->api->name);
  }
  if (timer) timer_cancel(timer);
  return NULL;
}

OUT_OF_LINE struct timer *timer_start(const struct stream_api *api, void *stream) {
  uint64_t began = ticks_now(), entered = api->enter();
  void *handle = api->context_of(stream);
  struct context *context = shared_map_get(&api->state->contexts, (uintptr_t)handle);
  if (UNLIKELY(!context) && handle) context = context_add(api, handle);
  api->state->open_timers++;
  struct timer *timer = context ? start_in(context, stream) : NULL;
  if (!timer) api->state->open_timers--;
  api->leave(entered);
  budget_charge(ticks_now() - began, 1);
  return timer;
}

OUT_OF_LINE bool timer_stop(struct timer *timer, const struct call *call, bool ran_in_call) {
  const struct stream_api *api = timer->context->api;
  uint64_t returned = call->start + call->ticks, entered = api->enter();
  int status = api->event_record(timer->events[END], timer->stream);
  uint64_t stopped = ticks_now();
  bool is_alone = timer->intrusions == *intrusions_on(timer->context->handle, timer->stream);
  api->state->open_timers--;
  if (!status && timer->calibrates)
    timer->calibrates = !api->event_record(timer->events[AFTER_END], timer->stream);
  api->leave(entered);
  timer->returned_ns = timer->began_ns + ns_of(returned - timer->began_tick);
  timer->stopped_ns = timer->began_ns + ns_of(stopped - timer->began_tick);
  timer->launched_ns = ran_in_call || api->state->launches_block ? 0 : timer->returned_ns;
  // The device spends time on the two events as well.
  uint64_t device_ticks = 2 * timer->context->empty_length_ns * ticks_in_ms(1) / 1000000;
  budget_charge(ticks_now() - returned + device_ticks, 1);
  if (!status && is_alone) return true;
  if (status) note_lost(timer->context, "the device failed, or was lost, while they were queued");
  timer_cancel(timer);
  return false;
}

void timer_discard(struct timer *timer) {
  timer->context->api->state->open_timers--;
  timer_cancel(timer);
}

OUT_OF_LINE void timer_submit(struct timer *timer, const struct submission *submission) {
  if (!pending_add(&timer->context->queue, &(struct pending){*submission, timer, .count = 1}))
    timer_cancel(timer);
}

void timers_after_wait(const struct stream_api *api) {
  for (struct context *context = contexts; context; context = context->next)
    if (context->api == api) pending_collect(&context->queue, PENDING_AFTER_WAIT);
}

static void context_end(struct context *context, bool waits) {
  uint64_t deadline = ticks_now() + (waits ? ticks_in_ms(CONTEXT_END_TIMEOUT_MS) : 0);
  pending_collect(&context->queue, PENDING_LAST_CHANCE);
  while (pending_count(&context->queue) && ticks_now() < deadline) {
    sleep_briefly();
    pending_collect(&context->queue, PENDING_AFTER_WAIT);
  }
  if (pending_abandon(&context->queue, 0, UINT64_MAX))
    note_lost(context, "their context ended before they had finished");
  uint64_t entered = context->api->enter();
  context_check_id(context);
  lock_take(&context->lock);
  struct timer *timers = begin_generation(context);
  lock_drop(&context->lock);
  // Another reference may keep the context. The anchor is left, since a reader may be using it.
  timers_free(timers, true);
  context->api->leave(entered);
}

void timers_before_context_end(const struct stream_api *api, void *handle, bool waits) {
  for (struct context *context = contexts; context; context = context->next)
    if (context->api == api && (!handle || context->handle == handle) && context->timer_count)
      context_end(context, waits);
}

size_t timers_collect(const struct stream_api *api) {
  return pending_collect_all(&api->state->timers, PENDING_LAST_CHANCE);
}
