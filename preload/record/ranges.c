// The ranges that are open.
#include "preload/record/ranges.h"

#include <errno.h>
#include <stdlib.h>

#include "preload/processor.h"
#include "preload/record/gaps.h"
#include "preload/record/range_rows.h"
#include "preload/store/store.h"
#include "report/support/hash.h"

// A program that never ends its ranges must not make us grow without end.
enum { DEPTH_LIMIT = 4096, SCOPE_LIMIT = 200000 };

struct range_scope {
  struct range_name *name;
  const struct range_scope *outer;
};

// Belongs to a thread's slot.
struct range_nest {
  struct map scopes;
  struct range_scope *borrowed;
  size_t depth;
  struct open_range {
    const void *tag;
    struct range_name *name;
    struct range_scope *scope;
    struct range_start start;
    bool may_cross;
  } open[DEPTH_LIMIT]; // outermost first
};

// The calling thread's nest. Set once the ranges that the slot's last thread left open are cleared.
static PER_THREAD struct range_nest *own_nest;

void range_note_dropped(void) {
  GAP_RECORD_ONCE("nvtx_ranges_dropped",
                  "some ranges are left out: too many were open at once, or memory ran out; look "
                  "for a range that the program never ends");
}

static struct range_nest *present_nest(void) {
  return thread_current && thread_current->nest == own_nest ? own_nest : NULL;
}

static struct range_nest *nest_of(struct thread *thread) {
  if (LIKELY(thread->nest && thread->nest == own_nest)) return own_nest;
  if (!thread->nest && !(thread->nest = calloc(1, sizeof *thread->nest))) return NULL;
  thread->nest->depth = 0;
  thread->nest->borrowed = NULL;
  return own_nest = thread->nest;
}

// Returns `outer` itself where there is no room: the range then has no device time.
static struct range_scope *scope_within(struct range_nest *nest, struct range_scope *outer,
                                        struct range_name *name) {
  uint64_t key = hash_pair((uintptr_t)outer, (uintptr_t)name);
  struct range_scope *scope = name ? map_get(&nest->scopes, key) : NULL;
  if (scope || !name || nest->scopes.count >= SCOPE_LIMIT) return scope ?: outer;
  if (!(scope = malloc(sizeof *scope)) || !map_put(&nest->scopes, key, scope)) {
    free(scope);
    return outer;
  }
  *scope = (struct range_scope){name, outer};
  return scope;
}

static void link_scopes_from(struct thread *thread, size_t first) {
  struct range_nest *nest = thread->nest;
  struct range_scope *scope = first ? nest->open[first - 1].scope : nest->borrowed;
  for (struct open_range *range = nest->open + first; range < nest->open + nest->depth; range++)
    scope = range->scope = scope_within(nest, scope, range->name);
  thread->range = scope;
}

static bool push(struct thread *thread, const void *tag, const char *text, bool may_cross) {
  struct range_nest *nest = nest_of(thread);
  if (!nest || nest->depth == DEPTH_LIMIT) return false;
  struct range_name *name = text ? range_name_of(thread, text) : NULL;
  if (text && !name) return false;
  nest->open[nest->depth++] =
      (struct open_range){tag, name, NULL, {ticks_now(), thread->activity}, may_cross};
  link_scopes_from(thread, nest->depth - 1);
  return true;
}

bool range_push(const void *tag, const char *name, bool may_cross) {
  int saved_errno = errno;
  struct thread *thread = thread_self();
  bool is_kept = thread && push(thread, tag, name, may_cross);
  if (thread && !is_kept) range_note_dropped();
  errno = saved_errno;
  return is_kept;
}

static struct open_range *innermost_tagged(struct range_nest *nest, const void *tag) {
  for (size_t i = nest ? nest->depth : 0; i--;)
    if (nest->open[i].tag == tag) return &nest->open[i];
  return NULL;
}

void range_pop(const void *tag) {
  struct range_nest *nest = present_nest();
  struct open_range *range = innermost_tagged(nest, tag);
  if (!range) return;
  int saved_errno = errno;
  struct thread *thread = thread_current;
  if (range->name && store_is_open())
    range_count(thread, range->name, &range->start, thread->activity, range->may_cross);
  nest->depth--;
  for (struct open_range *inner = range; inner < nest->open + nest->depth; inner++)
    *inner = inner[1];
  link_scopes_from(thread, range - nest->open);
  errno = saved_errno;
}

void range_retag(const void *old_tag, const void *tag) {
  struct open_range *range = innermost_tagged(present_nest(), old_tag);
  if (range) range->tag = tag;
}

const char *range_innermost_name(void) {
  const struct range_nest *nest = present_nest();
  const struct range_name *name = nest && nest->depth ? nest->open[nest->depth - 1].name : NULL;
  return name ? name->text : NULL;
}

void range_add_device_time(const struct range_scope *scope, uint64_t ns) {
  for (; scope; scope = scope->outer) range_row_of(scope->name)->device_ns += ns;
}

static void set_borrowed(struct thread *thread, struct range_scope *scope) {
  if (!scope && !present_nest()) return;
  int saved_errno = errno;
  struct range_nest *nest = nest_of(thread);
  if (nest) {
    nest->borrowed = scope;
    link_scopes_from(thread, 0);
  }
  errno = saved_errno;
}

struct activity range_borrow(struct thread *thread, struct range_scope *scope) {
  set_borrowed(thread, scope);
  return thread->activity;
}

void range_give_back(struct thread *thread, const struct range_scope *scope,
                     struct activity before) {
  set_borrowed(thread, NULL);
  for (; scope; scope = scope->outer) range_add_activity(scope->name, before, thread->activity);
}

struct range_start process_range_begin(void) {
  return (struct range_start){ticks_now(), threads_activity()};
}

void process_range_finish(const struct range_start *start, const char *text) {
  int saved_errno = errno;
  struct thread *thread = store_is_open() ? thread_self() : NULL;
  struct range_name *name = thread ? range_name_of(thread, text) : NULL;
  if (name) range_count(thread, name, start, threads_activity(), true);
  errno = saved_errno;
}
