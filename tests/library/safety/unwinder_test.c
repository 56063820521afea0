// The unwinder agrees with the compiler's own, which glibc's backtrace uses.
#include <execinfo.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "preload/route/linker.h"
#include "preload/stack/unwinder.h"
#include "tests/unit/unit.h"

enum { ROOM = 256 };

uint64_t linker_close_count(void) { return 0; }
void with_stack_room(void (*function)(void *), void *argument) { function(argument); }

void linker_each_module(int (*visit)(struct dl_phdr_info *module, size_t size, void *data),
                        void *data) {
  dl_iterate_phdr(visit, data);
}

static unsigned seed = 1, disagreements, deepest;

// With no bounds, as on a fiber, it must test each page instead.
OUT_OF_LINE static void compare(void) {
  void *ours[ROOM], *theirs[ROOM];
  struct stack_bounds bounds =
      rand_r(&seed) % 2 ? unwinder_thread_bounds() : (struct stack_bounds){0};
  size_t count = unwinder_walk_slots(ours, NULL, ROOM, &bounds),
         their_count = backtrace(theirs, ROOM);
  // Each begins in its own way, as a sanitizer adds a frame to theirs.
  size_t extra = their_count - count;
  disagreements += extra > 1 || memcmp(ours + 1, theirs + extra + 1, (count - 1) * sizeof *ours);
  if (count > deepest) deepest = count;
}

static void descend(int depth);

OUT_OF_LINE static void through_varying_frame(int depth) {
  volatile char varying[1 + rand_r(&seed) % 5000];
  varying[0] = 0;
  descend(depth + varying[0]);
  varying[0] = 1;
}

OUT_OF_LINE static void through_realigned_frame(int depth) {
  _Alignas(256) volatile char aligned[256];
  volatile char varying[1 + rand_r(&seed) % 50];
  aligned[0] = varying[0] = 0;
  descend(depth + aligned[0] + varying[0]);
  aligned[0] = 1;
}

OUT_OF_LINE static void through_large_frame(int depth) {
  volatile char large[70000];
  large[0] = 0;
  descend(depth + large[0]);
  large[0] = 1;
}

static int descend_to_compare(const void *first, const void *second) {
  descend(*(const int *)first);
  return first != second;
}

OUT_OF_LINE static void through_libc(int depth) {
  qsort((int[]){depth, depth}, 2, sizeof depth, descend_to_compare);
}

static void descend(int depth) {
  static void (*const ways[])(int) = {through_varying_frame, through_realigned_frame,
                                      through_large_frame, through_libc};
  if (depth)
    ways[rand_r(&seed) % 4](depth - 1);
  else
    compare();
}

static void *compare_many(void *unused) {
  for (int round = 0; round < 300; round++) descend(round % 20);
  return unused;
}

static void random_stacks_on_the_main_thread_and_another(void **state) {
  pthread_t thread;
  compare_many(state);
  assert_int_equal(pthread_create(&thread, NULL, compare_many, NULL), 0);
  pthread_join(thread, NULL);
  assert_int_equal(disagreements, 0);
  assert_true(deepest > 20);
}

RUN_TESTS(cmocka_unit_test(random_stacks_on_the_main_thread_and_another))
