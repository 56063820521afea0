#include "preload/record/thread.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

#include "preload/record/gaps.h"
#include "preload/record/handle_cache.h"
#include "preload/record/thread_record.h"
#include "preload/record/timeline.h"
#include "preload/stack/stack.h"

PER_THREAD struct thread *thread_current;
PER_THREAD int *thread_errno;
_Atomic uint64_t handle_cache_epoch = 1;

static PER_PROCESS struct {
  struct lock lock;
  struct thread *_Atomic first;
  uint32_t count;
} slots;

static pthread_key_t exit_key;
static atomic_bool has_exit_key;

static void give_up_slot(void *slot) {
  struct thread *thread = slot;
  if (!process_is_current()) return;
  thread_record_end(thread);
  timeline_leave(thread);
  stack_thread_ended(thread);
  thread->launches_since_wait = 0;
  thread->range = NULL;
  thread_current = NULL;
  lock_take(&slots.lock);
  thread->in_use = false;
  lock_drop(&slots.lock);
}

static void make_exit_key(void) { has_exit_key = !pthread_key_create(&exit_key, give_up_slot); }

static struct thread *take_slot(void) {
  lock_take(&slots.lock);
  struct thread *thread = slots.first;
  while (thread && thread->in_use) thread = thread->next;
  if (!thread && (thread = calloc(1, sizeof *thread))) {
    thread->number = slots.count++;
    thread->record = &thread->early_record;
    thread->next = slots.first;
    slots.first = thread;
  }
  if (thread) thread->in_use = true;
  lock_drop(&slots.lock);
  return thread;
}

SLOW_PATH struct thread *thread_adopt(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (!process_is_traced()) return NULL;
  int saved_errno = errno;
  pthread_once(&once, make_exit_key);
  thread_current = take_slot();
  if (!thread_current)
    gap_out_of_memory();
  else
    thread_record_begin(thread_current);
  if (thread_current && has_exit_key) pthread_setspecific(exit_key, thread_current);
  thread_errno = &errno;
  errno = saved_errno;
  return thread_current;
}

void thread_forget(void) {
  if (thread_current && has_exit_key) pthread_setspecific(exit_key, NULL);
  thread_current = NULL;
}

struct thread *threads_first(void) {
  return slots.first;
}

struct activity threads_activity(void) {
  struct activity sum = {0};
  for (const struct thread *thread = slots.first; thread; thread = thread->next) {
    sum.kernel_submissions += shared_read(&thread->activity.kernel_submissions);
    sum.bytes_transferred += shared_read(&thread->activity.bytes_transferred);
    sum.bytes_allocated += shared_read(&thread->activity.bytes_allocated);
  }
  return sum;
}
