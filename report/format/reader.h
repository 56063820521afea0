// Reads a profile, trusting none of its bytes. Records are copied out of the file rather than
// mapped, so a writer that is still running, or a file that shrinks, can do no harm.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "report/format/profile.h"

struct profile {
  struct profile_header header; // fields that its writer did not know are 0
  const char *path;             // the caller's; NULL for a profile in memory
  bool writer_alive;            // something holds the writer's lock
  bool timeline_cut;            // the file ends inside its timeline
  bool is_own;                  // see profile_open_own
  size_t record_count;
  size_t timeline_blocks; // that can be read
  char error[160];        // why it could not be opened, without the file's name

  // Private to the reader.
  int fd;
  const char *bytes; // the file without the hole
  char *owned;
  uint64_t hole_offset, hole_size; // the timeline, which is not loaded
  profile_ref *records;            // ascending
};

// Each returns false with `error` set, and nothing to close. Only regular files are opened.
bool profile_open(struct profile *profile, const char *path);
// Reads only the header, and no records. Cheap enough for scanning a directory.
bool profile_open_header(struct profile *profile, const char *path);
// Opens the calling process's own profile, whose records end at `used`, whatever its header says.
bool profile_open_own(struct profile *profile, const void *bytes, size_t used);
void profile_close(struct profile *profile);

// For the reader's own use: where a checked offset of the file is in memory.
const char *profile_bytes_at(const struct profile *profile, uint64_t offset);

// Records are numbered from 0 to record_count - 1. Returns record_count if `ref` names none.
size_t profile_index(const struct profile *profile, profile_ref ref);
enum profile_record_type profile_type(const struct profile *profile, size_t index);

// Copies a record, with zeros for the fields that it is too short to have. False, with all of it
// zero, unless `ref` names a record of that type.
bool profile_read(const struct profile *profile, profile_ref ref, enum profile_record_type type,
                  void *record, size_t size);
#define PROFILE_READ(profile, ref, type, record)                                                   \
  profile_read(profile, ref, type, record, sizeof *(record))

// A text's bytes, which do not end with a zero; NULL unless `ref` names one.
const char *profile_text(const struct profile *profile, profile_ref ref, size_t *length);

// Copies up to `room` of a stack's frames and returns how many.
size_t profile_frames(const struct profile *profile, profile_ref ref, struct profile_frame *frames,
                      size_t room);

// Copies one of the timeline's blocks, in ring order, with its count made safe and its thread's
// name ended. False if it is unused or cannot be read.
bool profile_read_block(const struct profile *profile, size_t index, struct profile_block *block);

double profile_ticks_ms(const struct profile *profile, uint64_t ticks);
// From its start to its exit, its last sign of life, or now if it is running.
double profile_wall_ms(const struct profile *profile);
