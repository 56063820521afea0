#include "preload/store/store.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "preload/clock.h"
#include "preload/environment.h"
#include "preload/housekeeping.h"
#include "preload/message.h"
#include "preload/options.h"
#include "preload/process.h"
#include "preload/store/beginning.h"
#include "preload/store/growth.h"
#include "preload/store/snapshots.h"

enum {
  MOST_ROOM = 1 << 30, // for records
  MOST_DETAIL = MOST_ROOM / 2,
  LEAST_DETAIL = 2 << 20,
  WARNING_DELAY_MS = 1000,
};

// How the latest segment reaches the file. MAPPED becomes SNAPSHOTS if the file once fails to grow.
enum backing { NO_FILE, MAPPED, SNAPSHOTS };

static PER_PROCESS struct {
  struct lock lock; // guards the end of the records
  struct lock growth_lock;
  atomic_size_t used;
  size_t detail_limit;
  _Atomic enum backing backing;
  struct profile_file file;
  atomic_int update_error;
  atomic_bool open, warned;
} store;

// Where writes go that have no place in the profile.
static struct profile_header scratch_header;
static _Alignas(PROFILE_GRANULE) char scratch_record[STORE_RECORD_LIMIT];

static void warn_once(const char *what, const char *path, int error, const char *consequence) {
  if (!atomic_exchange(&store.warned, true))
    message_warn("cannot %s %s: %s; %s", what, path, strerror(error), consequence);
}

static void warn_if_not_updated(void) {
  if (store.update_error)
    warn_once("update", store.file.path, store.update_error,
              "it lacks the latest figures until it can be written again");
}

static void warn_soon(int error) {
  if (!atomic_exchange(&store.update_error, error))
    housekeeping_add(warn_if_not_updated, WARNING_DELAY_MS);
}

// Under a limit on address space, the program needs it more than we do.
static size_t room_for_detail(void) {
  struct rlimit limit;
  size_t room = MOST_DETAIL;
  if (!getrlimit(RLIMIT_AS, &limit))
    while (room > LEAST_DETAIL && room > limit.rlim_cur / 64) room /= 2;
  return room;
}

// With no directory, it is in memory alone.
static int place(const char *directory, enum backing backing, size_t timeline_bytes) {
  const struct profile_header *header =
      profile_beginning(timeline_bytes, backing == SNAPSHOTS ? PROFILE_SNAPSHOT : 0);
  struct segment first = {.size = header->file_size};
  if (backing != MAPPED) {
    if (!segment_allocate(&first)) return errno;
    memcpy(first.base, header, header->used);
  }
  int error = directory
                  ? file_create(&store.file, directory, header, backing == MAPPED ? &first : NULL)
                  : 0;
  if (error && backing != MAPPED) munmap(first.base, first.size);
  if (error) return error;
  segments_add(first);
  store.backing = backing;
  store.used = header->used;
  store.detail_limit = room_for_detail() + header->timeline_size;
  return 0;
}

static bool place_in_file(void) {
  const char *directory = environment_directory();
  bool needs_snapshots = false;
  int error = directory ? directory_prepare(directory, &needs_snapshots) : ENOENT;
  enum backing backing = needs_snapshots ? SNAPSHOTS : MAPPED;
  if (!error) {
    error = place(directory, backing, options.timeline_bytes);
    if (error && options.timeline_bytes && !place(directory, backing, 0)) {
      warn_once("make room for the timeline in", directory, error, "recording without it");
      error = 0;
    }
  }
  if (error)
    warn_once("write a profile in", directory ?: "the current directory", error,
              "set GPUTRACE_DIR to keep one");
  return !error;
}

static void start_snapshots(void *unused) {
  (void)unused;
  snapshots_start(&store.file, &store.used, store_header()->used, warn_soon);
}

static void open_anywhere(void *unused) {
  int error = place_in_file() ? 0 : place(NULL, NO_FILE, 0);
  if (error) warn_once("map memory for", "a profile", error, "nothing is recorded");
  if (store.backing == SNAPSHOTS) start_snapshots(unused);
}

void store_open(void) {
  with_stack_room(open_anywhere, NULL);
  store.open = true;
}

bool store_is_open(void) { return atomic_load_explicit(&store.open, memory_order_acquire); }

struct profile_header *store_header(void) {
  return (struct profile_header *)segments.each[0].base ?: &scratch_header;
}

void store_set_flag(enum profile_flags flag) {
  __atomic_fetch_or(&store_header()->flags, flag, __ATOMIC_RELEASE);
}

const char *store_path(void) { return store.file.path; }
bool store_has_room_for_detail(void) { return store.used < store.detail_limit; }

static const struct segment *last_segment(void) { return &segments.each[segments.count - 1]; }
static size_t end_of(const struct segment *segment) { return segment->offset + segment->size; }

// The segment that should follow `last`. Its size is 0 at the limit.
static struct segment plan_segment(const struct segment *last, size_t record_size) {
  size_t rows = end_of(last) - store_header()->timeline_size;
  size_t size = round_up(rows / 2 > record_size ? rows / 2 : record_size, FILE_UNIT);
  bool fits = rows + size <= MOST_ROOM && last < &segments.each[SEGMENT_LIMIT - 1];
  return (struct segment){.offset = end_of(last), .size = fits ? size : 0};
}

static void publish(size_t used) {
  store.used = used;
  if (store.backing == MAPPED) __atomic_store_n(&store_header()->used, used, __ATOMIC_RELEASE);
}

static char *address_of_end(void) {
  return last_segment()->base + (store.used - last_segment()->offset);
}

static void skip_to(size_t end) {
  if (store.used == end) return;
  *(struct profile_record *)address_of_end() =
      (struct profile_record){RECORD_SKIP, (end - store.used) / PROFILE_GRANULE};
  publish(end);
}

// Where a record of this size goes, or NULL if that needs another segment.
static char *find_room(size_t size) {
  const struct profile_header *header = store_header();
  if (header->timeline_size && store.used <= header->timeline_offset &&
      store.used + size + PROFILE_GRANULE > header->timeline_offset)
    skip_to(header->timeline_offset + header->timeline_size);
  return store.used + size <= end_of(last_segment()) ? address_of_end() : NULL;
}

// A file that fails to grow, or takes too long, is brought up to date by snapshots from then on.
static bool obtain(struct segment *segment) {
  if (store.backing == MAPPED) {
    growth_request(&store.file, segment->offset, segment->size);
    growth_await();
    if (growth_take(segment)) return true;
  }
  return segment_allocate(segment);
}

static bool add_segment_after(const struct segment *last, size_t record_size) {
  struct segment segment = plan_segment(last, record_size);
  if (!segment.size || !obtain(&segment)) return false;
  lock_take(&store.lock);
  skip_to(segment.offset);
  bool falls_back = store.backing == MAPPED && !segment.is_file;
  if (falls_back) store.backing = SNAPSHOTS;
  if (segment.is_file)
    __atomic_store_n(&store_header()->file_size, end_of(&segment), __ATOMIC_RELEASE);
  segments_add(segment);
  lock_drop(&store.lock);
  if (falls_back) {
    store_set_flag(PROFILE_SNAPSHOT | PROFILE_OUT_OF_SPACE);
    with_stack_room(start_snapshots, NULL);
  }
  return true;
}

// False if there can be no more room. Another thread may have made some already.
static bool grow(const struct segment *last, size_t record_size) {
  lock_take(&store.growth_lock);
  bool has_grown = last != last_segment() || add_segment_after(last, record_size);
  lock_drop(&store.growth_lock);
  return has_grown;
}

static void grow_ahead(const struct segment *last) {
  struct segment next = plan_segment(last, 0);
  bool is_nearly_full = end_of(last) - store.used < next.size / 2;
  if (store.backing != MAPPED || !is_nearly_full || !lock_try(&store.growth_lock)) return;
  if (last == last_segment()) growth_request(&store.file, next.offset, next.size);
  lock_drop(&store.growth_lock);
}

void *store_add(enum profile_record_type type, const void *head, size_t head_size, const void *tail,
                size_t tail_size) {
  size_t size = round_up(head_size + tail_size, PROFILE_GRANULE),
         skip = sizeof(struct profile_record);
  for (bool may_fit = segments.count && (tail || size <= STORE_RECORD_LIMIT); may_fit;) {
    lock_take(&store.lock);
    const struct segment *last = last_segment();
    char *record = find_room(size);
    if (record) {
      *(struct profile_record *)record = (struct profile_record){type, size / PROFILE_GRANULE};
      memcpy(record + skip, (const char *)head + skip, head_size - skip);
      if (tail) memcpy(record + head_size, tail, tail_size);
      publish(store.used + size);
    }
    lock_drop(&store.lock);
    if (record) {
      grow_ahead(last);
      return record;
    }
    may_fit = grow(last, size);
  }
  snapshots_note_loss();
  store_set_flag(PROFILE_OUT_OF_SPACE);
  return scratch_record;
}

profile_ref store_ref(const void *record) {
  for (const struct segment *each = segments.each, *end = each + segments.count; each < end;
       each++) {
    size_t inside = (uintptr_t)record - (uintptr_t)each->base;
    if (inside < each->size) return (each->offset + inside) / PROFILE_GRANULE;
  }
  return 0;
}

void *store_record(profile_ref ref) {
  size_t offset = (size_t)ref * PROFILE_GRANULE;
  const struct segment *each = segments.each;
  if (LIKELY(ref && offset < each->size)) return each->base + offset;
  for (const struct segment *end = each + segments.count; each < end; each++)
    if (ref && offset < end_of(each)) return each->base + (offset - each->offset);
  return scratch_record;
}

static void finish(void *unused) {
  (void)unused;
  clock_stamp(store_header());
  store_set_flag(PROFILE_EXITED);
  if (store.backing == SNAPSHOTS) store.update_error = snapshots_finish();
  warn_if_not_updated();
  if (store.file.path && store.update_error != ETIMEDOUT && !file_is_in_place(&store.file)) {
    warn_once("find", store.file.path, ENOENT, "it was moved or deleted during the run");
    store.file.path = NULL;
  }
}

bool store_finish(void) {
  // A child of vfork that calls exit shares our memory, but it is not we who are ending.
  if (store_header()->pid != getpid()) return false;
  with_stack_room(finish, NULL);
  return true;
}

void store_with_image(void (*use)(const void *bytes, size_t size)) {
  const struct profile_header *header = store_header();
  struct segment image = {.size = store.used};
  if (image.size <= segments.each[0].size) return use(header, image.size);
  if (!segment_allocate(&image)) return;
  size_t timeline_end = header->timeline_offset + header->timeline_size;
  memcpy(image.base, header, header->timeline_offset);
  for (const struct segment *each = segments.each; each->size && each->offset < image.size;
       each++) {
    size_t from = each->offset ?: timeline_end;
    size_t to = end_of(each) < image.size ? end_of(each) : image.size;
    memcpy(image.base + from, each->base + (from - each->offset), to - from);
  }
  use(image.base, image.size);
  munmap(image.base, image.size);
}

void store_abandon(void) {
  for (size_t i = 0; i < segments.count; i++) segment_abandon(&segments.each[i]);
  growth_abandon();
  file_unlock(&store.file);
}
