// What the safety scenarios share. Each is linked with each API's gpu.h.
#pragma once

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/library/safety/gpu.h"
#include "tests/scenario.h"

extern char **arguments; // those after the scenario's name

extern const struct scenario endings[], forks[], surroundings[], loads[], constraints[];

static inline void require(int holds) {
  if (!holds) abort();
}

// One allocation of 1,000 bytes, which stays, and three launches.
static inline struct gpu *small_job(void) {
  struct gpu *gpu = gpu_open("bump");
  gpu_allocate(gpu, 1000);
  for (int i = 0; i < 3; i++) gpu_launch(gpu);
  gpu_wait(gpu);
  return gpu;
}

static inline pthread_t start_thread(void *(*function)(void *), void *argument) {
  pthread_t thread;
  require(!pthread_create(&thread, NULL, function, argument));
  return thread;
}

static inline void await_success(pid_t child) {
  int status;
  require(waitpid(child, &status, 0) == child && status == 0);
}
