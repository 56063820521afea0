// A ring is read three times: for the span of each device's clock, for its offset, and to print.
#include "report/writers/trace/trace.h"

#include <string.h>

#include "report/model/merge.h"
#include "report/support/hash.h"
#include "report/support/words.h"
#include "report/writers/trace/subjects.h"

enum {
  FIRST_SPARE_ID = 1 << 23, // above any pid of Linux's
  TICK_SET_MOST_WORDS = 1 << 20,
};

// A Bloom filter of the ticks at which calls started. An arrow is drawn where a tick is in both the
// calls' set and the commands'; a false match gives half an arrow, which viewers leave out.
struct tick_set {
  uint64_t *words;
  size_t count;
};

struct traced_thread {
  const char *name;
  // A command is held back until the next event, which may give its bytes from another block.
  struct profile_event command;
  const struct subject *subject; // NULL if none is held
};

struct ring {
  struct report *report;
  struct event_stream *stream;
  struct profile profile;
  struct arena arena;
  struct subjects subjects;
  struct backlog backlog;
  struct tick_set calls, commands;
  struct map threads_by_tid;
  LIST(struct traced_thread) threads;
  double start_ns;                     // of the process, on the trace's axis
  double window_from_ns, window_to_ns; // what lies wholly outside is left out
  uint64_t unreadable_events;
};

static uint64_t *word_for(const struct tick_set *set, uint64_t tick, uint64_t *bits) {
  uint64_t hash = hash_pair(tick, 0);
  *bits = 1ULL << (hash & 63) | 1ULL << (hash >> 6 & 63) | 1ULL << (hash >> 12 & 63) |
          1ULL << (hash >> 18 & 63);
  return &set->words[(hash >> 32) * set->count >> 32];
}

static void tick_set_add(struct tick_set *set, uint64_t tick) {
  uint64_t bits, *word = word_for(set, tick, &bits);
  *word |= bits;
}

static bool tick_set_has(const struct tick_set *set, uint64_t tick) {
  uint64_t bits, *word = word_for(set, tick, &bits);
  return (*word & bits) == bits;
}

static struct tick_set tick_set_for(struct ring *ring) {
  uint64_t blocks = ring->profile.header.timeline_blocks_taken;
  size_t count = blocks < TICK_SET_MOST_WORDS / 512 ? (blocks + 1) * 512 : TICK_SET_MOST_WORDS;
  return (struct tick_set){arena_alloc(&ring->arena, count * sizeof(uint64_t)), count};
}

static int64_t on_axis(double ns) { return !(ns > 0) ? 0 : ns < 0x1p62 ? (int64_t)ns : 1LL << 62; }

static double tick_ns(const struct ring *ring, uint64_t tick) {
  const struct profile_header *header = &ring->profile.header;
  return ring->start_ns + (double)(int64_t)(tick - header->start_tick) * header->ns_per_tick;
}

typedef void visitor(struct ring *ring, const struct profile_block *block,
                     const struct profile_event *event, const struct subject *subject);

// Oldest block first.
static void visit_events(struct ring *ring, visitor *visit) {
  const struct profile_header *header = &ring->profile.header;
  struct profile_block block;
  uint64_t size = header->timeline_size / sizeof block, taken = header->timeline_blocks_taken;
  ring->unreadable_events = 0;
  for (size_t i = 0, readable = ring->profile.timeline_blocks; i < readable; i++) {
    if (ferror(ring->stream->out)) return;
    size_t oldest = taken > size && taken % size < readable ? taken % size : 0;
    if (!profile_read_block(&ring->profile, (oldest + i) % readable, &block)) continue;
    for (const struct profile_event *event = block.events; event < block.events + block.count;
         event++) {
      const struct subject *subject = subject_of(&ring->subjects, event);
      if (subject && event->start + event->length >= event->start)
        visit(ring, &block, event, subject);
      else
        ring->unreadable_events++;
    }
  }
}

static void scan_event(struct ring *ring, const struct profile_block *block,
                       const struct profile_event *event, const struct subject *subject) {
  (void)block;
  if (event->kind == EVENT_CALL) tick_set_add(&ring->calls, event->start);
  if (event->kind != EVENT_COMMAND) return;
  trace_clock_cover(&subject->device->clock, event->start, event->start + event->length);
  if (event->value) tick_set_add(&ring->commands, event->value);
}

static void bound_clock(struct ring *ring, const struct profile_block *block,
                        const struct profile_event *event, const struct subject *subject) {
  (void)block;
  // A little later than the call, so that rounding never reverses an arrow.
  if (event->kind == EVENT_COMMAND && event->value)
    trace_clock_bound(&subject->device->clock, event->start, tick_ns(ring, event->value) + 2);
}

static void settle_clock(struct ring *ring, struct traced_device *device) {
  const struct profile_header *header = &ring->profile.header;
  struct trace_clock *clock = &device->clock;
  double wall_ns = profile_wall_ms(&ring->profile) * 1e6;
  double after_start_ns = (double)(int64_t)(clock->first_ns - header->start_unix_ns);
  // The date can be set while a program runs.
  if (device->has_unix_clock && after_start_ns >= 0 && after_start_ns <= wall_ns + 1e9) {
    trace_clock_pin(clock, ring->start_ns + after_start_ns);
  } else if (clock->is_bounded) {
    trace_clock_settle(clock);
  } else {
    trace_clock_pin(clock, ring->start_ns + wall_ns - (double)(clock->last_ns - clock->first_ns));
    report_add_gap(ring->report, "timeline_unaligned",
                   "nothing relates the clock of %s to the host's in pid %d, so its last command "
                   "is drawn at the process's end",
                   device->name, header->pid);
  }
}

static struct traced_thread *thread_of(struct ring *ring, const struct profile_block *block) {
  uint64_t key = 1ULL << 32 | (uint32_t)block->tid;
  struct traced_thread *thread = map_get(&ring->threads_by_tid, key);
  if (thread) return thread;
  thread = arena_alloc(&ring->arena, sizeof *thread);
  if (!map_put(&ring->threads_by_tid, key, thread)) out_of_memory();
  LIST_ADD(&ring->arena, ring->threads, thread);
  return thread;
}

static void name_thread(struct ring *ring, struct traced_thread *thread,
                        const struct profile_block *block) {
  if (thread->name && !strcmp(thread->name, block->thread_name)) return;
  thread->name = arena_printf(&ring->arena, "%s", block->thread_name);
  event_label(ring->stream, "thread", block->tid, event_quoted(&ring->arena, thread->name), 0);
}

static bool is_in_window(const struct ring *ring, const struct slice *slice) {
  return (double)slice->end_ns >= ring->window_from_ns &&
         (double)slice->start_ns <= ring->window_to_ns;
}

// Returns an arrow id that no other process of the trace uses, or 0 for no arrow.
static uint64_t arrow_from(const struct ring *ring, const struct tick_set *other_ends,
                           uint64_t tick) {
  if (!tick || !tick_set_has(other_ends, tick)) return 0;
  return tick - ring->profile.header.start_tick + hash_pair(ring->stream->pid, 0);
}

static void print_held_command(struct ring *ring, struct traced_thread *thread, uint64_t bytes) {
  const struct profile_event *event = &thread->command;
  const struct subject *subject = thread->subject;
  if (!subject) return;
  thread->subject = NULL;
  const struct trace_clock *clock = &subject->device->clock;
  struct slice slice = {.name = subject->name,
                        .category = subject->category,
                        .start_ns = on_axis(trace_clock_to_host(clock, event->start)),
                        .end_ns = on_axis(trace_clock_to_host(clock, event->start + event->length)),
                        .arrow = arrow_from(ring, &ring->calls, event->value),
                        .arrow_ends = true,
                        .bytes = bytes,
                        .shape = subject->shape};
  // The ring of a running program has moved on since the clock was settled.
  int64_t call_ns = event->value ? on_axis(tick_ns(ring, event->value)) : 0;
  if (slice.start_ns <= call_ns) slice.start_ns = call_ns + 1;
  if (slice.end_ns < slice.start_ns) slice.end_ns = slice.start_ns;
  if (is_in_window(ring, &slice))
    backlog_add(&ring->backlog, queue_of(&ring->subjects, subject->device, event->queue), &slice);
}

static void print_event(struct ring *ring, const struct profile_block *block,
                        const struct profile_event *event, const struct subject *subject) {
  struct traced_thread *thread = thread_of(ring, block);
  bool gives_bytes = event->kind == EVENT_BYTES && event->subject == thread->command.subject;
  print_held_command(ring, thread, gives_bytes ? event->value : 0);
  if (event->kind == EVENT_BYTES) return;
  if (event->kind == EVENT_COMMAND) {
    thread->command = *event;
    thread->subject = subject;
    return;
  }
  struct slice slice = {.name = subject->name,
                        .category = subject->category,
                        .tid = block->tid,
                        .start_ns = on_axis(tick_ns(ring, event->start)),
                        .end_ns = on_axis(tick_ns(ring, event->start + event->length))};
  if (slice.end_ns < slice.start_ns) slice.end_ns = slice.start_ns;
  if (!is_in_window(ring, &slice)) return;
  if (event->kind == EVENT_MEMORY) {
    event_bytes(ring->stream, subject->name, slice.start_ns, event->value);
    return;
  }
  name_thread(ring, thread, block);
  if (event->kind == EVENT_CALL) {
    slice.arrow = arrow_from(ring, &ring->commands, event->start);
    slice.status = (int64_t)event->value;
  }
  (event->kind == EVENT_RANGE && event->value ? event_free_slice : event_slice)(ring->stream,
                                                                                &slice);
}

static void print_ring(struct ring *ring) {
  ring->subjects = (struct subjects){.profile = &ring->profile, .arena = &ring->arena};
  ring->backlog = (struct backlog){.stream = ring->stream, .arena = &ring->arena};
  ring->calls = tick_set_for(ring);
  ring->commands = tick_set_for(ring);
  visit_events(ring, scan_event);
  visit_events(ring, bound_clock);
  LIST_EACH (device, ring->subjects.devices) settle_clock(ring, device);
  visit_events(ring, print_event);
  LIST_EACH (thread, ring->threads) print_held_command(ring, thread, 0);
  backlog_flush(&ring->backlog);
  if (ring->unreadable_events)
    report_add_gap(ring->report, "timeline_unreadable",
                   "%s events of pid %d name nothing in its profile, and are left out",
                   count_words((double)ring->unreadable_events).text, ring->profile.header.pid);
  map_clear(&ring->subjects.known);
  map_clear(&ring->threads_by_tid);
}

static const char *process_label(struct arena *arena, const struct process_row *process) {
  const char *rank = process->rank < 0 ? "" : arena_printf(arena, "rank %d: ", process->rank);
  const char *state = process->state == PROCESS_EXITED
                          ? ""
                          : arena_printf(arena, ", %s", process_state_name(process->state));
  return arena_printf(arena, "%s%s (pid %d on %s%s)", rank,
                      shortened(arena, printable(arena, process->command), 60), process->pid,
                      process->host, state);
}

// Hosts and containers each have pids of their own, and `exec` keeps one.
static int64_t unique_pid(struct event_stream *stream, struct map *taken, int pid) {
  if (pid <= 0 || pid >= FIRST_SPARE_ID || map_get(taken, pid)) return stream->next_id++;
  if (!map_put(taken, pid, stream)) out_of_memory();
  return pid;
}

static void print_process(struct report *report, struct event_stream *stream, size_t index,
                          uint64_t origin_unix_ns) {
  const struct process_row *process = report->processes.rows[index];
  struct ring ring = {.report = report,
                      .stream = stream,
                      .start_ns = (double)(process->start_unix_ns - origin_unix_ns),
                      .window_to_ns = INFINITY};
  if (process->window_start_ms > 0) {
    ring.window_from_ns = ring.start_ns + process->window_start_ms * 1e6;
    ring.window_to_ns = ring.window_from_ns + process->totals.wall_ms * 1e6;
  }
  if (!profile_open(&ring.profile, process->path)) {
    report_add_gap(report, "timeline_unreadable", "%s: %s", process->path, ring.profile.error);
    return;
  }
  event_label(stream, "process", stream->pid,
              event_quoted(&ring.arena, process_label(&ring.arena, process)), (int64_t)index);
  print_ring(&ring);
  profile_close(&ring.profile);
  arena_clear(&ring.arena);
}

static void print_gaps(struct report *report, struct event_stream *stream) {
  int64_t ns = stream->earliest_ns == INT64_MAX ? 0 : stream->earliest_ns;
  struct arena *arena = &report->arena;
  LIST_EACH (gap, report->gaps)
    event_remark(stream, event_quoted(arena, gap->code), ns, event_quoted(arena, gap->why));
}

void trace_write(FILE *out, struct report *report) {
  static char buffer[1 << 16]; // stdio's own would mean a system call for every 30 events
  setvbuf(out, buffer, _IOFBF, sizeof buffer);
  uint64_t origin_unix_ns = UINT64_MAX;
  LIST_EACH (process, report->processes)
    if (process->has_timeline && process->start_unix_ns < origin_unix_ns)
      origin_unix_ns = process->start_unix_ns;

  struct event_stream stream = {.out = out, .earliest_ns = INT64_MAX, .next_id = FIRST_SPARE_ID};
  struct map pids = {0};
  fprintf(out,
          "{\"displayTimeUnit\":\"ns\",\"otherData\":{\"start_unix_ns\":\"%ju\"},\"traceEvents\":[",
          (uintmax_t)origin_unix_ns);
  for (size_t i = 0; i < report->processes.count; i++) {
    const struct process_row *process = report->processes.rows[i];
    if (!process->has_timeline) {
      report_add_gap(report, "no_timeline", "pid %d on %s kept no timeline", process->pid,
                     process->host);
      continue;
    }
    stream.pid = unique_pid(&stream, &pids, process->pid);
    print_process(report, &stream, i, origin_unix_ns);
  }
  print_gaps(report, &stream);
  fputs("\n]}\n", out);
  map_clear(&pids);
}

const char *trace_why_unavailable(const struct report *report) {
  LIST_EACH (process, report->processes)
    if (process->has_timeline) return NULL;
  return "no timeline was recorded; use GPUTRACE_TIMELINE=on, or gputrace run --timeline";
}
