// A CUDA driver for tests. Memory is the host's, and kernels compute nothing.
//
// A kernel with "_250us" in its name runs for 250 µs, and with "_250us_per_block" that long for
// each block. One with "_faults" in its name leaves its context with an error for good. Streams run
// side by side, except that the legacy stream and the blocking ones wait for each other. Waits,
// blocking copies and cuMemFree wait as on a GPU.
//
//   TEST_CUDA_TALLY=FILE       at exit, write there as JSON what was asked of the driver
//   TEST_CUDA_DEVICES=1        one device, not two
//   TEST_CUDA_INIT_ERROR=N     cuInit fails with N
//   TEST_CUDA_VERSION=N        the version that it reports, and beyond which look-ups find nothing
//   TEST_CUDA_PRIVATE=NAME     a look-up of NAME gives a function that is not exported
//   TEST_CUDA_EVENT_LIMIT=N    no more events than this can be made
//   CUDA_LAUNCH_BLOCKING=1     a launch returns when its kernel has ended
//
// What else takes time, all 0 unless set:
//   TEST_CUDA_KERNEL_US=N      a kernel whose name gives none
//   TEST_CUDA_COPY_MB_PER_S=N  copies, fills and prefetches, at this rate
//   TEST_CUDA_COMPILE_US=N     each load and each step of a link
//   TEST_CUDA_PTX_US=N         besides, loading an image that starts with ".version"
//   TEST_CUDA_QUERY_US=N       asking for CU_DEVICE_ATTRIBUTE_CLOCK_RATE
//   TEST_CUDA_EVENT_NS=N       the host's part of recording an event
#pragma once

#define __CUDA_API_VERSION_INTERNAL // every symbol under its own name
#include <cuda.h>
#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "tests/drivers/cuda/observe.h"

#pragma GCC visibility push(hidden)

enum { DEVICE_LIMIT = 2, NO_DEVICE = -1, NO_KERNEL = -1, KERNEL_LIMIT = 4096 };

struct CUctx_st {
  int device, references;
  bool active;
  unsigned generation; // counts its ends
  CUresult error;      // of a kernel that faulted
  // When all that was submitted is done: on any stream (0 until something takes time), on the
  // legacy stream, and on the blocking ones.
  _Atomic uint64_t ready_at;
  uint64_t legacy_ready_at, blocking_ready_at;
};

struct CUgraph_st {
  CUgraphNode *nodes;
  size_t count;
  // The rest is about its capture.
  bool capturing, invalidated, on_blocking_stream;
  CUstreamCaptureMode mode;
  const void *thread;
  CUcontext context;
  CUgraph next_open;
};

struct CUstream_st {
  CUcontext context;
  int number;
  bool is_legacy, non_blocking;
  uint64_t ready_at;
  CUgraph capture; // the latest that it was part of
};

enum kind { DEVICE, HOST, SHARED, KIND_COUNT };

struct block {
  char *start;
  void *storage; // to be freed; `start` is aligned within it
  size_t bytes;
  size_t padding; // those of its bytes that nobody asked for
  enum kind kind;
  int device;
  CUcontext owner;        // whose end frees it, or NULL
  int references;         // the program's, and one for each mapping
  struct block *physical; // set in a mapping, which is no allocation
  bool borrowed;          // the bytes are not the driver's to free
  int prefetched_to;      // 1 more than the device of the last prefetch
  size_t element_bytes;   // of an array
  struct block *previous, *next;
};

// These follow the directions.
enum count {
  QUEUE_OPERATIONS = DIRECTION_COUNT,
  GRAPH_LAUNCHES,
  HOST_WAITS,
  QUEUED_WAITS,
  EVENT_SIGNALS,
  CROSSING_PREFETCHES,
  WRONG_HANDLES, // a CUkernel for a CUfunction or the reverse, or an event of an ended context
  QUERIES,       // of contexts, streams, pointers and names: what a tracer asks
  EVENTS_MADE,
  SPOILED_CAPTURES,
  COUNT_COUNT,
};

// One for each thread, so that benchmarks see no contention of the driver's own.
struct tally {
  size_t count[COUNT_COUNT], bytes[DIRECTION_COUNT], launches[KERNEL_LIMIT];
  struct tally *next;
};

struct tally *tally(void);
int tally_kernel(const char *name);
const char *tally_kernel_name(int index);
// Both need the lock of memory.c.
void tally_allocation(const struct block *block);
void tally_free(const struct block *block);
size_t tally_device_bytes(int device);

extern const struct export {
  const char *name;
  int version;
  bool per_thread;
  void *address;
}
entries[];

int setting(const char *variable, int otherwise);
// The same, read only once. It must not be negative.
#define SETTING(variable, otherwise)                                                               \
  ({                                                                                               \
    static _Atomic int kept = -1;                                                                  \
    if (kept < 0) kept = setting(variable, otherwise);                                             \
    (int)kept;                                                                                     \
  })

CUresult device_check(CUdevice device);
size_t device_memory(CUdevice device);

CUcontext context_current(void);          // NULL if there is none, or it has ended
CUstream stream_resolve(CUstream stream); // also a default one
CUcontext stream_context(CUstream stream);
CUresult stream_check(CUstream stream); // whether it can take a command
bool stream_captures(CUstream stream);
// Counts a queue operation. False, counting nothing, if the stream is capturing.
bool stream_runs(CUstream stream);
// The same for a kernel or transfer, which is also counted, timed and observed. A transfer that is
// captured instead is added to the graph.
bool stream_submit(CUstream stream, struct test_cuda_command command);

// Each gives the error for a call that a capture under way forbids.
CUresult capture_check_unsafe_call(void);
CUresult capture_check_context_wait(void);
CUresult capture_check_stream(CUstream stream);
void capture_spoil(CUgraph graph);

struct test_cuda_command kernel_command(const CUDA_KERNEL_NODE_PARAMS *launch);
CUgraphNode graph_add(CUgraph graph, CUgraphNodeParams parameters,
                      struct test_cuda_command command);
void graph_add_transfer(CUgraph graph, struct test_cuda_command command);
// Addresses that pass for memory of each device.
extern char device_markers[DEVICE_LIMIT];

// Nanoseconds of CLOCK_MONOTONIC.
uint64_t time_now(void);
void wait_until(uint64_t ns);
void take_time(uint64_t ns);
uint64_t stream_ready_at(CUstream stream);
void stream_hold_until(CUstream stream, uint64_t ns);
// Sets the command's start. `kernel` is its index in the tally.
void timeline_run(CUstream stream, struct test_cuda_command *command, int kernel);

// For the tally at exit. A kernel's idle time is known once timeline_busy has run.
struct busy_time {
  uint64_t ns, first_start, last_end;
} timeline_busy(int device, bool with_kernels_only);
struct kernel_time {
  uint64_t ns, idle_before_ns;
} timeline_kernel(int kernel);

// Allocates `bytes`, unless `start` is given. Returns NULL if the device is full.
struct block *block_add(struct block model);
CUresult block_release(const void *start);
struct block *block_at(const void *inside);
void blocks_free_owned(CUcontext context);

#pragma GCC visibility pop
