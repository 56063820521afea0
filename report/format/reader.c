// Opens a profile and finds its records.
#include "report/format/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { HEADER_LEAST = offsetof(struct profile_header, timeline_offset) };
static const uint64_t profile_most = (uint64_t)UINT32_MAX * PROFILE_GRANULE;
static const uint64_t records_most = 2ULL << 30; // twice what a writer allows itself

// Records that claim more memory than this are checked in the file before they get it.
enum { TRUSTED_SIZE = 1 << 20 };

__attribute__((format(printf, 2, 3))) static bool refuse(struct profile *profile,
                                                         const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(profile->error, sizeof profile->error, format, arguments);
  va_end(arguments);
  profile_close(profile);
  return false;
}

static bool refuse_cut(struct profile *profile, uint64_t size, uint64_t expected) {
  return refuse(profile, "the profile is cut short: it has %ju of %ju bytes", (uintmax_t)size,
                (uintmax_t)expected);
}

static uint64_t least(uint64_t first, uint64_t second) { return first < second ? first : second; }

// `bytes` holds as much of a header as a file of `size` bytes can.
static bool take_header(struct profile *profile, const void *bytes, uint64_t size) {
  struct profile_header *header = &profile->header;
  if (!size) return refuse(profile, "the file is empty");
  memcpy(header, bytes, least(size, sizeof *header));
  if (memcmp(header->magic, PROFILE_MAGIC, least(size, sizeof header->magic)))
    return refuse(profile, "not a gputrace profile%s",
                  *header->magic == '{' ? "; only diff and --baseline read saved JSON" : "");
  if (header->version > PROFILE_VERSION)
    return refuse(
        profile,
        "the profile has format version %u, from a newer gputrace; this one reads up to version %d",
        header->version, PROFILE_VERSION);
  if (size < HEADER_LEAST) return refuse(profile, "the profile is cut short inside its header");
  if (header->header_size < sizeof *header && header->header_size >= HEADER_LEAST)
    memset((char *)header + header->header_size, 0, sizeof *header - header->header_size);
  if (header->required_features & ~FEATURES_KNOWN)
    return refuse(profile, "the profile needs features of a newer gputrace");
  if (!header->version || header->header_size < HEADER_LEAST ||
      header->header_size % PROFILE_GRANULE || header->used < header->header_size ||
      header->used > profile_most || !(header->ns_per_tick >= 0 && header->ns_per_tick <= 1e9))
    return refuse(profile, "the profile is damaged: its header makes no sense");
  if (header->timeline_size &&
      (header->timeline_offset < HEADER_LEAST || header->timeline_offset > profile_most ||
       header->timeline_size > profile_most))
    return refuse(profile, "the profile is damaged: its timeline is out of place");
  return true;
}

// A timeline that is cut loses only events, provided that no record lay beyond it.
static bool check_size(struct profile *profile, uint64_t size) {
  const struct profile_header *header = &profile->header;
  uint64_t expected = header->file_size > header->used ? header->file_size : header->used;
  uint64_t start = header->timeline_offset, end = start + header->timeline_size;
  bool has_timeline = header->timeline_size && size >= start;
  profile->timeline_cut = has_timeline && size < end && header->used <= end;
  if (size < expected && !profile->timeline_cut) return refuse_cut(profile, size, expected);
  if (!has_timeline) return true;
  profile->timeline_blocks = (least(size, end) - start) / sizeof(struct profile_block);
  if (start < header->used) {
    profile->hole_offset = start;
    profile->hole_size = least(end, header->used) - start;
  }
  return true;
}

static bool overlaps_hole(const struct profile *profile, uint64_t offset, uint64_t size) {
  return offset < profile->hole_offset + profile->hole_size && offset + size > profile->hole_offset;
}

const char *profile_bytes_at(const struct profile *profile, uint64_t offset) {
  bool past_hole = profile->owned && offset >= profile->hole_offset;
  return profile->bytes + offset - (past_hole ? profile->hole_size : 0);
}

// Sets `head` to the start of the record at `offset`. False once the profile has been refused.
typedef bool head_reader(struct profile *profile, uint64_t offset, struct profile_record *head,
                         void *state);

// Notes each record in profile->records, if that is allocated.
static bool walk_records(struct profile *profile, head_reader *read_head, void *state) {
  uint64_t used = profile->header.used;
  for (uint64_t offset = profile->header.header_size, size; offset < used; offset += size) {
    struct profile_record record = {0};
    if (used - offset >= sizeof record && !overlaps_hole(profile, offset, sizeof record) &&
        !read_head(profile, offset, &record, state))
      return false;
    size = (uint64_t)record.granules * PROFILE_GRANULE;
    if (!size || size > used - offset ||
        (record.type != RECORD_SKIP && overlaps_hole(profile, offset, size)))
      return refuse(profile, "the profile is damaged at byte %ju", (uintmax_t)offset);
    if (record.type != RECORD_SKIP && profile->records)
      profile->records[profile->record_count++] = offset / PROFILE_GRANULE;
  }
  return true;
}

static bool head_in_memory(struct profile *profile, uint64_t offset, struct profile_record *head,
                           void *unused) {
  (void)unused;
  memcpy(head, profile_bytes_at(profile, offset), sizeof *head);
  return true;
}

static bool find_records(struct profile *profile) {
  uint64_t most = (profile->header.used - profile->hole_size) / PROFILE_GRANULE + 2;
  profile->records = calloc(most, sizeof(profile_ref));
  if (!profile->records) return refuse(profile, "%s", strerror(ENOMEM));
  return walk_records(profile, head_in_memory, NULL);
}

static bool read_fully(struct profile *profile, char *into, uint64_t offset, uint64_t size) {
  while (size) {
    ssize_t got = pread(profile->fd, into, size, (off_t)offset);
    if (got < 0) return refuse(profile, "%s", strerror(errno));
    if (!got) return refuse_cut(profile, offset, profile->header.used);
    into += got, offset += got, size -= got;
  }
  return true;
}

struct read_buffer {
  uint64_t offset, size;
  char bytes[16 << 10];
};

static bool head_in_file(struct profile *profile, uint64_t offset, struct profile_record *head,
                         void *state) {
  struct read_buffer *buffer = state;
  if (offset + sizeof *head > buffer->offset + buffer->size) {
    buffer->offset = offset;
    buffer->size = least(sizeof buffer->bytes, profile->header.used - offset);
    if (!read_fully(profile, buffer->bytes, offset, buffer->size)) return false;
  }
  memcpy(head, buffer->bytes + (offset - buffer->offset), sizeof *head);
  return true;
}

// `into` is zeroed. The holes of a sparse file are passed over, and so take no memory.
static bool read_data(struct profile *profile, char *into, uint64_t offset, uint64_t size) {
  if (size <= TRUSTED_SIZE) return read_fully(profile, into, offset, size);
  for (uint64_t from = offset, end = offset + size, to; from < end; from = to) {
    off_t data = lseek(profile->fd, (off_t)from, SEEK_DATA);
    if (data < 0 && errno == ENXIO) break;
    off_t hole = data < 0 ? -1 : lseek(profile->fd, data, SEEK_HOLE);
    if (hole > data) from = least(data, end);
    to = hole > data ? least(hole, end) : end;
    if (!read_fully(profile, into + (from - offset), from, to - from)) return false;
  }
  return true;
}

static bool read_records(struct profile *profile) {
  uint64_t kept = profile->header.used - profile->hole_size, before = profile->hole_offset;
  if (kept > records_most) return refuse(profile, "the profile is damaged: it is too large");
  if (kept > TRUSTED_SIZE && !walk_records(profile, head_in_file, &(struct read_buffer){0}))
    return false;
  profile->bytes = profile->owned = kept > TRUSTED_SIZE ? calloc(kept, 1) : malloc(kept);
  if (!profile->owned) return refuse(profile, "%s", strerror(ENOMEM));
  // The copy is checked again, since the file may have changed.
  return read_data(profile, profile->owned, 0, before) &&
         read_data(profile, profile->owned + before, before + profile->hole_size, kept - before) &&
         find_records(profile);
}

static bool open_regular(struct profile *profile) {
  struct stat status;
  if (stat(profile->path, &status)) return refuse(profile, "%s", strerror(errno));
  if (!S_ISREG(status.st_mode)) return refuse(profile, "not a regular file");
  profile->fd = open(profile->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
  return profile->fd >= 0 || refuse(profile, "%s", strerror(errno));
}

static bool read_header(struct profile *profile) {
  struct profile_header header;
  ssize_t got = pread(profile->fd, &header, sizeof header, 0);
  return got < 0 ? refuse(profile, "%s", strerror(errno)) : take_header(profile, &header, got);
}

bool profile_open_header(struct profile *profile, const char *path) {
  *profile = (struct profile){.path = path, .fd = -1};
  if (!open_regular(profile)) return false;
  // The lock before the header: a writer that has let go has also set its last flag.
  if (flock(profile->fd, LOCK_SH | LOCK_NB))
    profile->writer_alive = errno == EWOULDBLOCK;
  else
    flock(profile->fd, LOCK_UN);
  return read_header(profile);
}

bool profile_open(struct profile *profile, const char *path) {
  if (!profile_open_header(profile, path)) return false;
  struct stat status;
  if (fstat(profile->fd, &status)) return refuse(profile, "%s", strerror(errno));
  // A writer may have given back its spare room since the header was read.
  if ((uint64_t)status.st_size < profile->header.file_size && !read_header(profile)) return false;
  // A periodic copy of format 1 loses its lock when its writer replaces it.
  profile->writer_alive |=
      profile->header.version == 1 && profile->header.flags & PROFILE_SNAPSHOT && !status.st_nlink;
  return check_size(profile, status.st_size) && read_records(profile);
}

bool profile_open_own(struct profile *profile, const void *bytes, size_t used) {
  *profile = (struct profile){.fd = -1, .bytes = bytes, .is_own = true};
  if (!take_header(profile, bytes, used)) return false;
  profile->header.used = profile->header.file_size = used;
  profile->header.flags |= PROFILE_EXITED;
  return check_size(profile, used) && find_records(profile);
}

void profile_close(struct profile *profile) {
  if (profile->fd >= 0) close(profile->fd);
  free(profile->owned);
  free(profile->records);
  profile->fd = -1;
  profile->bytes = profile->owned = NULL;
  profile->records = NULL;
  profile->record_count = profile->timeline_blocks = 0;
}
