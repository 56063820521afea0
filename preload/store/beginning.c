#include "preload/store/beginning.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "preload/clock.h"
#include "preload/environment.h"
#include "preload/options.h"

enum {
  COMMAND_LIMIT = 4096,
  FIRST_SIZE = 2 * FILE_UNIT,
  ROWS_BEFORE_TIMELINE =
      256 << 10, // enough that a file cut inside its ring usually keeps every row
};

struct beginning {
  _Alignas(PROFILE_GRANULE) struct profile_header header;
  char texts[HOST_NAME_MAX + COMMAND_LIMIT + 5 * PROFILE_GRANULE];
};

static profile_ref add_first_text(struct profile_header *header, const char *text, size_t limit) {
  struct profile_text *record = (void *)((char *)header + header->used);
  size_t length = strnlen(text, limit);
  size_t size = round_up(offsetof(struct profile_text, bytes) + length, PROFILE_GRANULE);
  *record = (struct profile_text){{RECORD_TEXT, size / PROFILE_GRANULE}, length};
  memcpy(record->bytes, text, length);
  header->used += size;
  return (header->used - size) / PROFILE_GRANULE;
}

const struct profile_header *profile_beginning(size_t timeline_bytes, uint32_t flags) {
  static struct beginning beginning; // too large for the program's stack
  struct profile_header *header = memset(&beginning, 0, sizeof beginning);
  *header = (struct profile_header){.magic = PROFILE_MAGIC,
                                    .version = PROFILE_VERSION,
                                    .pid = getpid(),
                                    .flags = flags,
                                    .features = FEATURES_KNOWN,
                                    .file_size = FIRST_SIZE};
  header->used = header->header_size = round_up(sizeof *header, PROFILE_GRANULE);
  if (options.hash_copies) header->flags |= PROFILE_HASHED_COPIES;
  if (timeline_bytes) {
    header->timeline_offset = ROWS_BEFORE_TIMELINE;
    header->timeline_size = timeline_bytes - timeline_bytes % sizeof(struct profile_block);
    header->file_size = round_up(header->timeline_offset + header->timeline_size, FILE_UNIT);
  }
  struct utsname system;
  uname(&system);
  header->host = add_first_text(header, system.nodename, HOST_NAME_MAX);
  char *command = environment_command_line(COMMAND_LIMIT);
  header->command = add_first_text(header, command ?: program_invocation_name, COMMAND_LIMIT);
  free(command);
  environment_identify(header);
  clock_stamp(header);
  return header;
}
