#include "preload/record/user_events.h"

#include "preload/record/clues.h"
#include "preload/store/store.h"

enum { EVENTS_KEPT = 32 };

PER_PROCESS atomic_uint user_events_unset;

static PER_PROCESS struct {
  struct lock lock;
  struct user_event {
    const void *handle; // NULL in a free entry
    struct profile_clue *clue;
  } kept[EVENTS_KEPT];
} events;

// Hold the lock. NULL finds a free entry.
static struct user_event *find(const void *handle) {
  for (size_t i = 0; i < EVENTS_KEPT; i++)
    if (events.kept[i].handle == handle) return &events.kept[i];
  return NULL;
}

// An event that nothing waits for cannot hold anything up yet, and may have been released unset.
static struct user_event *find_unawaited(void) {
  for (size_t i = 0; i < EVENTS_KEPT; i++)
    if (!events.kept[i].clue->user_event.awaiter) return &events.kept[i];
  return NULL;
}

void user_event_made(const struct call *call, const void *handle) {
  if (!handle) return;
  profile_ref stack = clue_stack(call);
  lock_take(&events.lock);
  struct user_event *event = find(handle) ?: find(NULL) ?: find_unawaited();
  if (event) {
    user_events_unset += !event->handle;
    event->handle = handle;
    if (!event->clue) event->clue = clue_add(call, CLUE_USER_EVENT, stack);
    event->clue->stack = stack;
    event->clue->user_event.awaiter = 0;
    event->clue->user_event.is_unset = true;
  }
  lock_drop(&events.lock);
}

void user_event_set(const void *handle) {
  if (!handle || !user_events_unset) return;
  lock_take(&events.lock);
  struct user_event *event = find(handle);
  if (event) {
    event->clue->user_event.is_unset = false;
    event->handle = NULL;
    user_events_unset--;
  }
  lock_drop(&events.lock);
}

// True if `handle` is an unset user event that nothing waited for yet. `awaiter`, unless 0, is then
// noted in it.
static bool offer_awaiter(const void *handle, profile_ref awaiter, profile_ref stack) {
  lock_take(&events.lock);
  struct user_event *event = handle ? find(handle) : NULL;
  bool lacked_one = event && !event->clue->user_event.awaiter;
  if (lacked_one) {
    event->clue->user_event.awaiter_stack = stack;
    event->clue->user_event.awaiter = awaiter;
  }
  lock_drop(&events.lock);
  return lacked_one;
}

OUT_OF_LINE void user_events_look_up(const struct call *call, const void *const *handles,
                                     size_t count) {
  // Two passes, since no lock may be held while unwinding.
  for (size_t i = 0; i < count; i++)
    if (offer_awaiter(handles[i], 0, 0))
      offer_awaiter(handles[i], store_text(call->outermost->function->name), clue_stack(call));
}
