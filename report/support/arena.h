// Memory that is freed all at once, and lists that grow in it. A zeroed arena is empty.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

struct arena {
  struct arena_chunk *chunks;
  char *next;
  size_t left;
};

// Nothing in report/ returns a failure to allocate: it jumps here. The command and the at-exit
// summary each set it once.
extern jmp_buf *out_of_memory_escape;
_Noreturn void out_of_memory(void);

static inline void *allocated(void *pointer) {
  if (!pointer) out_of_memory();
  return pointer;
}

void *arena_alloc(struct arena *arena, size_t size);                   // zeroed
void *arena_copy(struct arena *arena, const void *bytes, size_t size); // and a zero byte after
char *arena_printf(struct arena *arena, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
char *arena_vprintf(struct arena *arena, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));
void arena_clear(struct arena *arena);

// A list of pointers. Rows never move, so they may point at each other.
#define LIST(type)                                                                                 \
  struct {                                                                                         \
    type **rows;                                                                                   \
    size_t count;                                                                                  \
  }

void *list_with_room(struct arena *arena, void *rows, size_t count);

#define LIST_ADD(arena, list, row)                                                                 \
  ((list).rows = list_with_room(arena, (list).rows, (list).count),                                 \
   (list).rows[(list).count++] = (row))

// LIST_EACH(kernel, report->kernels) { ... } declares `kernel` as a pointer to each row in turn.
#define LIST_EACH(row, list)                                                                       \
  for (__typeof__(**(list).rows) **row##_at = (list).rows, *(row);                                 \
       row##_at && row##_at < (list).rows + (list).count && ((row) = *row##_at, 1); row##_at++)

// `compare` is given two rows, not pointers to them. Rows that compare equal keep their order.
void list_sort(void *rows, size_t count, int (*compare)(const void *, const void *));
#define LIST_SORT(list, compare) list_sort((list).rows, (list).count, compare)

// For a `compare` function: the larger first, and NAN last.
int descending(double first, double second);
