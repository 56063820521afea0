#include "preload/store/store.h"

#include <errno.h>
#include <pthread.h>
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
#include "preload/store/file.h"

enum {
  LARGEST_STEP = 4 << 20,
  MOST_ROOM = 1 << 30,
  LEAST_ROOM = 4 << 20,
  SNAPSHOT_PERIOD_MS = 2000,
  SNAPSHOT_PATIENCE_MS = 5000, // at exit, with an earlier one that is still being written
};

enum backing { IN_MEMORY, MAPPED, SNAPSHOTS };

static PER_PROCESS struct {
  char *base;
  size_t reserved; // address space
  size_t mapped;   // the part of it that can be written
  size_t detail_limit;
  atomic_size_t used;
  enum backing backing;
  struct profile_file file;
  struct lock lock, snapshot_lock;
  atomic_bool open, warned;
} store;

// Where writes go that have no place in the profile.
static struct profile_header scratch_header;
static struct profile_series scratch_record; // the largest that is written to after it is added

static void warn_once(const char *what, const char *path, int error, const char *consequence) {
  if (!atomic_exchange(&store.warned, true))
    message_warn("cannot %s %s: %s; %s", what, path, strerror(error), consequence);
}

static bool map_anonymous(size_t from, size_t to) {
  return mmap(store.base + from, to - from, PROT_READ | PROT_WRITE,
              MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE, -1, 0) != MAP_FAILED;
}

// Under a limit on address space, the program needs it more than we do.
static bool reserve_addresses(size_t timeline_bytes) {
  struct rlimit limit;
  size_t room = MOST_ROOM;
  if (!getrlimit(RLIMIT_AS, &limit))
    while (room > LEAST_ROOM && room > limit.rlim_cur / 128) room /= 2;
  size_t size = room + timeline_bytes;
  void *base = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (base == MAP_FAILED) return false;
  store.base = base;
  store.reserved = size;
  store.detail_limit = size - room / 2;
  return true;
}

static int place_in_memory(const struct profile_header *header) {
  if (!map_anonymous(0, header->file_size)) return errno;
  memcpy(store.base, header, header->used);
  return 0;
}

static int place_in_file(const char *directory, enum backing backing, size_t timeline_bytes) {
  if (backing == MAPPED)
    return file_create_mapped(&store.file, directory, profile_beginning(timeline_bytes, 0),
                              store.base);
  return place_in_memory(profile_beginning(timeline_bytes, PROFILE_SNAPSHOT))
             ?: file_write_snapshot(&store.file, directory, store_header());
}

static bool open_file(void) {
  const char *directory = environment_directory();
  bool needs_snapshots = false;
  int error = directory ? directory_prepare(directory, &needs_snapshots) : ENOENT;
  enum backing backing = needs_snapshots ? SNAPSHOTS : MAPPED;
  if (!error) {
    error = place_in_file(directory, backing, options.timeline_bytes);
    if (error && options.timeline_bytes && !place_in_file(directory, backing, 0)) {
      warn_once("make room for the timeline in", directory, error, "recording without it");
      error = 0;
    }
  }
  if (error)
    warn_once("write a profile in", directory ?: "the current directory", error,
              "set GPUTRACE_DIR to keep one");
  else
    store.backing = backing;
  return !error;
}

static void *write_snapshot(void *error) {
  *(int *)error = file_write_snapshot(&store.file, environment_directory(), store_header());
  return NULL;
}

// The program may close and reuse any descriptor at any moment, but not those of this thread.
static void *write_snapshot_with_own_descriptors(void *error) {
  close_range(0, ~0U, CLOSE_RANGE_UNSHARE);
  return write_snapshot(error);
}

static void warn_if_not_updated(int error) {
  if (error) warn_once("update", store.file.path, error, "it holds an earlier state");
}

static void keep_snapshot_fresh(void) {
  if (!lock_try(&store.snapshot_lock)) return;
  clock_stamp(store_header());
  pthread_t writer;
  int error = 0;
  if (!pthread_create(&writer, NULL, write_snapshot_with_own_descriptors, &error))
    pthread_join(writer, NULL);
  lock_drop(&store.snapshot_lock);
  warn_if_not_updated(error);
}

static void write_last_snapshot(void) {
  uint64_t deadline = ticks_now() + ticks_in_ms(SNAPSHOT_PATIENCE_MS);
  bool is_ours;
  while (!(is_ours = lock_try(&store.snapshot_lock)) && ticks_now() < deadline) sleep_briefly();
  int error = ETIMEDOUT;
  if (is_ours) write_snapshot(&error);
  warn_if_not_updated(error);
}

static void open_anywhere(void) {
  if (reserve_addresses(round_up(options.timeline_bytes, FILE_UNIT))) {
    if (open_file() || !place_in_memory(profile_beginning(0, 0))) {
      store.mapped = store_header()->file_size;
      store.used = store_header()->used;
      return;
    }
  }
  warn_once("map memory for", "a profile", errno, "nothing is recorded");
  store.base = NULL;
  store.reserved = store.detail_limit = 0;
}

void store_open(void) {
  int cancel_state;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
  open_anywhere();
  pthread_setcancelstate(cancel_state, NULL);
  store.open = true;
  if (store.backing == SNAPSHOTS) housekeeping_add(keep_snapshot_fresh, SNAPSHOT_PERIOD_MS);
}

bool store_is_open(void) { return atomic_load_explicit(&store.open, memory_order_acquire); }

struct profile_header *store_header(void) {
  return store.base ? (struct profile_header *)store.base : &scratch_header;
}

void store_set_flag(enum profile_flags flag) {
  __atomic_fetch_or(&store_header()->flags, flag, __ATOMIC_RELEASE);
}

size_t store_used(void) { return store.used; }
const char *store_path(void) { return store.file.path; }
bool store_has_room_for_detail(void) { return store.used < store.detail_limit; }

// If it cannot, records go to memory alone: the summary is whole, and the file keeps what it has.
static bool grow_file(size_t size) {
  int cancel_state;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
  int error = file_grow(&store.file, store.base, store.mapped, size);
  pthread_setcancelstate(cancel_state, NULL);
  if (error) {
    store.backing = IN_MEMORY;
    store_set_flag(PROFILE_OUT_OF_SPACE);
    warn_once("grow", store.file.path, error,
              "it lacks the kernels and call sites first seen from now on");
  } else {
    __atomic_store_n(&store_header()->file_size, size, __ATOMIC_RELEASE);
  }
  return !error;
}

static bool make_writable(size_t end) {
  if (end <= store.mapped) return true;
  size_t step = store.mapped < LARGEST_STEP ? store.mapped : LARGEST_STEP;
  size_t size = round_up(end > store.mapped + step ? end : store.mapped + step, FILE_UNIT);
  if (size > store.reserved) return false;
  if (!(store.backing == MAPPED && grow_file(size)) && !map_anonymous(store.mapped, size))
    return false;
  store.mapped = size;
  return true;
}

static void *append(enum profile_record_type type, size_t size) {
  const struct profile_header *header = store_header();
  size_t start = store.used;
  bool meets_timeline =
      start <= header->timeline_offset && start + size + PROFILE_GRANULE > header->timeline_offset;
  if (meets_timeline && header->timeline_size) {
    size_t end = header->timeline_offset + header->timeline_size;
    *(struct profile_record *)(store.base + start) =
        (struct profile_record){RECORD_SKIP, (end - start) / PROFILE_GRANULE};
    store.used = start = end;
  }
  if (!make_writable(start + size)) return NULL;
  *(struct profile_record *)(store.base + start) =
      (struct profile_record){type, size / PROFILE_GRANULE};
  return store.base + start;
}

void *store_add(enum profile_record_type type, const void *head, size_t head_size, const void *tail,
                size_t tail_size) {
  size_t size = round_up(head_size + tail_size, PROFILE_GRANULE),
         skip = sizeof(struct profile_record);
  lock_take(&store.lock);
  char *record = append(type, size);
  if (record) {
    memcpy(record + skip, (const char *)head + skip, head_size - skip);
    if (tail) memcpy(record + head_size, tail, tail_size);
    store.used += size;
    struct profile_header *header = store_header();
    if (!(__atomic_load_n(&header->flags, __ATOMIC_RELAXED) & PROFILE_OUT_OF_SPACE))
      __atomic_store_n(&header->used, store.used, __ATOMIC_RELEASE);
  } else {
    store_set_flag(PROFILE_OUT_OF_SPACE);
  }
  lock_drop(&store.lock);
  return record ?: (void *)&scratch_record;
}

profile_ref store_ref(const void *record) {
  size_t offset = (uintptr_t)record - (uintptr_t)store.base;
  return offset < store.reserved ? offset / PROFILE_GRANULE : 0;
}

void *store_record(profile_ref ref) { return store.base + (size_t)ref * PROFILE_GRANULE; }

bool store_finish(void) {
  // A child of vfork that calls exit shares our memory, but it is not we who are ending.
  if (store_header()->pid != getpid()) return false;
  clock_stamp(store_header());
  store_set_flag(PROFILE_EXITED);
  if (store.backing == SNAPSHOTS) write_last_snapshot();
  if (store.file.path && !file_is_in_place(&store.file)) {
    warn_once("find", store.file.path, ENOENT, "it was moved or deleted during the run");
    store.file.path = NULL;
  }
  return true;
}

void store_abandon(void) {
  // The addresses stay writable, for a call that was under way in the forking thread.
  if (store.mapped) map_anonymous(0, store.mapped);
  file_unlock(&store.file);
}
