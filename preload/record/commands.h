// Commands for a device: their submission, their completion, and waits for them.
//
// Functions that take a call are for its handler, after the real call has succeeded.
#pragma once

#include "preload/record/allocations.h"
#include "preload/record/call.h"
#include "preload/record/device.h"

// One kernel, or one direction of transfer, on one device. It lasts as long as the process, but
// not into a forked child. Look-ups never return NULL: past the limit they give the "other" row.
struct work;

// These take a lock and hash the name, so keep the result: see handle_cache.h. `device` may be
// NULL. `program` is a hash of the code that the kernel is from, the same on every run; 0 if
// unknown.
struct work *work_of_program_kernel(const struct api *api, struct device *device, const char *name,
                                    uint64_t program);
struct work *work_of_transfer(const struct api *api, struct device *device, enum work_kind kind);

static inline struct work *work_of_kernel(const struct api *api, struct device *device,
                                          const char *name) {
  return work_of_program_kernel(api, device, name, 0);
}

// The same kernel in one launch shape. Quick enough for every launch; it uses the handle cache.
struct work *work_with_shape(struct thread *thread, struct work *kernel,
                             const struct launch_shape *shape);

// The same in two steps, for an API in which a shape takes longer to work out than a hash of the
// call's sizes. work_with_shape_key returns NULL until work_add_shape_key has stored that key.
struct work *work_with_shape_key(struct thread *thread, struct work *kernel, uint64_t key);
struct work *work_add_shape_key(struct thread *thread, struct work *kernel, uint64_t key,
                                const struct launch_shape *shape);

// What to keep with a command until it completes.
struct submission {
  struct work *work;
  uint64_t bytes;
  uint64_t tick;      // when its call started; 0 if unknown
  profile_ref site;   // 0 if unknown
  profile_ref thread; // this and the next two are set only for a blocking transfer
  float blocked_ticks, waiting_ticks;
  struct range_scope *range;
  // Weights, which are 0 while all commands are timed. Where only a sample is timed, they say how
  // many skipped commands this one stands for: in its time, in its overlap with others, and in the
  // idle time before it. The last two are -1 if the neighbouring commands that they need were not
  // timed.
  float stands_for, overlap_stands_for, idle_stands_for;
};

struct transfer {
  struct work *work;
  uint64_t bytes;
  bool blocking; // the call returned only when it was done
  bool pageable; // see SITE_PAGEABLE
  bool crosses_devices;
  bool moves_data; // a map for reading, or the unmap of one for writing
  // For finding repeated uploads; needed only under options.hash_copies.
  struct place written;      // where it writes in an allocation, if anywhere
  const void *uploaded_data; // the host's bytes, if it is an upload that is contiguous at both ends
  const void *host_data;     // the host's side of a contiguous upload or download; always set
};

// For a call that submits one command. Each function counts a queue operation, unless the command
// is an initial copy, and charges the call's host time to the site of its stack. For each further
// command of a batch, call again with call->ticks set to 0.
struct submission launch_record(struct call *call, struct work *kernel);
struct submission transfer_record(struct call *call, const struct transfer *transfer);

// A command of a graph or list that is being run. It counts as above, without host time or site.
// Needs no call, so device records can report it from any thread.
void replayed_record(struct work *work, uint64_t count, uint64_t bytes, bool crosses_devices);

// A call that runs a graph or list. It counts as one launch for the waits that follow; returns the
// site for its commands' submissions.
profile_ref replay_record(struct call *call);

// Records that `count` commands like `submission`, already counted, are left untimed to keep within
// the budget. The report estimates their time. Call it on the submitting thread; no completion
// follows.
void skipped_record(struct thread *thread, const struct submission *submission, uint64_t count);

// A call whose purpose is to wait for the device.
void wait_record(struct call *call);

// A build, link or module load. `source_hash` stands for all that decides its
// result, so that a repeat can be told; 0 if unknown.
void compilation_record(struct call *call, uint64_t source_hash);

// For the counters that the functions above do not cover, such as queue operations that are neither
// launch nor transfer, barriers, event signals and graph launches.
void counter_add(const struct api *api, enum profile_counter counter, uint64_t amount);

struct completion {
  struct submission submission;
  uint64_t start_ns, end_ns; // on the device's clock, unwrapped; 0 or reversed means untimed
  uint32_t count;            // commands that this covers: 1, except for a batch of copies
  uint16_t queue;            // see struct profile_event
};

// From any thread. Pass many at once, oldest first: a lock is taken once for them all.
void completions_record(const struct completion *completions, size_t count);

// For commands that are timed only together, as those of a graph.
void completions_record_untimed(struct work *work, uint64_t count);

// For a command that has finished with a time that is of no use. The report estimates it.
void completions_record_skipped(const struct submission *submission);
