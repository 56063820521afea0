// A plugin for host.c whose constructor, inside the loader's lock, waits for an allocating thread.

#include <pthread.h>

void allocate(size_t size);

static void *work(void *unused) {
  allocate(6);
  return unused;
}

__attribute__((constructor)) static void start(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, work, NULL);
  pthread_join(thread, NULL);
}
