// A small heap for our own threads. glibc would give each of them an arena at its first malloc or
// free: 64 MiB of address space, which mlockall, ulimit -v and gcore count in full. The linker's
// --wrap sends this library's calls here, so never hand getline or the like a block to resize.

#include <stddef.h>
#include <string.h>

#include "preload/own_threads.h"
#include "preload/process.h"

#define WRAPPER(name) __asm__("__wrap_" name) __attribute__((used))

void *heap_malloc(size_t size) WRAPPER("malloc");
void *heap_calloc(size_t count, size_t size) WRAPPER("calloc");
void *heap_realloc(void *memory, size_t size) WRAPPER("realloc");
void *heap_reallocarray(void *memory, size_t count, size_t size) WRAPPER("reallocarray");
char *heap_strdup(const char *text) WRAPPER("strdup");
void heap_free(void *memory) WRAPPER("free");

void *libc_malloc(size_t size) __asm__("__real_malloc");
void *libc_calloc(size_t count, size_t size) __asm__("__real_calloc");
void *libc_realloc(void *memory, size_t size) __asm__("__real_realloc");
void libc_free(void *memory) __asm__("__real_free");

enum { HEAP_BITS = 19, SMALLEST_BITS = 4, DEFERRED_LIMIT = 64 };

// Its bytes follow it.
struct heap_block {
  struct heap_block *next_free;
  size_t bits; // log2 of its size
};

static char heap[1 << HEAP_BITS] __attribute__((aligned(16)));
static size_t heap_used;

static PER_PROCESS struct {
  struct lock lock;
  struct heap_block *free_blocks[HEAP_BITS];
  void *deferred[DEFERRED_LIMIT]; // glibc's blocks, left for a thread of the program's to free
  atomic_size_t deferred_count;
} lists;

static bool is_in_heap(const void *memory) {
  return (uintptr_t)memory - (uintptr_t)heap < sizeof heap;
}

// NULL if glibc should serve the request.
static void *take_block(size_t size) {
  if (!own_thread_is_current() || size > sizeof heap / 4) return NULL;
  size_t bits = SMALLEST_BITS;
  while ((size_t)1 << bits < size) bits++;
  size_t needed = sizeof(struct heap_block) + ((size_t)1 << bits);
  lock_take(&lists.lock);
  struct heap_block *block = lists.free_blocks[bits];
  if (block) {
    lists.free_blocks[bits] = block->next_free;
  } else if (heap_used + needed <= sizeof heap) {
    block = (struct heap_block *)(heap + heap_used);
    block->bits = bits;
    heap_used += needed;
  }
  lock_drop(&lists.lock);
  return block ? block + 1 : NULL;
}

void *heap_malloc(size_t size) { return take_block(size) ?: libc_malloc(size); }

void *heap_calloc(size_t count, size_t size) {
  void *memory =
      __builtin_mul_overflow(count, size, &(size_t){0}) ? NULL : take_block(count * size);
  return memory ? memset(memory, 0, count * size) : libc_calloc(count, size);
}

char *heap_strdup(const char *text) {
  char *copy = heap_malloc(strlen(text) + 1);
  return copy ? memcpy(copy, text, strlen(text) + 1) : NULL;
}

void *heap_realloc(void *memory, size_t size) {
  if (!memory) return heap_malloc(size);
  if (!is_in_heap(memory)) return libc_realloc(memory, size);
  size_t room = (size_t)1 << ((struct heap_block *)memory - 1)->bits;
  void *larger = size <= room ? memory : heap_malloc(size);
  if (!larger || larger == memory) return larger;
  memcpy(larger, memory, room);
  heap_free(memory);
  return larger;
}

void *heap_reallocarray(void *memory, size_t count, size_t size) {
  return __builtin_mul_overflow(count, size, &size) ? NULL : heap_realloc(memory, size);
}

SLOW_PATH static void free_with_lists(void *memory) {
  void *earlier = NULL;
  lock_take(&lists.lock);
  if (is_in_heap(memory)) {
    struct heap_block *block = (struct heap_block *)memory - 1;
    block->next_free = lists.free_blocks[block->bits];
    lists.free_blocks[block->bits] = block;
    memory = NULL;
  } else if (!own_thread_is_current()) {
    if (lists.deferred_count) earlier = lists.deferred[--lists.deferred_count];
  } else if (lists.deferred_count < DEFERRED_LIMIT) {
    lists.deferred[lists.deferred_count++] = memory;
    memory = NULL;
  }
  lock_drop(&lists.lock);
  libc_free(memory);
  libc_free(earlier);
}

void heap_free(void *memory) {
  if (UNLIKELY(is_in_heap(memory) || lists.deferred_count || own_thread_is_current()) && memory)
    free_with_lists(memory);
  else
    libc_free(memory);
}
