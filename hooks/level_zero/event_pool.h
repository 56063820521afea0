// Our own timestamp events, for one device in one context.
#pragma once

#include "hooks/level_zero/vendor.h"

struct own_event {
  ze_event_handle_t handle;
  ze_event_pool_handle_t pool;
  uint32_t index;
  bool stays_plain; // see own_event_keep_plain
  struct own_event *next;
};

struct event_pool;

// NULL if memory ran out, or the loader lacks a function that timing needs.
struct event_pool *event_pool_of(ze_context_handle_t context, ze_device_handle_t device);

// An event that is not signalled, or NULL if there is none to be had.
struct own_event *event_pool_take(struct event_pool *pool);
// Takes back a chain of events that are not signalled.
void event_pool_return(struct event_pool *pool, struct own_event *events);
// Takes back a chain of events that point into a destroyed list, and makes new ones in their place.
void event_pool_replace(struct event_pool *pool, struct own_event *events);
// Takes a chain of events that the device may still signal. The pool's memory is then never freed.
void event_pool_lose(struct event_pool *pool, struct own_event *events);

// Intel's driver makes an event counter-based when an in-order immediate list signals it, and a
// query of such an event's timestamps spins for up to five seconds. It spares events that a regular
// list has used, so this puts the event on one that never runs. False if that failed.
bool own_event_keep_plain(struct event_pool *pool, struct own_event *event);

// Destroys what we made in a context. Its lists must have returned their events.
void event_pools_end_context(ze_context_handle_t context);
