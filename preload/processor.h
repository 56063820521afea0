// What is particular to a processor, with processor.S.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#if defined(__x86_64__)
#define OLDEST_GLIBC_VERSION "GLIBC_2.2.5"
enum { DWARF_FRAME_POINTER = 6, DWARF_STACK_POINTER = 7 };
// Where the kernel's frame for a signal holds the interrupted registers.
enum { SIGNAL_FRAME_POINTER = 120, SIGNAL_STACK_POINTER = 160, SIGNAL_INSTRUCTION = 168 };
static inline uintptr_t without_signature(uintptr_t return_address) { return return_address; }
static inline uint64_t cycle_counter(void) { return __builtin_ia32_rdtsc(); }
static inline void processor_relax(void) { __builtin_ia32_pause(); }
// False if the frame that ends at `frame` has surely been written over.
__attribute__((no_sanitize("address"))) static inline bool frame_returns_to(void *const *frame,
                                                                            const void *address) {
  return frame[-1] == address;
}
// The function that was called to leave this return address, or 0 if that was through a pointer.
static inline uintptr_t direct_call_target(const void *return_address) {
  const uint8_t *call = (const uint8_t *)return_address - 5;
  int32_t distance;
  __builtin_memcpy(&distance, call + 1, sizeof distance);
  return *call == 0xe8 ? (uintptr_t)return_address + distance : 0;
}
#elif defined(__aarch64__)
#define OLDEST_GLIBC_VERSION "GLIBC_2.17"
enum { DWARF_FRAME_POINTER = 29, DWARF_STACK_POINTER = 31 };
enum { SIGNAL_FRAME_POINTER = 544, SIGNAL_STACK_POINTER = 560, SIGNAL_INSTRUCTION = 568 };
static inline uintptr_t without_signature(uintptr_t return_address) {
  register uintptr_t link __asm__("x30") = return_address;
  __asm__("hint 7 // xpaclri" : "+r"(link));
  return link;
}
static inline uint64_t cycle_counter(void) {
  uint64_t ticks;
  __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
  return ticks;
}
static inline void processor_relax(void) { __asm__ volatile("yield"); }
static inline bool frame_returns_to(void *const *frame, const void *address) {
  return frame && address;
}
static inline uintptr_t direct_call_target(const void *return_address) {
  const uint32_t *call = (const uint32_t *)return_address - 1;
  return *call >> 26 == 0x25 ? (uintptr_t)call + ((int32_t)(*call << 6) >> 4) : 0;
}
#else
#error "gputrace runs on x86-64 and aarch64"
#endif

// Undoes the jumps of the counter that clock.c has seen.
uint64_t tick_correction __attribute__((common, visibility("hidden")));

static inline uint64_t ticks_now(void) {
  return cycle_counter() + __atomic_load_n(&tick_correction, __ATOMIC_RELAXED);
}

// Runs `function` on another stack. Unlike swapcontext, no sanitizer in the program objects to it.
void call_on_stack(void *argument, void (*function)(void *), void *stack_top);
