#include "hooks/common/open_ranges.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "preload/record/ranges.h"

enum { OPEN_RANGE_LIMIT = 65536 };

struct open_range {
  struct range_start start;
  char name[];
};

// An id may be 0, and a key may not.
static uint64_t key_of(uint64_t id) { return id + 1; }

void open_range_begin(struct open_ranges *ranges, uint64_t id, const char *name) {
  int saved_errno = errno;
  size_t size = strlen(name) + 1;
  bool has_room = key_of(id) && ranges->count < OPEN_RANGE_LIMIT;
  struct open_range *range = has_room ? malloc(sizeof *range + size) : NULL;
  if (range) {
    range->start = process_range_begin();
    memcpy(range->name, name, size);
    struct open_range *earlier = shared_map_swap(&ranges->by_id, key_of(id), range);
    if (!earlier) ranges->count++;
    free(earlier);
  } else {
    range_note_dropped();
  }
  errno = saved_errno;
}

void open_range_end(struct open_ranges *ranges, uint64_t id) {
  struct open_range *range = shared_map_swap(&ranges->by_id, key_of(id), NULL);
  if (!range) return;
  int saved_errno = errno;
  ranges->count--;
  process_range_finish(&range->start, range->name);
  free(range);
  errno = saved_errno;
}
