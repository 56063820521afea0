// The profile's memory: one mapping for each part of the file. A single mapping would have to
// reserve all that the profile might need, which mlockall and core dumps count in full.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

// Each segment is at least half as large as all before it, so these are enough for many GiB.
enum { SEGMENT_LIMIT = 32 };

struct segment {
  char *base;
  size_t offset, size; // in the file
  bool is_file;        // a mapping of the file, rather than memory that must be copied there
};

// The first segment holds the header and the timeline. One thread at a time adds segments, and any
// thread may read them.
extern struct segments {
  atomic_size_t count;
  struct segment each[SEGMENT_LIMIT];
} segments __attribute__((visibility("hidden")));

// Sets its base to zeroed memory. False, with errno set, if there is none.
bool segment_allocate(struct segment *segment);

void segments_add(struct segment segment);

// In a forked child: detaches the segment from the parent's file. The addresses stay writable, for
// a call that was under way in the forking thread.
void segment_abandon(const struct segment *segment);
