#include "preload/store/snapshots.h"

#include <errno.h>
#include <limits.h>
#include <time.h>

#include "preload/clock.h"
#include "preload/housekeeping.h"
#include "preload/process.h"
#include "report/support/hash.h"

enum {
  PAGE = 4096,
  SHORTEST_PERIOD_MS = 2000,
  LONGEST_PERIOD_MS = 300000,
  EXIT_TIMEOUT_MS = 5000,
  SLOWEST_BYTES_PER_MS = 10 << 10,
  // The period grows until each of these holds.
  RANKS_PER_SECOND = 64,            // of one job, that write
  JOBS_BYTES_PER_SECOND = 16 << 20, // from all its ranks
  BYTES_PER_SECOND = 256 << 10,     // from one process
  PERIOD_PER_WORK = 200,            // times the processor time that a snapshot takes
  AGE_PER_PERIOD = 100,             // so a kill loses 1% of a long run, up to the next figure
  OLD_PROCESS_PERIOD_MS = 30000,
};

static PER_PROCESS struct {
  struct lock lock; // held while a snapshot is written
  struct profile_file *file;
  const atomic_size_t *used;
  void (*on_error)(int error);
  size_t used_in_file;
  uint64_t *page_hashes[SEGMENT_LIMIT]; // of what the file has
  uint64_t seed;                        // changed to make every page differ
  uint64_t started_ns;
  uint32_t period_ms;
  atomic_bool is_ending, has_lost_records;
  _Atomic uint32_t has_ended;
  int last_error;
} snapshots;

struct snapshot_pass {
  int descriptor;
  struct profile_header header;
  size_t bytes_written;
  uint64_t started_cpu_ns;
};

static struct profile_header *live_header(void) { return (void *)segments.each[0].base; }

static uint64_t most(uint64_t first, uint64_t second) { return first > second ? first : second; }
static uint64_t least(uint64_t first, uint64_t second) { return first < second ? first : second; }

static uint64_t thread_cpu_ns(void) {
  struct timespec now = {0};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

static uint32_t period_after(size_t bytes, uint64_t cpu_ns) {
  uint64_t ranks = live_header()->rank_count > 1 ? live_header()->rank_count : 1;
  uint64_t age_ms = (monotonic_ns() - snapshots.started_ns) / 1000000;
  uint64_t period = most(SHORTEST_PERIOD_MS, 1000 * ranks / RANKS_PER_SECOND);
  period = most(period, 1000 * bytes / BYTES_PER_SECOND);
  period = most(period, 1000 * bytes / JOBS_BYTES_PER_SECOND * ranks);
  period = most(period, cpu_ns * PERIOD_PER_WORK / 1000000);
  period = most(period, least(age_ms / AGE_PER_PERIOD, OLD_PROCESS_PERIOD_MS));
  return least(period, LONGEST_PERIOD_MS);
}

static bool is_in_use(const struct profile_header *header, size_t offset) {
  size_t into_timeline = offset - header->timeline_offset;
  return into_timeline < header->timeline_size
             ? into_timeline / sizeof(struct profile_block) < header->timeline_blocks_taken
             : offset < header->used;
}

// The header is left for last.
static size_t past_header(const struct snapshot_pass *pass, const struct segment *segment,
                          size_t at) {
  return segment->offset + at ? at : pass->header.header_size;
}

static bool has_changed(const struct snapshot_pass *pass, const struct segment *segment, size_t at,
                        uint64_t *hash) {
  if (!is_in_use(&pass->header, segment->offset + at)) return false;
  size_t from = past_header(pass, segment, at);
  uint64_t before = *hash;
  *hash = hash_bytes(segment->base + from, at + PAGE - from, snapshots.seed);
  return *hash != before;
}

static int write_changed_pages(struct snapshot_pass *pass, const struct segment *segment,
                               uint64_t *hashes) {
  for (size_t start = 0; start < segment->size; start += PAGE) {
    size_t end = start;
    while (end < segment->size && has_changed(pass, segment, end, &hashes[end / PAGE])) end += PAGE;
    if (end == start) continue;
    size_t from = past_header(pass, segment, start);
    int error =
        file_write(pass->descriptor, segment->base + from, end - from, segment->offset + from);
    if (error) return error;
    pass->bytes_written += end - from;
    start = end;
  }
  return 0;
}

static int write_segments(struct snapshot_pass *pass) {
  int error = file_extend(pass->descriptor, pass->header.file_size);
  for (size_t i = 0; i < segments.count && !error; i++) {
    const struct segment *segment = &segments.each[i];
    if (segment->is_file) continue;
    if (!snapshots.page_hashes[i]) {
      struct segment room = {.size = segment->size / PAGE * sizeof(uint64_t)};
      if (!segment_allocate(&room)) return ENOMEM;
      snapshots.page_hashes[i] = (uint64_t *)room.base;
    }
    error = write_changed_pages(pass, segment, snapshots.page_hashes[i]);
  }
  // A reader on another machine must find the records that the header promises.
  return error || pass->header.used == snapshots.used_in_file ? error
                                                              : file_flush(pass->descriptor);
}

static size_t size_of_file(const struct profile_header *header, size_t used) {
  return most(used, header->timeline_offset + header->timeline_size);
}

// A file that lacks records says so, until a later snapshot succeeds.
static void mark_whole(struct profile_header *header, bool is_whole) {
  if (is_whole && !snapshots.has_lost_records)
    __atomic_fetch_and(&header->flags, ~PROFILE_OUT_OF_SPACE, __ATOMIC_RELEASE);
  else
    __atomic_fetch_or(&header->flags, PROFILE_OUT_OF_SPACE, __ATOMIC_RELEASE);
}

static int publish(struct snapshot_pass *pass, bool is_whole) {
  bool is_mapped = segments.each[0].is_file;
  if (is_whole) snapshots.used_in_file = pass->header.used;
  struct profile_header *header = is_mapped ? live_header() : &pass->header;
  header->snapshot_period_ms = snapshots.period_ms =
      period_after(pass->bytes_written, thread_cpu_ns() - pass->started_cpu_ns);
  header->file_size = size_of_file(header, snapshots.used_in_file);
  __atomic_store_n(&header->used, snapshots.used_in_file, __ATOMIC_RELEASE);
  mark_whole(header, is_whole);
  return is_mapped ? 0 : file_write(pass->descriptor, header, sizeof *header, 0);
}

static int write_snapshot(void) {
  clock_stamp(live_header());
  struct snapshot_pass pass = {.header = *live_header(), .started_cpu_ns = thread_cpu_ns()};
  pass.header.used = *snapshots.used;
  pass.header.file_size = size_of_file(&pass.header, pass.header.used);
  int error = file_open(snapshots.file, &pass.descriptor);
  if (error) return error;
  error = write_segments(&pass);
  int header_error = publish(&pass, !error), close_error = file_close(pass.descriptor);
  return error ?: header_error ?: close_error;
}

static int write_in_turn(void) {
  if (!lock_take_until(&snapshots.lock, deadline_in_ms(EXIT_TIMEOUT_MS))) return ETIMEDOUT;
  int error = write_snapshot();
  if (error) {
    snapshots.seed++; // there is no telling which pages arrived
    mark_whole(live_header(), false);
  }
  lock_drop(&snapshots.lock);
  return error;
}

static void write_periodically(void) {
  if (snapshots.is_ending) return;
  int error = write_in_turn();
  if (error) snapshots.on_error(error);
  housekeeping_schedule_io(write_periodically, snapshots.period_ms);
}

void snapshots_start(struct profile_file *file, const atomic_size_t *used, size_t used_in_file,
                     void (*on_error)(int error)) {
  snapshots.file = file;
  snapshots.used = used;
  snapshots.used_in_file = used_in_file;
  snapshots.on_error = on_error;
  snapshots.started_ns = monotonic_ns();
  snapshots.period_ms = period_after(0, 0);
  // The ranks of a large job start together, and should not write together.
  uint64_t spread = hash_pair(live_header()->pid, live_header()->rank) % snapshots.period_ms;
  bool is_crowded = snapshots.period_ms > SHORTEST_PERIOD_MS;
  housekeeping_schedule_io(write_periodically, is_crowded ? spread : SHORTEST_PERIOD_MS / 2);
}

void snapshots_note_loss(void) { snapshots.has_lost_records = true; }

static void write_last(void) {
  snapshots.last_error = write_in_turn();
  snapshots.has_ended = true;
  futex_wake(&snapshots.has_ended, INT_MAX);
}

int snapshots_finish(void) {
  snapshots.is_ending = true;
  if (!housekeeping_schedule_io(write_last, 0)) write_last();
  // A large timeline takes long even where the filesystem answers.
  const struct profile_header *header = live_header();
  size_t size = size_of_file(header, *snapshots.used);
  uint64_t deadline = deadline_in_ms(EXIT_TIMEOUT_MS + size / SLOWEST_BYTES_PER_MS);
  while (!snapshots.has_ended && monotonic_ns() < deadline)
    futex_wait(&snapshots.has_ended, false, deadline);
  return snapshots.has_ended ? snapshots.last_error : ETIMEDOUT;
}
