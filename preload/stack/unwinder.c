#include "preload/stack/unwinder.h"

#include <errno.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "preload/process.h"
#include "preload/processor.h"
#include "preload/stack/frame_rules.h"

enum {
  SMALLEST_PAGE = 4096,
  WORD = sizeof(uintptr_t),
  LARGEST_GUESSED_FRAME = 16 << 10,
  LOWEST_CODE = 64 << 10,
};

struct walk {
  uintptr_t return_address, stack_pointer, frame_pointer;
  uintptr_t slot;               // where return_address was read
  uintptr_t low, readable_size; // words that start in this range can be read
};

static void read_bounds(void *bounds) {
  pthread_attr_t attributes;
  void *low = NULL;
  size_t size = 0;
  if (pthread_getattr_np(pthread_self(), &attributes)) return;
  pthread_attr_getstack(&attributes, &low, &size);
  pthread_attr_destroy(&attributes);
  *(struct stack_bounds *)bounds = (struct stack_bounds){(uintptr_t)low, (uintptr_t)low + size};
}

extern void *first_stack_end __asm__("__libc_stack_end");

// glibc would parse all of /proc/self/maps for this, which takes a large program milliseconds.
static struct stack_bounds first_stack_bounds(void) {
  enum { SIZE = 64 << 20 }; // the kernel keeps at least twice this free for it
  uintptr_t high = ((uintptr_t)first_stack_end | (SMALLEST_PAGE - 1)) + 1;
  return (struct stack_bounds){high - SIZE, high};
}

SLOW_PATH struct stack_bounds unwinder_thread_bounds(void) {
  struct stack_bounds bounds = first_stack_bounds();
  uintptr_t here = (uintptr_t)__builtin_frame_address(0);
  if (syscall(SYS_gettid) == getpid() && here >= bounds.low && here < bounds.high) return bounds;
  bounds = (struct stack_bounds){0};
  with_stack_room(read_bounds, &bounds);
  return bounds;
}

// The kernel reads the new mask before it rejects the operation, so this changes nothing.
SLOW_PATH bool address_is_readable(uintptr_t address) {
  int saved_errno = errno;
  bool readable = address >= SMALLEST_PAGE &&
                  !(syscall(SYS_rt_sigprocmask, -1, address, NULL, WORD) && errno == EFAULT);
  errno = saved_errno;
  return readable;
}

// 0 if it cannot be read. Off the thread's own stack, as on a fiber, each page is tested first.
__attribute__((no_sanitize("address", "thread"))) static inline uintptr_t
word_at(struct walk *walk, uintptr_t address) {
  if (UNLIKELY(address % WORD)) return 0;
  if (UNLIKELY(address - walk->low >= walk->readable_size)) {
    if (!address_is_readable(address)) return 0;
    walk->low = address & -(uintptr_t)SMALLEST_PAGE;
    walk->readable_size = SMALLEST_PAGE;
  }
  return *(const uintptr_t *)address;
}

static inline bool return_through(struct walk *walk, uintptr_t slot, uintptr_t frame_end) {
  if (frame_end <= walk->stack_pointer) return false;
  walk->slot = slot;
  walk->return_address = without_signature(word_at(walk, slot));
  walk->stack_pointer = frame_end;
  return walk->return_address >= LOWEST_CODE;
}

static inline bool leave_signal_handler(struct walk *walk) {
  uintptr_t frame = walk->stack_pointer;
  walk->slot = frame + SIGNAL_INSTRUCTION;
  // Plus 1, since readers of a return address look at the byte before it.
  walk->return_address = word_at(walk, walk->slot) + 1;
  walk->frame_pointer = word_at(walk, frame + SIGNAL_FRAME_POINTER);
  walk->stack_pointer = word_at(walk, frame + SIGNAL_STACK_POINTER);
  return walk->return_address >= LOWEST_CODE;
}

// Code with no table, such as a JIT compiler's, often keeps a frame pointer.
static inline bool follow_frame_pointer(struct walk *walk) {
  uintptr_t frame = walk->frame_pointer;
  if (frame - walk->stack_pointer > LARGEST_GUESSED_FRAME) return false;
  walk->frame_pointer = word_at(walk, frame);
  return return_through(walk, frame + WORD, frame + 2 * WORD);
}

static inline bool step_out(struct walk *walk) {
  struct frame_rule rule = frame_rule_at(walk->return_address - 1);
  uintptr_t frame = walk->frame_pointer, end;
  if (rule.is_outermost) return false;
  if (LIKELY(rule.base != END_UNKNOWN)) {
    end = (rule.base == END_FROM_STACK_POINTER ? walk->stack_pointer : frame) + rule.end_offset;
    if (rule.frame_pointer) walk->frame_pointer = word_at(walk, end + rule.frame_pointer);
  } else if (rule.shape == FRAME_REALIGNED) {
    end = word_at(walk, frame + rule.end_offset);
    walk->frame_pointer = word_at(walk, frame);
  } else {
    return rule.shape == FRAME_OF_SIGNAL ? leave_signal_handler(walk) : follow_frame_pointer(walk);
  }
  return rule.return_address && return_through(walk, end + rule.return_address, end);
}

HOT_PATH OUT_OF_LINE size_t unwinder_walk_slots(void **addresses, const uintptr_t **slots,
                                                size_t room, const struct stack_bounds *bounds) {
  const uintptr_t *own_frame = __builtin_frame_address(0);
  uintptr_t here = (uintptr_t)own_frame;
  bool on_own_stack = bounds->low <= here && here < bounds->high;
  struct walk walk = {.return_address = (uintptr_t)__builtin_return_address(0),
                      .stack_pointer = (uintptr_t)__builtin_dwarf_cfa(),
                      .frame_pointer = own_frame[0],
                      .slot = here + WORD,
                      .low = here,
                      .readable_size = on_own_stack ? bounds->high - here : -here % SMALLEST_PAGE};
  size_t count = 0;
  while (count < room) {
    if (slots) slots[count] = (const uintptr_t *)walk.slot;
    addresses[count++] = (void *)walk.return_address;
    if (!step_out(&walk)) break;
  }
  return count;
}
