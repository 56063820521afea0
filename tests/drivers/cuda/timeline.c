// When each command runs. That is settled as it is submitted, so the device needs no thread.
#include <errno.h>
#include <pthread.h>
#include <time.h>

#include "tests/drivers/cuda/driver.h"

enum {
  QUEUE_DEPTH = 1024, // a submission waits while a device has this many commands left
  SPIN_NS = 80000,    // a sleep overshoots by about this much
};

struct interval {
  uint64_t start, end;
  int kernel; // the one that begins it, or NO_KERNEL
};

// The time in which at least one command runs. Intervals stay listed, in order and apart from each
// other, until no new command can touch them.
struct coverage {
  struct interval listed[QUEUE_DEPTH + 2];
  size_t count;
  struct busy_time sum;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct timeline {
  struct coverage any, kernels;
  uint64_t ends[QUEUE_DEPTH], submitted;
} timelines[DEVICE_LIMIT];
static struct kernel_time kernel_times[KERNEL_LIMIT];

uint64_t time_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

void wait_until(uint64_t ns) {
  if (!ns) return;
  int saved_errno = errno;
  for (uint64_t now; (now = time_now()) < ns;) {
    uint64_t wake = ns - SPIN_NS;
    if (now < wake)
      clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME,
                      &(struct timespec){wake / 1000000000, wake % 1000000000}, NULL);
  }
  errno = saved_errno;
}

void take_time(uint64_t ns) {
  if (ns) wait_until(time_now() + ns);
}

static uint64_t later(uint64_t one, uint64_t other) { return one > other ? one : other; }

static void settle(struct coverage *coverage, uint64_t before, bool charges_idle) {
  size_t settled = 0;
  struct busy_time *sum = &coverage->sum;
  for (; settled < coverage->count && coverage->listed[settled].end < before; settled++) {
    const struct interval *each = &coverage->listed[settled];
    if (!sum->first_start)
      sum->first_start = each->start;
    else if (charges_idle && each->kernel != NO_KERNEL)
      kernel_times[each->kernel].idle_before_ns += each->start - sum->last_end;
    sum->ns += each->end - each->start;
    sum->last_end = each->end;
  }
  coverage->count -= settled;
  memmove(coverage->listed, coverage->listed + settled, coverage->count * sizeof *coverage->listed);
}

static void cover(struct coverage *coverage, struct interval new) {
  struct interval *first = coverage->listed, *end = first + coverage->count;
  while (first < end && first->end < new.start) first++;
  struct interval *past = first;
  for (; past < end && past->start <= new.end; past++) {
    if (past->start <= new.start) new.start = past->start, new.kernel = past->kernel;
    new.end = later(new.end, past->end);
  }
  memmove(first + 1, past, (end - past) * sizeof *past);
  *first = new;
  coverage->count += 1 - (past - first);
}

// The legacy stream and the blocking ones wait for each other.
static uint64_t ready_at(const struct CUctx_st *context, const struct CUstream_st *stream) {
  if (stream->is_legacy) return later(context->legacy_ready_at, context->blocking_ready_at);
  return later(stream->ready_at, stream->non_blocking ? 0 : context->legacy_ready_at);
}

static void hold_until(CUcontext context, struct CUstream_st *stream, uint64_t ns) {
  uint64_t *own = stream->is_legacy ? &context->legacy_ready_at : &stream->ready_at;
  *own = later(*own, ns);
  if (!stream->non_blocking) context->blocking_ready_at = later(context->blocking_ready_at, ns);
  context->ready_at = later(context->ready_at, ns);
}

uint64_t stream_ready_at(CUstream stream) {
  CUcontext context = stream_context(stream);
  if (!context || !context->ready_at) return 0;
  pthread_mutex_lock(&lock);
  uint64_t ns = ready_at(context, stream_resolve(stream));
  pthread_mutex_unlock(&lock);
  return ns;
}

void stream_hold_until(CUstream stream, uint64_t ns) {
  pthread_mutex_lock(&lock);
  hold_until(stream_context(stream), stream_resolve(stream), ns);
  pthread_mutex_unlock(&lock);
}

void timeline_run(CUstream stream, struct test_cuda_command *command, int kernel) {
  CUcontext context = stream_context(stream);
  struct timeline *timeline = &timelines[context->device];
  pthread_mutex_lock(&lock);
  uint64_t now, room_at;
  while ((room_at = timeline->ends[timeline->submitted % QUEUE_DEPTH]) > (now = time_now())) {
    pthread_mutex_unlock(&lock);
    wait_until(room_at);
    pthread_mutex_lock(&lock);
  }
  command->start_ns = later(now, ready_at(context, stream_resolve(stream)));
  struct interval run = {command->start_ns, command->start_ns + command->ns, kernel};
  timeline->ends[timeline->submitted++ % QUEUE_DEPTH] = run.end;
  hold_until(context, stream_resolve(stream), run.end);
  settle(&timeline->any, now, true);
  cover(&timeline->any, run);
  if (kernel != NO_KERNEL) {
    settle(&timeline->kernels, now, false);
    cover(&timeline->kernels, run);
    kernel_times[kernel].ns += command->ns;
  }
  pthread_mutex_unlock(&lock);
}

struct busy_time timeline_busy(int device, bool with_kernels_only) {
  struct timeline *timeline = &timelines[device];
  struct coverage *coverage = with_kernels_only ? &timeline->kernels : &timeline->any;
  settle(coverage, UINT64_MAX, !with_kernels_only);
  return coverage->sum;
}

struct kernel_time timeline_kernel(int kernel) {
  return kernel_times[kernel];
}
