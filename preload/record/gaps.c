#include "preload/record/gaps.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "preload/record/recording.h"
#include "preload/store/store.h"
#include "report/support/hash.h"

enum { GAP_LIMIT = 1000 };

struct gap {
  const char *code;
  char *why;
  uint64_t count;
  struct profile_gap *record; // NULL until there is a profile
  struct gap *next;
};

static PER_PROCESS struct {
  struct lock lock;
  struct map by_text;
  struct gap *first, *last;
  bool has_profile;
} gaps;

static void write_gap(struct gap *gap) {
  if (!gap->record)
    gap->record = STORE_ADD(RECORD_GAP, profile_gap, .code = store_text(gap->code),
                            .why = store_text(gap->why));
  gap->record->count = gap->count;
}

// Takes ownership of `why`.
static struct gap *find_or_add(const char *code, char *why) {
  uint64_t key = hash_text(why, hash_text(code, 0));
  struct gap *gap = map_get(&gaps.by_text, key);
  struct gap *added = gap || gaps.by_text.count >= GAP_LIMIT ? NULL : malloc(sizeof *added);
  if (!added || !map_put(&gaps.by_text, key, added)) {
    free(added);
    free(why);
    return gap;
  }
  *added = (struct gap){.code = code, .why = why};
  *(gaps.last ? &gaps.last->next : &gaps.first) = added;
  return gaps.last = added;
}

struct new_gap {
  const char *code, *format;
  va_list arguments;
};

#pragma GCC diagnostic ignored "-Wformat-nonliteral" // gap_record's callers are checked
static void format_and_count(void *argument) {
  struct new_gap *new = argument;
  char *why;
  if (vasprintf(&why, new->format, new->arguments) < 0) return;
  lock_take(&gaps.lock);
  struct gap *gap = find_or_add(new->code, why);
  if (gap) gap->count++;
  if (gap && gaps.has_profile) write_gap(gap);
  lock_drop(&gaps.lock);
}

SLOW_PATH void gap_record(const char *code, const char *format, ...) {
  int saved_errno = errno;
  struct new_gap new = {.code = code, .format = format};
  va_start(new.arguments, format);
  with_stack_room(format_and_count, &new);
  va_end(new.arguments);
  errno = saved_errno;
}

void gaps_write_held(void) {
  lock_take(&gaps.lock);
  gaps.has_profile = true;
  for (struct gap *gap = gaps.first; gap; gap = gap->next) write_gap(gap);
  lock_drop(&gaps.lock);
}

SLOW_PATH void gap_out_of_memory(void) {
  gap_record("tracer_out_of_memory", "gputrace ran out of memory, so some events are missing");
}
