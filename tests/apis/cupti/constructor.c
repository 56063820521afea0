// A library that makes the process's first launch while it is being loaded. With ON_ANOTHER_THREAD
// set, its constructor, which holds the dynamic loader's lock, waits for a thread to do that.
#include <pthread.h>

#include "tests/apis/cuda/check.h"

static void *work(void *unused) {
  use_device(0);
  launch(load_kernel("kernel"), NULL);
  return unused;
}

__attribute__((constructor)) static void work_at_load(void) {
  pthread_t thread;
  if (!getenv("ON_ANOTHER_THREAD"))
    work(NULL);
  else if (!pthread_create(&thread, NULL, work, NULL))
    pthread_join(thread, NULL);
}
