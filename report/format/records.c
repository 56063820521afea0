// Copies records out of an open profile.
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "report/format/reader.h"

enum { LONGEST_TEXT = 1 << 20 };

size_t profile_index(const struct profile *profile, profile_ref ref) {
  size_t low = 0, high = profile->record_count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (profile->records[middle] == ref) return middle;
    if (profile->records[middle] < ref)
      low = middle + 1;
    else
      high = middle;
  }
  return profile->record_count;
}

static const char *record_at(const struct profile *profile, size_t index,
                             struct profile_record *head) {
  const char *bytes =
      profile_bytes_at(profile, (uint64_t)profile->records[index] * PROFILE_GRANULE);
  memcpy(head, bytes, sizeof *head);
  return bytes;
}

enum profile_record_type profile_type(const struct profile *profile, size_t index) {
  struct profile_record head;
  record_at(profile, index, &head);
  return head.type;
}

// NULL, or at least one granule.
static const char *find(const struct profile *profile, profile_ref ref,
                        enum profile_record_type type, size_t *size) {
  size_t index = profile_index(profile, ref);
  if (index == profile->record_count) return NULL;
  struct profile_record head;
  const char *bytes = record_at(profile, index, &head);
  *size = (size_t)head.granules * PROFILE_GRANULE;
  return head.type == type ? bytes : NULL;
}

static size_t least(size_t first, size_t second) { return first < second ? first : second; }

bool profile_read(const struct profile *profile, profile_ref ref, enum profile_record_type type,
                  void *record, size_t size) {
  size_t stored;
  const char *bytes = find(profile, ref, type, &stored);
  memset(record, 0, size);
  if (bytes) memcpy(record, bytes, least(size, stored));
  return bytes;
}

const char *profile_text(const struct profile *profile, profile_ref ref, size_t *length) {
  size_t stored, start = offsetof(struct profile_text, bytes);
  const char *bytes = find(profile, ref, RECORD_TEXT, &stored);
  if (!bytes) return NULL;
  struct profile_text text;
  memcpy(&text, bytes, sizeof text);
  *length = least(least(text.length, stored - start), LONGEST_TEXT);
  return bytes + start;
}

size_t profile_frames(const struct profile *profile, profile_ref ref, struct profile_frame *frames,
                      size_t room) {
  size_t stored, start = offsetof(struct profile_stack, frames);
  const char *bytes = find(profile, ref, RECORD_STACK, &stored);
  if (!bytes) return 0;
  struct profile_stack stack;
  memcpy(&stack, bytes, sizeof stack);
  size_t depth = least(least(stack.depth, room), (stored - start) / sizeof *frames);
  memcpy(frames, bytes + start, depth * sizeof *frames);
  return depth;
}

bool profile_read_block(const struct profile *profile, size_t index, struct profile_block *block) {
  if (index >= profile->timeline_blocks) return false;
  uint64_t offset = profile->header.timeline_offset + index * sizeof *block;
  if (pread(profile->fd, block, sizeof *block, (off_t)offset) != sizeof *block) return false;
  block->count = least(block->count, PROFILE_BLOCK_EVENTS);
  block->thread_name[sizeof block->thread_name - 1] = 0;
  return block->sequence;
}

double profile_ticks_ms(const struct profile *profile, uint64_t ticks) {
  return (double)ticks * profile->header.ns_per_tick / 1e6;
}

double profile_wall_ms(const struct profile *profile) {
  const struct profile_header *header = &profile->header;
  uint64_t ticks =
      header->last_tick > header->start_tick ? header->last_tick - header->start_tick : 0;
  double seen = profile_ticks_ms(profile, ticks);
  if (!profile->writer_alive || header->flags & PROFILE_EXITED) return seen;
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  double since =
      ((double)now.tv_sec * 1e9 + (double)now.tv_nsec - (double)header->start_unix_ns) / 1e6;
  return since > seen ? since : seen;
}
