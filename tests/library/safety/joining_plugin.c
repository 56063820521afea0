// Its constructor, which holds the dynamic loader's lock, waits for a thread that uses the GPU.
#include "tests/library/safety/scenarios.h"

static void *work(void *unused) { return small_job() ? unused : NULL; }

__attribute__((constructor)) static void work_in_a_thread(void) {
  pthread_join(start_thread(work, NULL), NULL);
}

void plugin_run(struct gpu *gpu) { (void)gpu; }
