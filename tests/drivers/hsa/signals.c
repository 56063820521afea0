// Signals, their handlers, and the copies that complete them.
#include "tests/drivers/hsa/driver.h"

#include <pthread.h>
#include <unistd.h>

hsa_status_t hsa_signal_create(hsa_signal_value_t value, uint32_t n, const hsa_agent_t *a,
                               hsa_signal_t *s) {
  s->handle = (uint64_t)aligned_alloc(64, 64);
  memset(signal_of(*s), 0, 64);
  signal_of(*s)->value = value;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_signal_create(hsa_signal_value_t value, uint32_t n, const hsa_agent_t *a,
                                   uint64_t f, hsa_signal_t *s) {
  return hsa_signal_create(value, n, a, s);
}

hsa_status_t hsa_signal_destroy(hsa_signal_t s) { return HSA_STATUS_SUCCESS; }

hsa_signal_value_t hsa_signal_load_relaxed(hsa_signal_t s) { return signal_of(s)->value; }

hsa_signal_value_t hsa_signal_load_scacquire(hsa_signal_t s) { return signal_of(s)->value; }

void hsa_signal_store_relaxed(hsa_signal_t s, hsa_signal_value_t value) {
  signal_of(s)->value = value;
}

void hsa_signal_store_screlease(hsa_signal_t s, hsa_signal_value_t value) {
  signal_of(s)->value = value;
}

void hsa_signal_silent_store_relaxed(hsa_signal_t s, hsa_signal_value_t value) {
  signal_of(s)->value = value;
}

void hsa_signal_add_relaxed(hsa_signal_t s, hsa_signal_value_t value) {
  __sync_fetch_and_add(&signal_of(s)->value, value);
}

void hsa_signal_subtract_relaxed(hsa_signal_t s, hsa_signal_value_t value) {
  __sync_fetch_and_sub(&signal_of(s)->value, value);
}

static bool holds(int64_t x, int c, int64_t value) {
  return c == 0 ? x == value : c == 1 ? x != value : c == 2 ? x < value : x >= value;
}

hsa_signal_value_t hsa_signal_wait_scacquire(hsa_signal_t s, hsa_signal_condition_t c,
                                             hsa_signal_value_t value, uint64_t t,
                                             hsa_wait_state_t w) {
  uint64_t b = now();
  while (!holds(signal_of(s)->value, c, value) && now() - b < t) usleep(20);
  return signal_of(s)->value;
}

struct handler {
  hsa_signal_t s;
  int c;
  int64_t value;
  hsa_amd_signal_handler f;
  void *a;
  struct handler *next;
};
static struct handler *handlers, **tail = &handlers;
static pthread_mutex_t handlers_lock = PTHREAD_MUTEX_INITIALIZER;
static void push(struct handler *h) {
  pthread_mutex_lock(&handlers_lock);
  h->next = 0;
  *tail = h;
  tail = &h->next;
  pthread_mutex_unlock(&handlers_lock);
}

static void *events(void *u) {
  for (;; usleep(50)) {
    pthread_mutex_lock(&handlers_lock);
    struct handler *h = handlers, *n;
    handlers = 0;
    tail = &handlers;
    pthread_mutex_unlock(&handlers_lock);
    for (; h; h = n) {
      n = h->next;
      int64_t x = signal_of(h->s)->value;
      if (holds(x, h->c, h->value) && !h->f(x, h->a))
        free(h);
      else
        push(h);
    }
  }
  return NULL;
}

static void start(void) {
  pthread_t t;
  pthread_create(&t, 0, events, 0);
}

hsa_status_t hsa_amd_signal_async_handler(hsa_signal_t s, hsa_signal_condition_t c,
                                          hsa_signal_value_t value, hsa_amd_signal_handler f,
                                          void *a) {
  static pthread_once_t o;
  pthread_once(&o, start);
  struct handler *h = malloc(sizeof *h);
  *h = (struct handler){s, c, value, f, a, NULL};
  push(h);
  return HSA_STATUS_SUCCESS;
}

void signal_finish(hsa_signal_t s, uint64_t b, uint64_t e) {
  if (s.handle) {
    signal_of(s)->start_ts = b;
    signal_of(s)->end_ts = e;
    hsa_signal_subtract_relaxed(s, 1);
  }
}

hsa_status_t hsa_amd_memory_async_copy(void *d, hsa_agent_t da, const void *s, hsa_agent_t sa,
                                       size_t n, uint32_t c, const hsa_signal_t *deps,
                                       hsa_signal_t done) {
  while (c--)
    while (signal_of(deps[c])->value > 0) usleep(20);
  uint64_t b = now();
  memcpy(d, s, n);
  signal_finish(done, b, now());
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_memory_async_copy_on_engine(void *d, hsa_agent_t da, const void *s,
                                                 hsa_agent_t sa, size_t n, uint32_t c,
                                                 const hsa_signal_t *deps, hsa_signal_t done,
                                                 unsigned e, bool f) {
  return hsa_amd_memory_async_copy(d, da, s, sa, n, c, deps, done);
}

hsa_status_t hsa_amd_memory_copy_engine_status(hsa_agent_t d, hsa_agent_t s, uint32_t *m) {
  *m = d.handle == 1 ? 1 : 2;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_profiling_async_copy_enable(bool e) { return HSA_STATUS_SUCCESS; }

hsa_status_t hsa_amd_profiling_set_profiler_enabled(hsa_queue_t *q, int e) {
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_profiling_get_dispatch_time(hsa_agent_t g, hsa_signal_t s,
                                                 hsa_amd_profiling_dispatch_time_t *t) {
  t->start = signal_of(s)->start_ts;
  t->end = signal_of(s)->end_ts;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_profiling_get_async_copy_time(hsa_signal_t s,
                                                   hsa_amd_profiling_async_copy_time_t *t) {
  t->start = signal_of(s)->start_ts;
  t->end = signal_of(s)->end_ts;
  return HSA_STATUS_SUCCESS;
}
