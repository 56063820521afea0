#include "preload/sampler/native.h"

#include <string.h>

#include "preload/sampler/memory.h"
#include "preload/stack/frame_rules.h"

enum { WINDOW_SIZE = 4096, PROLOGUE_SIZE = 48 };

// aarch64 signs return addresses in the bits above these.
static const uintptr_t address_bits = ((uintptr_t)1 << 48) - 1;

// The part of the stack that is at hand.
struct stack_window {
  const char *bytes;
  uintptr_t start;
  size_t size;
  bool can_move;
};

// 0 if it cannot be read.
static uintptr_t word_at(struct stack_window *window, uintptr_t address) {
  static char copy[WINDOW_SIZE];
  uintptr_t word = 0;
  if (window->can_move && address - window->start >= window->size) {
    uintptr_t page = address & -(uintptr_t)WINDOW_SIZE;
    *window = (struct stack_window){copy, page, memory_read(copy, page, WINDOW_SIZE), true};
  }
  size_t offset = address - window->start;
  if (offset < window->size && window->size - offset >= sizeof word)
    memcpy(&word, window->bytes + offset, sizeof word);
  return word;
}

#ifdef __x86_64__
// The kernel does not tell a blocked thread's frame pointer, which code built with -O0 or
// -fno-omit-frame-pointer needs. But such a function's prologue tells its frame's size: the
// registers that it pushes, and then `sub $N, %rsp`. alloca and stack arguments make this wrong.
static uintptr_t guess_frame_end(const struct frame_rule *rule, uintptr_t stack_pointer) {
  uint8_t code[PROLOGUE_SIZE + sizeof(int32_t) + 3];
  if (memory_read(code, rule->function, sizeof code) != sizeof code) return 0;
  int32_t locals = 0;
  for (size_t i = 0; i < PROLOGUE_SIZE && !locals && code[i] != 0xe8; i++) {
    if (!memcmp(code + i, "\x48\x83\xec", 3)) locals = code[i + 3];
    if (!memcmp(code + i, "\x48\x83\xc4\x80", 4)) locals = 128; // add $-128
    if (!memcmp(code + i, "\x48\x81\xec", 3)) memcpy(&locals, code + i + 3, sizeof locals);
  }
  return stack_pointer + locals - rule->lowest_saved;
}

// True if a call that could have led to `function` comes just before the address.
static bool is_return_from(uintptr_t address, uintptr_t function) {
  enum { LONGEST_CALL = 7, DIRECT_CALL = 5 };
  uint8_t code[LONGEST_CALL];
  if (memory_read(code, address - sizeof code, sizeof code) != sizeof code) return false;
  if (code[LONGEST_CALL - DIRECT_CALL] == 0xe8) {
    int32_t distance;
    memcpy(&distance, code + LONGEST_CALL - sizeof distance, sizeof distance);
    uintptr_t target = address + distance;
    // Any other target must be a stub or end in a tail call, so its rule cannot use the frame
    // pointer.
    return target == function || frame_rule_at(target + 8).base != END_FROM_FRAME_POINTER;
  }
  for (size_t i = 0; i + 1 < sizeof code; i++)
    if (code[i] == 0xff && (code[i + 1] & 0x38) == 0x10) return true;
  return false;
}

static uintptr_t recover_frame_pointer(const struct frame_rule *rule, uintptr_t stack_pointer,
                                       struct stack_window *window) {
  uintptr_t end = guess_frame_end(rule, stack_pointer);
  bool fits = end && is_return_from(word_at(window, end + rule->return_address), rule->function);
  return fits ? end - rule->end_offset : 0;
}
#else
// Here the tables use the frame pointer only where a frame's size varies.
static uintptr_t recover_frame_pointer(const struct frame_rule *rule, uintptr_t stack_pointer,
                                       struct stack_window *window) {
  (void)rule, (void)stack_pointer, (void)window;
  return 0;
}
#endif

static bool step_out(struct registers *now, const struct frame_rule *rule,
                     struct stack_window *window) {
  uintptr_t base = rule->base == END_FROM_STACK_POINTER ? now->stack_pointer : now->frame_pointer;
  uintptr_t end = base + rule->end_offset;
  if (rule->base == END_UNKNOWN || !base || end < now->stack_pointer) return false;
  uintptr_t caller = rule->return_address ? word_at(window, end + rule->return_address) : now->link;
  // In an epilogue the tables still name the slot that the frame pointer was just popped from.
  bool is_saved = rule->frame_pointer && end + rule->frame_pointer >= now->stack_pointer;
  *now = (struct registers){.instruction = caller & address_bits,
                            .stack_pointer = end,
                            .frame_pointer = is_saved ? word_at(window, end + rule->frame_pointer)
                                                      : now->frame_pointer};
  return now->instruction;
}

// Frames beyond a guess are kept only if they lead all the way to the thread's start.
static void unwind(struct registers now, struct stack_window window, struct native_stack *stack) {
  size_t before_guess = 0;
  stack->count = 0;
  stack->is_of_running = !window.can_move;
  while (stack->count < NATIVE_DEPTH_LIMIT) {
    stack->addresses[stack->count++] = now.instruction;
    struct frame_rule rule = frame_rule_at(now.instruction - 1);
    if (rule.is_outermost) return;
    if (rule.base == END_FROM_FRAME_POINTER && !now.frame_pointer && !before_guess) {
      now.frame_pointer = recover_frame_pointer(&rule, now.stack_pointer, &window);
      before_guess = stack->count;
    }
    if (!step_out(&now, &rule, &window)) break;
  }
  if (before_guess) stack->count = before_guess;
}

// The instruction follows that of the system call, as a return address would.
void native_unwind_blocked(uintptr_t instruction, uintptr_t stack_pointer,
                           struct native_stack *stack) {
  unwind((struct registers){.instruction = instruction, .stack_pointer = stack_pointer},
         (struct stack_window){.can_move = true}, stack);
}

void native_unwind_copy(struct registers registers, const char *copy, size_t size,
                        struct native_stack *stack) {
  registers.instruction++; // readers look just before each address
  unwind(registers, (struct stack_window){copy, registers.stack_pointer, size, false}, stack);
}
