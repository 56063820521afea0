#include "hooks/cuda/cupti/loader_lock.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <time.h>

#include "preload/route/linker.h"
#include "preload/stack/unwinder.h"

enum { TIMEOUT_S = 1, FRAME_LIMIT = 128 };

// Then the loader's lock is this thread's own, or nobody's.
static bool is_inside_loader(void) {
  void *frames[FRAME_LIMIT];
  struct stack_bounds bounds = unwinder_thread_bounds();
  const struct link_map *loader = linker_module_at((void *)_r_debug.r_brk);
  for (size_t i = unwinder_walk(frames, FRAME_LIMIT, &bounds); loader && i--;)
    if (linker_module_at(frames[i]) == loader) return true;
  return false;
}

static void *take_loaders_lock(void *unused) {
  dladdr(take_loaders_lock, &(Dl_info){0});
  return unused;
}

// The lock cannot be tried, so a thread that we can leave behind takes it first.
bool loader_is_available(void) {
  if (is_inside_loader()) return true;
  sigset_t all, mask;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &mask);
  pthread_t thread;
  int error = pthread_create(&thread, NULL, take_loaders_lock, NULL);
  pthread_sigmask(SIG_SETMASK, &mask, NULL);
  if (error) return false; // nor could CUPTI start its threads
  struct timespec deadline;
  clock_gettime(CLOCK_REALTIME, &deadline);
  deadline.tv_sec += TIMEOUT_S;
  if (!pthread_timedjoin_np(thread, NULL, &deadline)) return true;
  pthread_detach(thread);
  return false;
}
