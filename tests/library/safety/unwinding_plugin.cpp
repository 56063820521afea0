// C++ in a C host, where a libunwind in the global scope would take over the unwinding.
#include <cstdio>
#include <mutex>
#include <pthread.h>

extern "C" {
#include "tests/library/safety/gpu.h"
}

struct Announcer {
  ~Announcer() { std::puts("destructor ran"); }
};

static void *exit_thread(void *) {
  Announcer announcer;
  pthread_exit(nullptr);
}

extern "C" void plugin_run(struct gpu *gpu) {
  gpu_allocate(gpu, 1);
  pthread_t thread;
  pthread_create(&thread, nullptr, exit_thread, nullptr);
  pthread_join(thread, nullptr);
  try {
    std::once_flag once;
    std::call_once(once, [] { throw 1; });
  } catch (int) {
    std::puts("caught");
  }
}
