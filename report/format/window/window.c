#include "report/format/window/window.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "report/format/collectives.h"
#include "report/format/durations.h"
#include "report/format/evidence.h"
#include "report/format/host_samples.h"
#include "report/format/pools.h"
#include "report/format/window/parts.h"

enum { RECORD_ROOM = 32 << 10, GAPS_ROOM = 2048 };

bool profile_open_stopped(struct profile *profile, const char *path) {
  if (!profile_open(profile, path)) return false;
  struct profile_header *header = &profile->header;
  bool is_running = (profile->writer_alive || header->flags & PROFILE_SNAPSHOT) &&
                    !(header->flags & PROFILE_EXITED);
  // A periodic copy has the counters of its own last_tick.
  if (is_running && !(header->flags & PROFILE_SNAPSHOT) && header->ns_per_tick > 0) {
    double ticks = profile_wall_ms(profile) * 1e6 / header->ns_per_tick;
    if (ticks < 0x1p63) header->last_tick = header->start_tick + (uint64_t)ticks;
  }
  if (is_running) header->flags |= PROFILE_RUNNING_AT_END;
  profile->writer_alive = false;
  return true;
}

static bool keep(struct window *window, void *later, const void *earlier) {
  (void)window, (void)later, (void)earlier;
  return true;
}

static bool leave_out(struct window *window, void *later, const void *earlier) {
  return !keep(window, later, earlier);
}

#define ROW(type, function)                                                                        \
  { sizeof(struct type), function }

// A type without a row is left out, with a gap.
static const struct row {
  size_t size;
  subtraction *subtract;
} rows[RECORD_TYPE_COUNT] = {
    [RECORD_TEXT] = {0, keep},
    [RECORD_MODULE] = {0, keep},
    [RECORD_SCRIPT] = {0, keep},
    [RECORD_STACK] = {0, keep},
    [RECORD_GAP] = {0, keep}, // most are recorded once, and hold from then on
    [RECORD_API] = ROW(profile_api, subtract_api),
    [RECORD_DEVICE] = ROW(profile_device, subtract_device),
    [RECORD_CALLS] = ROW(profile_calls, subtract_calls),
    [RECORD_COUNTERS] = ROW(profile_counters, subtract_counters),
    [RECORD_WORK] = ROW(profile_work, subtract_work),
    [RECORD_ALLOCATIONS] = ROW(profile_allocations, subtract_allocations),
    [RECORD_SITE] = ROW(profile_site, subtract_site),
    [RECORD_FAILURE] = ROW(profile_failure, subtract_failure),
    [RECORD_RANGE] = ROW(profile_range, subtract_range),
    [RECORD_SERIES] = ROW(profile_series, subtract_series),
    [RECORD_THREAD] = ROW(profile_thread, subtract_thread),
    [RECORD_SUBMISSIONS] = ROW(profile_submissions, subtract_submissions),
    [RECORD_DURATIONS] = ROW(profile_durations, subtract_durations),
    [RECORD_HISTORY] = ROW(profile_history, subtract_history),
    [RECORD_OBJECTS] = ROW(profile_objects, subtract_objects),
    [RECORD_GROWTH] = ROW(profile_growth, subtract_growth),
    [RECORD_CLUE] = ROW(profile_clue, subtract_clue),
    [RECORD_TREND] = {0, leave_out}, // it compares stretches of the whole run
    [RECORD_POOL] = ROW(profile_pool, subtract_pool),
    [RECORD_POOLED] = ROW(profile_pooled, subtract_pooled),
    [RECORD_POOL_FAILURE] = ROW(profile_pool_failure, subtract_pool_failure),
    [RECORD_STEPS] = ROW(profile_steps, subtract_steps),
    [RECORD_HOST_SAMPLES] = ROW(profile_host_samples, subtract_host_samples),
    [RECORD_LATEST_SAMPLE] = ROW(profile_latest_sample, subtract_latest_sample),
    [RECORD_COLLECTIVE_CALLS] = ROW(profile_collective_calls, subtract_collective_calls),
    [RECORD_COMMUNICATOR] = {0, keep}, // where each member stands, which is no sum
};

void window_put(struct window *window, profile_ref ref, const void *record, size_t size) {
  char *at = (char *)profile_bytes_at(window->later, (uint64_t)ref * PROFILE_GRANULE);
  struct profile_record head;
  memcpy(&head, at, sizeof head);
  memcpy(at, record, least(size, (uint64_t)head.granules * PROFILE_GRANULE));
}

static void subtract_record(struct window *window, size_t index) {
  static const struct row unknown = {0, leave_out};
  union {
    struct profile_record head;
    uint64_t words[RECORD_ROOM / sizeof(uint64_t)];
  } later, earlier;
  profile_ref ref = window->later->records[index];
  enum profile_record_type type = profile_type(window->later, index);
  const struct row *row = type < RECORD_TYPE_COUNT && rows[type].subtract ? &rows[type] : &unknown;
  window->lacks_records |= row == &unknown;
  size_t size = most(row->size, sizeof later.head);
  profile_read(window->later, ref, type, &later, size);
  profile_read(window->earlier, ref, type, &earlier, size);
  if (!row->subtract(window, &later, &earlier)) later.head.type = RECORD_SKIP;
  window_put(window, ref, &later, size);
}

// Records that follow the copy's own.
struct appendix {
  uint64_t offset;
  size_t size;
  char bytes[GAPS_ROOM];
};

static profile_ref append(struct appendix *appendix, enum profile_record_type type,
                          const void *record, size_t size, const char *text) {
  char *at = appendix->bytes + appendix->size;
  size_t length = strlen(text);
  struct profile_record head = {type, (size + length + PROFILE_GRANULE - 1) / PROFILE_GRANULE};
  mempcpy(mempcpy(at, record, size), text, length);
  memcpy(at, &head, sizeof head);
  profile_ref ref = (appendix->offset + appendix->size) / PROFILE_GRANULE;
  appendix->size += (size_t)head.granules * PROFILE_GRANULE;
  return ref;
}

static profile_ref append_text(struct appendix *appendix, const char *text) {
  struct profile_text record = {.length = strlen(text)};
  return append(appendix, RECORD_TEXT, &record, offsetof(struct profile_text, bytes), text);
}

static void gap_add(struct appendix *appendix, const char *code, const char *why) {
  struct profile_gap record = {.count = 1};
  record.code = append_text(appendix, code);
  record.why = append_text(appendix, why);
  append(appendix, RECORD_GAP, &record, sizeof record, "");
}

static uint64_t launches_of(const struct profile *profile) {
  uint64_t launches = 0;
  for (size_t i = 0; i < profile->record_count; i++) {
    struct profile_submissions row;
    struct profile_work work;
    enum profile_record_type type = profile_type(profile, i);
    if (type != RECORD_WORK && type != RECORD_SUBMISSIONS) continue;
    bool is_threads = PROFILE_READ(profile, profile->records[i], RECORD_SUBMISSIONS, &row);
    PROFILE_READ(profile, is_threads ? row.work : profile->records[i], RECORD_WORK, &work);
    if (work.kind == WORK_KERNEL) launches += is_threads ? row.submitted : work.submitted;
  }
  return launches;
}

static struct window subtract(struct profile *later, const struct profile *earlier) {
  struct window window = {later, earlier, earlier->header.last_tick,
                          .launches_before = launches_of(earlier)};
  later->header.window_start_tick = window.start_tick;
  later->header.timeline_dropped_events =
      less(later->header.timeline_dropped_events, earlier->header.timeline_dropped_events);
  subtract_header_memory(&window);
  for (size_t i = 0; i < later->record_count; i++) subtract_record(&window, i);
  trim_edges(&window);
  return window;
}

void window_subtract(struct profile *later, const struct profile *earlier) {
  subtract(later, earlier);
}

static void add_gaps(struct appendix *gaps, struct window window) {
  if (window.peaks_are_bounds && window.has_allocations)
    gap_add(gaps, "window_peak",
            "memory did not pass its earlier peak in this window, so a peak is the most that was "
            "seen and may be low, and who held it is told as of the window's fuller end");
  if (window.lacks_records)
    gap_add(gaps, "window_incomplete",
            "some records cannot be limited to a window; what they count is left out");
}

static bool write_at(int file, const void *bytes, uint64_t size, uint64_t offset) {
  for (uint64_t done = 0; done < size;) {
    ssize_t written = pwrite(file, (const char *)bytes + done, size - done, (off_t)(offset + done));
    if (written < 0) return false;
    done += written;
  }
  return true;
}

// The timeline stays among the records if it was there, and otherwise follows them.
static bool write_profile(int file, const struct profile *profile, const struct appendix *gaps,
                          bool with_timeline) {
  struct profile_header header = profile->header;
  uint64_t hole_end = profile->hole_offset + profile->hole_size;
  header.used = gaps->offset + gaps->size;
  if (!profile->hole_size) header.timeline_offset = header.timeline_size ? header.used : 0;
  header.file_size = most(header.used, header.timeline_offset + header.timeline_size);
  if (ftruncate(file, (off_t)header.file_size) ||
      !write_at(file, profile_bytes_at(profile, 0), profile->hole_offset, 0) ||
      !write_at(file, profile_bytes_at(profile, hole_end), profile->header.used - hole_end,
                hole_end) ||
      !write_at(file, gaps->bytes, gaps->size, gaps->offset) ||
      !write_at(file, &header, least(sizeof header, header.header_size), 0))
    return false;
  struct profile_block block;
  for (size_t i = 0; with_timeline && i < profile->timeline_blocks; i++)
    if (profile_read_block(profile, i, &block) &&
        !write_at(file, &block, sizeof block, header.timeline_offset + i * sizeof block))
      return false;
  return true;
}

int window_write(const char *path, struct profile *later, const struct profile *earlier,
                 bool with_timeline) {
  struct appendix gaps = {.offset = later->header.used};
  later->header.window_start_tick = later->header.start_tick;
  if (earlier) add_gaps(&gaps, subtract(later, earlier));
  struct stat original;
  if (fstat(later->fd, &original)) return errno;
  int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, original.st_mode & 0666);
  if (file < 0) return errno;
  int error = write_profile(file, later, &gaps, with_timeline) ? 0 : errno;
  if (close(file) && !error) error = errno;
  if (error) unlink(path);
  return error;
}
