// The stacks of with_stack_room.

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>

#include "preload/process.h"
#include "preload/processor.h"

enum { STACK_BYTES = 256 << 10, GUARD_BYTES = 64 << 10, STACKS_KEPT = 4 };

static char *_Atomic free_stacks[STACKS_KEPT];
static PER_THREAD bool is_on_spare_stack;

static char *take_stack(void) {
  char *stack = NULL;
  for (size_t i = 0; i < STACKS_KEPT && !stack; i++) stack = atomic_exchange(&free_stacks[i], NULL);
  annotate_acquire(free_stacks);
  if (stack) return stack;
  stack = mmap(NULL, GUARD_BYTES + STACK_BYTES, PROT_READ | PROT_WRITE,
               MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
  if (stack == MAP_FAILED) return NULL;
  mprotect(stack, GUARD_BYTES, PROT_NONE);
  return stack;
}

static void give_back(char *stack) {
  annotate_release(free_stacks);
  for (size_t i = 0; i < STACKS_KEPT && stack; i++) stack = atomic_exchange(&free_stacks[i], stack);
  if (stack) munmap(stack, GUARD_BYTES + STACK_BYTES);
}

void with_stack_room(void (*function)(void *), void *argument) {
  if (is_on_spare_stack) return function(argument);
  int cancel_state, saved_errno = errno;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
  char *stack = take_stack();
  errno = saved_errno;
  if (stack) {
    is_on_spare_stack = true;
    call_on_stack(argument, function, stack + GUARD_BYTES + STACK_BYTES);
    is_on_spare_stack = false;
    give_back(stack);
  } else {
    function(argument);
  }
  pthread_setcancelstate(cancel_state, NULL);
}
