// The layout of a profile, shared by its writer and its reader. docs/profile-format.md explains it.
//
// A profile is a header and then a list of records that only ever grows. Counters change in place.
// To stay compatible, add fields at a record's end and types at the list's end; never move one.
#pragma once

#include <stdint.h>

#include "report/format/device.h"

#define PROFILE_MAGIC "GPUTRACE"
#define PROFILE_SUFFIX ".gputrace"

enum {
  PROFILE_VERSION = 2,
  // Records are whole granules, so rows of different threads never share a cache line.
  PROFILE_GRANULE = 64,
};

// The offset of an earlier record in granules, or 0 for none.
typedef uint32_t profile_ref;

enum profile_flags {
  PROFILE_EXITED = 1 << 0,       // the process ran its exit handlers
  PROFILE_OUT_OF_SPACE = 1 << 1, // the file could not grow, so later records are missing from it
  PROFILE_SNAPSHOT = 1 << 2,     // a periodic copy rather than the live counters
  PROFILE_LISTED_GPU = 1 << 3,   // a device listing showed the program a GPU
  PROFILE_HASHED_COPIES = 1 << 4,
  PROFILE_RUNNING_AT_END = 1 << 5, // a window, at whose end the process was running
};

// What the profile's writer measured. Without the bit, those fields are unknown rather than 0.
enum profile_features {
  FEATURE_THREADS = 1 << 0, // thread records, and a heartbeat
  FEATURE_CAUSES = 1 << 1,  // waiting, device time and idle time by site
  FEATURE_HISTORY = 1 << 2,
  FEATURE_KERNEL_DETAIL = 1 << 3, // shapes, programs, first launches and durations
  FEATURE_MAP_DIRECTIONS = 1 << 4,
  FEATURE_EXIT_STATUS = 1 << 5,
  FEATURES_KNOWN = (1 << 6) - 1,
};

struct profile_usage {
  uint64_t live_bytes, peak_bytes;               // all kinds together
  uint64_t device_live_bytes, device_peak_bytes; // MEMORY_DEVICE alone
};

struct profile_header {
  char magic[8];
  uint32_t version;
  uint32_t header_size; // the first record starts here
  uint64_t used;        // the records end here; stored with release order
  uint64_t file_size;   // a shorter file has been cut
  uint32_t flags;       // enum profile_flags
  int32_t pid;
  int32_t rank, rank_count; // from the launcher, or -1
  uint64_t run;             // shared by a traced process and its descendants
  uint64_t job;             // hash of the launcher's job id, or 0
  // Host time is kept in ticks. A tick's date is start_unix_ns + (tick - start_tick) * ns_per_tick.
  uint64_t start_unix_ns, start_tick;
  uint64_t last_tick; // at exit, or at the latest heartbeat
  double ns_per_tick;
  profile_ref host, command;               // texts; the command's arguments are separated by spaces
  uint64_t timeline_offset, timeline_size; // of struct profile_block[], or 0
  uint64_t timeline_blocks_taken, timeline_dropped_events;
  uint64_t peak_epoch; // see struct profile_allocations
  struct profile_usage usage;
  uint32_t features;           // enum profile_features; a reader reports a gap for unknown bits
  uint32_t required_features;  // a reader refuses the profile if it does not know one of these
  uint64_t window_start_tick;  // 0, or the figures cover only the time from here to last_tick
  uint32_t snapshot_period_ms; // of a periodic copy; 0 stands for 2,000
  int32_t exit_status;         // with PROFILE_EXITED and FEATURE_EXIT_STATUS
  uint64_t batch; // hash of the batch system's job id, or 0; different batch jobs are never one run
};

enum profile_record_type {
  RECORD_SKIP, // padding, or the place of the timeline
  RECORD_TEXT,
  RECORD_API,
  RECORD_DEVICE,
  RECORD_CALLS,
  RECORD_COUNTERS,
  RECORD_WORK,
  RECORD_MODULE,
  RECORD_SCRIPT,
  RECORD_STACK,
  RECORD_ALLOCATIONS,
  RECORD_SITE,
  RECORD_FAILURE,
  RECORD_RANGE,
  RECORD_GAP,
  RECORD_SERIES,
  RECORD_THREAD,
  RECORD_SUBMISSIONS,
  RECORD_DURATIONS, // see durations.h
  RECORD_HISTORY,
  RECORD_OBJECTS, // these are in evidence.h
  RECORD_GROWTH,
  RECORD_CLUE,
  RECORD_TREND,
  RECORD_POOL, // these are in pools.h
  RECORD_POOLED,
  RECORD_POOL_FAILURE,
  RECORD_STEPS,
  RECORD_HOST_SAMPLES, // these are in host_samples.h
  RECORD_LATEST_SAMPLE,
  RECORD_COLLECTIVE_CALLS, // these are in collectives.h
  RECORD_COMMUNICATOR,
  RECORD_TYPE_COUNT,
};

struct profile_record {
  uint32_t type;     // a reader reports a gap for a type that it does not know
  uint32_t granules; // of the whole record
};

// Any bytes at all; names come from the traced program.
struct profile_text {
  struct profile_record record;
  uint32_t length;
  char bytes[];
};

struct profile_api {
  struct profile_record record;
  profile_ref name;
  // Space-separated glob patterns, so that readers need know nothing of any one API.
  profile_ref runtime_modules;   // base names of modules whose leading frames are folded away
  profile_ref runtime_functions; // the same for demangled functions, or FUNCTION@FILE (base name)
  profile_ref pool_keepers;      // modules or functions that keep memory on purpose until exit
  struct profile_usage usage;
  uint64_t carried_count, carried_bytes; // of a window: what was live at its start
};

// A stretch in which a device ran no command of this process, between two that it did run.
struct profile_idle {
  uint64_t start_ns, end_ns; // on the device's clock; equal in an unused entry
  profile_ref work_before, work_after, site_before, site_after; // may be later records
  // The part of the stretch in which the next command was already submitted; an upper bound, or 0.
  uint64_t queued_ns;
  uint64_t build_ns; // the part of the rest that the host spent in builds, summed over threads
  // 1 if the commands' own sites are unknown, so the two sites above are their works' first_site.
  uint32_t first_sites;
  uint32_t unused;
};

enum { PROFILE_IDLE_STRETCHES = 8 };

struct profile_device {
  struct profile_record record;
  profile_ref api;
  uint32_t unix_clock; // 1 if its timestamps are nanoseconds since 1970 on the host's clock
  struct profile_usage usage;
  uint64_t busy_ns;                      // a kernel ran; overlaps count once
  uint64_t first_start_ns, last_end_ns;  // over all timed commands; both 0 if there was none
  uint32_t clock_min_mhz, clock_max_mhz; // seen during the run; 0 if never read
  uint64_t throttle_reasons;             // enum throttle_reason, all that were seen
  struct profile_idle longest_idle[PROFILE_IDLE_STRETCHES];
  struct device_description description;
  // Between first_start_ns and last_end_ns: when a timed command ran, and when none can have run.
  uint64_t active_ns, idle_ns;
  // Where only a sample is timed, sums weighted by the commands that it stands for: the kernels'
  // total time and how long they kept the device busy, then the same for commands of all kinds.
  uint64_t sampled_kernel_ns, sampled_busy_ns, sampled_command_ns, sampled_active_ns;
  // Commands that were timed without their neighbours, and so are not in busy_ns or active_ns.
  uint64_t lone_kernel_ns, lone_command_ns;
};

// Rows with a `thread` are written by one thread at a time; readers add them up. The number is a
// slot, which a later thread takes over when its owner ends.

// Outermost calls of one function.
struct profile_calls {
  struct profile_record record;
  profile_ref api, name;
  uint32_t thread;
  profile_ref self; // this record's own ref, so that no call has to compute it
  uint64_t count, errors, ticks;
};

// Why a thread was in a call. The rest of its calls' time is other API time.
enum time_cause {
  CAUSE_COMPILING,
  CAUSE_ALLOCATING, // and freeing
  CAUSE_COPYING,
  CAUSE_WAITING, // also in a blocking copy or free, behind earlier commands
  CAUSE_COMMUNICATING,
  CAUSE_COUNT,
};

// One thread, from its first call on. Past a limit, a new thread continues its slot's record.
struct profile_thread {
  struct profile_record record;
  profile_ref call, call_stack; // the calls row of the call in progress, or 0; its stack, or 0
  uint64_t call_start_tick;
  uint64_t call_ticks; // in all calls that have returned
  uint64_t submissions;
  uint32_t call_cause; // what the call's time is for, if it has a stack; CAUSE_COUNT if unknown
  int32_t tid;
  char name[16];
  uint64_t start_tick, end_tick;           // end_tick is 0 until the thread ends
  uint64_t earlier_threads, earlier_ticks; // threads that used this record before; their wall time
  uint64_t longest_call_ticks;             // of the calls that waited
  int64_t waiting_correction;              // see struct profile_site
  profile_ref freeing, unused; // the allocations row that its call is freeing from, or 0
  uint64_t freeing_bytes;
  uint64_t ticks[CAUSE_COUNT];
};

enum profile_counter {
  COUNTER_QUEUE_OPERATIONS,
  COUNTER_GRAPH_LAUNCHES,
  COUNTER_HOST_WAITS,
  COUNTER_QUEUED_BARRIERS, // barriers and event waits that are commands of their own
  COUNTER_EVENT_SIGNALS,
  COUNTER_CROSS_GPU_TRANSFERS,
  COUNTER_UNIFIED_ALLOCATIONS,
  COUNTER_BLOCKING_COPY_TICKS, // part of COUNTER_TRANSFER_TICKS
  // Host time by purpose. These do not overlap; the rest of the calls' time is other API time.
  COUNTER_COMPILE_TICKS,
  COUNTER_ALLOCATE_TICKS,
  COUNTER_FREE_TICKS,
  COUNTER_TRANSFER_TICKS,
  COUNTER_WAIT_TICKS,
  COUNTER_TIMING_NS, // an estimate of what a vendor's profiler, started by us, added to the calls
  COUNTER_COUNT,
};

struct profile_counters {
  struct profile_record record;
  profile_ref api;
  uint32_t thread;
  uint64_t value[COUNTER_COUNT];
};

enum work_kind {
  WORK_HOST_TO_DEVICE,
  WORK_DEVICE_TO_HOST,
  WORK_DEVICE_TO_DEVICE,
  WORK_PEER,
  WORK_HOST_TO_HOST, // the last of the copies
  WORK_FILL,
  WORK_MAP,
  WORK_MIGRATE,
  WORK_INITIAL_COPY,
  WORK_KERNEL,
  WORK_UNMAP,
  WORK_GRAPH, // the run of a whole graph, where its commands cannot be timed one by one
  WORK_KIND_COUNT,
};

// Where the driver chooses the block, that is all 0 and the grid counts items, not blocks.
struct launch_shape {
  uint32_t grid[3], block[3];
};

// Where only a sample of commands is timed, each stands for some of those that were skipped.
struct profile_sample {
  double stands_for, ns; // sums over timed commands: of stands_for, and of stands_for * duration
};

// One kernel in one shape, or one direction of transfer, on one device. Submissions records add to
// it. Version 1 has one of these for each thread instead.
struct profile_work {
  struct profile_record record;
  profile_ref api, device; // device may be 0
  profile_ref name;        // a kernel's, mangled; 0 for a transfer
  uint32_t kind;           // enum work_kind
  uint32_t thread;         // used only in version 1
  profile_ref first_site;  // a later record
  uint64_t submitted, bytes;
  uint64_t completed; // seen to finish, timed or not
  uint64_t timed, timed_bytes, ns, min_ns, max_ns;
  uint64_t skipped;     // left untimed to keep within the budget
  uint64_t moved_bytes; // of maps for reading, and of unmaps after writing
  struct profile_sample sample;
  uint64_t program;          // a hash of the code that the kernel is from; 0 if unknown
  struct launch_shape shape; // all 0 if unknown, or if the kernel has too many
  // In a kernel's row without a shape, over all its shapes:
  uint64_t first_ns;
  profile_ref durations; // of the launches after the first; a later record
  uint32_t has_first;
};

// What one thread has submitted of one work.
struct profile_submissions {
  struct profile_record record;
  profile_ref work;
  uint32_t thread;
  uint64_t submitted, bytes, skipped;
};

enum { PROFILE_BUILD_ID_MAX = 32 };

struct profile_module {
  struct profile_record record;
  profile_ref path;
  uint32_t build_id_size;
  uint8_t build_id[PROFILE_BUILD_ID_MAX];
  uint64_t file_size, modified_unix_ns; // tell a changed file where there is no build id
};

// A function of an interpreted language.
struct profile_script {
  struct profile_record record;
  profile_ref function, file;
};

struct profile_frame {
  profile_ref source; // a module, a script, or 0 for code in no module
  uint32_t line;      // in a script
  uint64_t address;   // a return address, less the module's load bias
};

// Innermost first, without gputrace's own frames.
struct profile_stack {
  struct profile_record record;
  uint32_t depth;
  profile_ref operator_name; // text: the framework's operator that it is inside; or 0
  struct profile_frame frames[];
};

enum memory_kind { MEMORY_DEVICE, MEMORY_HOST, MEMORY_SHARED, MEMORY_KIND_COUNT };

// The allocations of one kind made on one device from one stack.
struct profile_allocations {
  struct profile_record record;
  profile_ref api, device, stack; // stack is 0 in the "other" row
  profile_ref function;           // text: the outermost allocating call
  uint32_t kind;                  // enum memory_kind
  uint32_t pooled;                // 1 if the driver serves them from a pool
  // What is live is the difference. Were it stored, a kill between two stores would invent a free.
  // In a window, what was live at its start is subtracted from what was freed, which can wrap
  // around.
  uint64_t count, bytes, freed_count, freed_bytes;
  // What the row held at the process's peak is bytes_at_peak if peak_epoch equals the header's.
  // Otherwise the row has not changed since that peak, and it held what is live now.
  uint64_t peak_epoch, bytes_at_peak;
  uint64_t most_live_count, most_live_bytes;
  uint64_t first_tick, last_tick; // of its first and latest allocation
  uint64_t allocate_ticks, free_ticks;
};

enum site_kind {
  SITE_LAUNCH,
  SITE_TRANSFER,
  SITE_WAIT,
  SITE_COMPILE,
  SITE_FREE,  // a free that can block
  SITE_OTHER, // a slow call with no meaning of its own
  SITE_COMMUNICATION,
  SITE_KIND_COUNT,
};

enum site_traits {
  SITE_SMALL = 1 << 0,       // a transfer of at most PROFILE_SMALL_TRANSFER bytes
  SITE_BLOCKING = 1 << 1,    // a transfer whose call returns when it is done
  SITE_PAGEABLE = 1 << 2,    // a copy that the driver must stage, since the host side is not pinned
  SITE_REPEATED = 1 << 3,    // the same upload, or the same build, as an earlier one
  SITE_LONE_LAUNCH = 1 << 4, // a wait that follows exactly one launch since the thread last waited
};

enum { PROFILE_SMALL_TRANSFER = 4096 };

// Calls with the same traits from one stack. Every call is counted in some site. Where `samples` is
// below `count`, the other calls' stacks were guessed from their return address and stack depth.
struct profile_site {
  struct profile_record record;
  profile_ref api, function, stack; // stack is 0 in an "other" row
  uint8_t kind;                     // enum site_kind
  uint8_t work_kind;                // of a transfer
  uint16_t traits;                  // enum site_traits
  uint64_t count, samples, bytes, ticks;
  uint64_t waiting_ticks; // the part of `ticks` spent waiting, as judged when each call returned
  // From here on another thread may write, as commands complete.
  int64_t waiting_correction; // to add to waiting_ticks, now that the device's times are known
  uint64_t timed, device_ns;
  // idle_ns: time in which the device had nothing to run before one of this site's commands.
  // late_ns: the part of that time in which the command had not been submitted yet.
  uint64_t idle_ns, late_ns;
  profile_ref before; // the site of the command before the longest such stretch
  uint32_t thread;
  uint64_t longest_idle_ns;
  uint64_t skipped; // commands; see struct profile_work
  struct profile_sample sample;
  double sampled_idle_ns, sampled_late_ns; // scaled like sample.ns
  uint64_t last_tick; // when the latest call of a SITE_OTHER began; its own thread writes this
};

enum { PROFILE_HOLDERS = 5 };

// Calls of one function that failed in one way from one stack. Probes have no such row.
struct profile_failure {
  struct profile_record record;
  profile_ref api, function, stack, error_name;
  int32_t status;
  uint32_t out_of_memory;
  uint64_t count, ticks;
  // Of the first such failure, if it was for want of memory:
  uint64_t requested_bytes; // 0 if the call names no size
  uint64_t live_bytes;
  struct {
    profile_ref allocations, unused;
    uint64_t bytes;
  } holders[PROFILE_HOLDERS];
};

// Ranges of one name that have ended. Nested ranges each include what happened inside them.
struct profile_range {
  struct profile_record record;
  profile_ref name;
  uint32_t thread;
  uint64_t count, ticks, kernel_submissions, bytes_transferred, bytes_allocated;
  profile_ref durations; // in ticks >> duration_shift; a later record, or 0
  uint32_t duration_shift;
  uint64_t device_ns;
};

struct profile_gap {
  struct profile_record record;
  profile_ref code, why;
  uint64_t count;
};

enum { PROFILE_SERIES_BUCKETS = 256 };

// Live bytes over time. Bucket i starts at start_tick + (i << tick_shift). When the run outgrows
// the buckets, neighbours merge and tick_shift goes up by one.
struct profile_series {
  struct profile_record record;
  uint32_t tick_shift, buckets_used;
  struct {
    uint64_t most_bytes, last_bytes;
  } buckets[PROFILE_SERIES_BUCKETS];
};

enum history_column {
  HISTORY_LAUNCHES,
  HISTORY_BYTES,
  HISTORY_SKIPPED,      // commands left untimed
  HISTORY_BUSY_NS,      // a timed kernel ran, summed over devices
  HISTORY_ACTIVE_NS,    // any timed command ran
  HISTORY_PREPARING_NS, // a device was idle while the driver prepared a kernel's first launch
  HISTORY_CAUSES,       // host ticks, one column for each enum time_cause
  HISTORY_COLUMNS = HISTORY_CAUSES + CAUSE_COUNT,
};

enum { PROFILE_HISTORY_BUCKETS = 128 };

// How the counters moved. Bucket i starts at start_tick + i * step_ticks. When the run outgrows the
// buckets, neighbours merge and the step doubles. What a thread did in its last few milliseconds is
// missing, and belongs at latest_tick.
struct profile_history {
  struct profile_record record;
  uint64_t step_ticks, latest_tick;
  struct profile_bucket {
    uint64_t first_tick, last_tick; // between which work was submitted or ran; 0 if none was
    uint64_t value[HISTORY_COLUMNS];
  } buckets[PROFILE_HISTORY_BUCKETS];
};

enum timeline_event_kind {
  EVENT_CALL = 1, // subject: calls row. start and length in ticks. value: the status
  EVENT_COMMAND,  // subject: work row. start and length in device ns. value: its call's start, or 0
  EVENT_RANGE,    // subject: range row. start and length in ticks. value: 1 if it need not nest
  EVENT_MEMORY,   // subject: API. start in ticks. value: that API's live bytes
  EVENT_BYTES,    // value: the bytes of the command in the event just before it
};

struct profile_event {
  uint64_t start, length, value;
  profile_ref subject;
  uint16_t kind;
  uint16_t queue; // of a command: a number for its queue, stream or list within its API
};

enum { PROFILE_BLOCK_EVENTS = 127 };

// The timeline is a ring of blocks, each filled by one thread and then reused oldest first.
struct profile_block {
  uint32_t sequence; // counts up from 1 as blocks are taken; 0 in an unused block
  uint16_t count;    // stored with release order, so a kill never leaves half an event
  uint16_t held;     // a thread is still filling it
  int32_t tid;
  uint32_t unused;
  char thread_name[16];
  struct profile_event events[PROFILE_BLOCK_EVENTS];
};
