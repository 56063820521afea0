// A Level Zero driver for tests: ZE_ENABLE_ALT_DRIVERS=/absolute/libze_test_driver.so.
//
// Copies move real bytes and kernels do nothing. A device's clock advances only by its commands: a
// kernel takes 100 ticks and one more for each group in X; a copy or fill 10, and one for each KiB.
// What the specification forbids is refused, with a line on standard error.
//
//   ZE_TEST_DEVICES=2          root devices; the first has two sub-devices
//   ZE_TEST_MEMORY=8589934592  bytes that can be live at once
//   ZE_TEST_LAG=0              commands that each list or queue leaves unfinished until a wait
//   ZE_TEST_HERTZ=12500000     of the clock
//   ZE_TEST_OLD_TIMER=0        1 gives timerResolution in ns a tick, whatever the stype
//   ZE_TEST_CLOCK=1000         its first value
//   ZE_TEST_CLOCK_BITS=32
//   ZE_TEST_REAL_TIME=0        1 lets the clock run while the device is idle
//   ZE_TEST_PACED=0            1: commands take real time, and lists overlap. See paced/log.h
//   ZE_TEST_INSTANT=0          1 for benchmarks: immediate lists only signal, and take no lock
//   ZE_TEST_FAULT=             init, no_pools, no_timestamps, never_ready, zero, no_start,
//                              reversed, no_reset; intel refuses what would make Intel's driver
//                              spin, block or hang
//   ZE_TEST_TALLY=             a file that gets, as JSON, what the driver did
#pragma once

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include <level_zero/ze_ddi.h>

#include "tests/apis/level_zero/newer.h"

// Entry points have the specification's parameters, needed here or not.
#pragma GCC diagnostic ignored "-Wunused-parameter"

enum fault {
  NO_FAULT,
  INIT_FAILS,
  NO_POOLS,
  NO_TIMESTAMPS,
  NEVER_READY,
  ZERO,
  NO_START,
  REVERSED,
  NO_RESET,
  INTEL
};

extern struct settings {
  uint64_t devices, memory, lag, hertz, old_timer, clock, clock_bits, real_time, paced, instant;
  enum fault fault;
} settings;

// One lock guards everything. LOCKED holds it to the end of the block.
void driver_lock(void);
void driver_unlock(const int *unused);
#define LOCKED const int held __attribute__((cleanup(driver_unlock), unused)) = (driver_lock(), 0)

ze_result_t refuse(const char *why);
#define REQUIRE(condition, why)                                                                    \
  if (!(condition)) return refuse(why)

// Adds to the tally's row of this name.
struct tally {
  char *name;
  uint64_t count, bytes, ticks;
  struct tally *next;
};
struct tally *tally_of(const char *prefix, const char *name);
void tally_add(struct tally *row, uint64_t bytes, uint64_t ticks);

// Like calloc, but ends the process rather than fail.
void *zeroed(size_t size);
#define NEW(pointer) ((pointer) = zeroed(sizeof *(pointer)))

struct _ze_device_handle_t {
  unsigned number;
  ze_device_handle_t parent;
  uint64_t clock;
};

struct _ze_context_handle_t {
  unsigned pools;
};

struct _ze_kernel_handle_t {
  char *name;
  struct tally *tally;
};

struct _ze_image_handle_t {
  ze_device_handle_t device;
  uint64_t pixel_bytes, bytes;
  bool is_view;
};

struct _ze_event_handle_t {
  ze_context_handle_t context;
  ze_event_pool_handle_t pool; // NULL for a counter-based event made on its own
  uint32_t index, counter_flags;
  bool host_visible, timestamps, signalled, destroyed;
  bool in_order;               // its latest signal is on such a list
  bool converted;              // Intel's driver would have made it counter-based
  bool stays_plain;            // and would not any more, since a regular list has used it
  bool orphaned;               // its list was destroyed before that signal
  uint64_t asked;              // `submitted` at the latest wait with no timeout
  uint64_t submitted, reached; // how many signals were queued, and the latest that has happened
  unsigned ordering;           // in-order regular lists that have yet to pass their wait for it
  unsigned uses;               // by commands that have not run
  struct stream *signaller;
  ze_kernel_timestamp_data_t stamp;
  uint64_t end_tick; // while paced; unlike the stamp, it does not wrap
};

struct _ze_fence_handle_t {
  struct stream *stream;
  bool signalled;
};

struct rows {
  char *base;
  size_t pitch, slice_pitch;
};

struct command {
  struct tally *tally;
  uint64_t bytes, ticks, submitted_tick;
  struct rows to, from; // no bytes move if `to` has no base
  size_t width, height, depth;
  char pattern[128];
  size_t pattern_size;
  ze_event_handle_t signal, reset;
  uint64_t signal_number;
  ze_command_list_handle_t ends; // the run of this regular list
  ze_fence_handle_t fence;
  bool may_signal_again;
  bool keeps_order; // the driver's own wait for the event of the command before
  struct command *next;
  uint32_t wait_count;
  struct {
    ze_event_handle_t event;
    uint64_t number;
  } waits[];
};

// Runs commands in order: a queue, or an immediate list.
struct stream {
  ze_context_handle_t context;
  ze_device_handle_t device;
  bool synchronous;
  struct command *first, *last;
  size_t length;
  uint64_t last_end_tick; // while paced
  struct stream *next;
};

struct _ze_command_list_handle_t {
  struct stream stream; // a regular list only keeps its commands here
  bool immediate, in_order, closed, capturing;
  unsigned running;
};

void stream_open(struct stream *stream);
void stream_close(struct stream *stream);
void stream_link(struct stream *stream, struct command *command);
struct command *command_copy(const struct command *command);
void stream_push(struct stream *stream, const struct command *command);
void stream_advance(struct stream *stream); // as far as the lag allows
bool stream_step(struct stream *stream);    // NULL for any; false if nothing can run
void streams_drain(void);
// Runs `*stream` until `done(subject)`. It may drop the lock, to let another thread signal.
ze_result_t stream_wait(struct stream *const *stream, bool (*done)(const void *subject),
                        const void *subject, uint64_t timeout);
ze_result_t stream_synchronize(struct stream *stream, uint64_t timeout);

ze_result_t list_append(ze_command_list_handle_t list, const struct command *command,
                        SIGNAL_AND_WAITS);
void fill_in_commands(ze_api_version_t version, ze_command_list_dditable_t *table);
void event_unuse(ze_event_handle_t event);
ze_result_t counter_event_create(ze_context_handle_t context, ze_device_handle_t device,
                                 const struct flags_desc *desc, ze_event_handle_t *out);

ze_result_t event_address(ze_event_handle_t event, uint64_t *value, uint64_t *address);
ze_result_t pause_capture(ze_command_list_handle_t graph);

// Where memory is: on a device, or with NULL on the host.
ze_device_handle_t memory_device(const void *address);
void memory_end_context(ze_context_handle_t context);

// Answers a query that takes a count and then an array. True if there is room to fill in.
static inline bool give_count(uint32_t *count, uint32_t available, const void *array) {
  bool wanted = *count && array;
  if (!*count || *count > available) *count = available;
  return wanted && available;
}

// Defines the function through which the loader fetches one table.
#define TABLE(Name, type)                                                                          \
  __attribute__((visibility("default")))                                                           \
  ze_result_t zeGet##Name##ProcAddrTable(ze_api_version_t version, ze_##type##_dditable_t *table)

// Sets an entry that old headers have no name for, and old loaders no room.
#define NEWER(minor, index, function)                                                              \
  if (version >= ZE_MAKE_VERSION(1, minor)) ((void **)table)[index] = (function)

ze_result_t succeed(void);
#define SUCCEED ((void *)succeed)
