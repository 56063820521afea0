#include "hooks/opencl/callbacks.h"

#include <stdlib.h>

struct relay {
  void *callback, *data;
};

typedef void event_callback(cl_event event, cl_int status, void *data);
typedef void memory_callback(cl_mem memory, void *data);
typedef void context_callback(cl_context context, void *data);

struct relay *relay_new(void *callback, void *data) {
  struct relay *relay = callback ? malloc(sizeof *relay) : NULL;
  if (relay) *relay = (struct relay){callback, data};
  return relay;
}

#define CALL_BACK(type, relayed, ...)                                                              \
  struct relay relay = *(struct relay *)(relayed);                                                 \
  free(relayed);                                                                                   \
  struct call_context outer = program_callback_begin();                                            \
  ((type *)relay.callback)(__VA_ARGS__, relay.data);                                               \
  call_context_restore(outer)

void relay_program(cl_program program, void *data) { CALL_BACK(program_callback, data, program); }

void relay_svm_free(cl_command_queue queue, cl_uint count, void *pointers[], void *data) {
  CALL_BACK(svm_free_callback, data, queue, count, pointers);
}

static PER_PROCESS struct {
  struct lock lock;
  struct map counts; // by event
  atomic_size_t events, destructors;
} due;

static void count_due(cl_event event, int change) {
  if (!event) return;
  lock_take(&due.lock);
  intptr_t count = (intptr_t)map_remove(&due.counts, (uintptr_t)event) + change;
  if (count > 0) map_put(&due.counts, (uintptr_t)event, (void *)count);
  due.events = due.counts.count;
  lock_drop(&due.lock);
}

bool callback_is_due(cl_event event) {
  if (!due.events) return false;
  lock_take(&due.lock);
  bool is_due = map_get(&due.counts, (uintptr_t)event);
  lock_drop(&due.lock);
  return is_due;
}

static void relay_event(cl_event event, cl_int status, void *data) {
  count_due(event, -1);
  CALL_BACK(event_callback, data, event, status);
}

bool destructors_are_due(void) { return due.destructors; }

// A forked child has not counted those that it inherits.
static void count_destructor_done(void) {
  size_t count = due.destructors;
  while (count && !atomic_compare_exchange_weak(&due.destructors, &count, count - 1)) continue;
}

static void relay_memory(cl_mem memory, void *data) {
  count_destructor_done();
  CALL_BACK(memory_callback, data, memory);
}

static void relay_context(cl_context context, void *data) {
  count_destructor_done();
  CALL_BACK(context_callback, data, context);
}

static cl_int registered(cl_int status, struct relay *relay) {
  if (status) free(relay);
  return status; // NOLINT(clang-analyzer-unix.Malloc): the driver has the relay
}

static cl_int destructor_registered(cl_int status, struct relay *relay) {
  if (relay && !status) due.destructors++;
  return registered(status, relay);
}

cl_int on_clSetEventCallback(struct call *call, cl_event event, cl_int state,
                             event_callback *callback, void *data) {
  struct relay *relay = relay_new(callback, data);
  if (relay) count_due(event, 1);
  cl_int status =
      forward_clSetEventCallback(call, event, state, relay ? relay_event : callback, relay ?: data);
  if (relay && status) count_due(event, -1);
  return registered(status, relay);
}

cl_int on_clSetMemObjectDestructorCallback(struct call *call, cl_mem memory,
                                           memory_callback *callback, void *data) {
  struct relay *relay = relay_new(callback, data);
  return destructor_registered(forward_clSetMemObjectDestructorCallback(
                                   call, memory, relay ? relay_memory : callback, relay ?: data),
                               relay);
}

cl_int on_clSetContextDestructorCallback(struct call *call, cl_context context,
                                         context_callback *callback, void *data) {
  struct relay *relay = relay_new(callback, data);
  return destructor_registered(forward_clSetContextDestructorCallback(
                                   call, context, relay ? relay_context : callback, relay ?: data),
                               relay);
}
