#include "hooks/cuda/cupti/session.h"

#include <pthread.h>
#include <stdlib.h>
#include <time.h>

// First, since it decides what cuda.h declares.
#include "hooks/cuda/gpus.h"

#include "hooks/common/stream_api.h"
#include "hooks/cuda/cupti/buffers.h"
#include "hooks/cuda/cupti/device_times.h"
#include "hooks/cuda/cupti/expected.h"
#include "hooks/cuda/cupti/hand_over.h"
#include "hooks/cuda/cupti/loader_lock.h"
#include "preload/housekeeping.h"
#include "preload/options.h"
#include "preload/record/call.h"
#include "preload/record/gaps.h"

enum {
  FLUSH_PERIOD_MS = 100,
  // Flushes after waits may take this much time, and then one part in FLUSH_SHARE of the run's.
  FLUSH_ALLOWANCE_NS = 10000000,
  FLUSH_SHARE = 500,
  SHORT_TIMEOUT_MS = 5,
  EXIT_TIMEOUT_MS = 100,
  HAND_OVER_TIMEOUT_MS = 2000, // for other threads to leave the driver, and again for the device
  LONG_TIMEOUT_MS = 5000,
  // CUPTI 13.0 takes ever more of these 3 MB buffers for graphs. This many last a million records.
  DEVICE_BUFFER_LIMIT = 32,
  // Once events have taken over, so many flushes and waits may go by in the hope of an idle device.
  FLUSHES_BEFORE_DISABLING = 20,
  TRIES_TO_FINALISE = 100,
  FINALISES_WITH_GRAPHS_SINCE = 24, // the API version of CUDA 12.6; older ones can crash
};

// CUPTI_ACTIVITY_KIND_KERNEL would run kernels one at a time.
static const CUpti_ActivityKind kinds[] = {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                           CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2,
                                           CUPTI_ACTIVITY_KIND_MEMSET};

enum { KIND_COUNT = sizeof kinds / sizeof *kinds };

// A forked child keeps these two, since it also keeps CUPTI's state, though none of its threads.
static const char *_Atomic wanted_by; // the function with which the program first asked for CUPTI
static atomic_bool ever_started;

static PER_PROCESS pthread_mutex_t mutex; // guards all below
static PER_PROCESS atomic_bool running;   // CUPTI may have records for us
static PER_PROCESS bool subscribed, enabled;
static PER_PROCESS struct cupti cupti;
static PER_PROCESS CUpti_SubscriberHandle subscriber;
static PER_PROCESS size_t earlier_buffer_limit;
static PER_PROCESS unsigned tries_to_finalise;
static PER_PROCESS _Atomic int64_t next_wait_flush_ns;

struct saved_state {
  struct call_context outer;
  int saved_errno, cancel_state;
};

static struct saved_state own_calls_begin(void) {
  struct saved_state saved = {own_work_begin(), errno, 0};
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &saved.cancel_state);
  return saved;
}

static void own_calls_end(struct saved_state saved) {
  pthread_setcancelstate(saved.cancel_state, NULL);
  call_context_restore(saved.outer);
  errno = saved.saved_errno;
}

static int64_t now_ns(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec * 1000000000 + now.tv_nsec;
}

// No wait is endless: the holder may be inside CUPTI, waiting for the loader's lock that we hold.
static bool mutex_take(int64_t timeout_ms) {
  int64_t deadline = now_ns(CLOCK_REALTIME) + timeout_ms * 1000000;
  return !pthread_mutex_timedlock(&mutex,
                                  &(struct timespec){deadline / 1000000000, deadline % 1000000000});
}

static void if_running(void (*action)(void), int64_t timeout_ms) {
  if (!running) return;
  struct saved_state saved = own_calls_begin();
  if (mutex_take(timeout_ms)) {
    if (running) action();
    pthread_mutex_unlock(&mutex);
  }
  own_calls_end(saved);
}

// Otherwise CUPTI clears each buffer, inside one of the program's launches.
static void promise_zeroed_buffers(uint8_t promised) {
  cupti.cuptiActivitySetAttribute(CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER,
                                  &(size_t){sizeof promised}, &promised);
}

// Returns the earlier limit, or 0.
static size_t limit_device_buffers(size_t limit) {
  CUpti_ActivityAttribute attribute = CUPTI_ACTIVITY_ATTR_DEVICE_BUFFER_POOL_LIMIT;
  size_t earlier = 0;
  if (limit && !cupti.cuptiActivityGetAttribute(attribute, &(size_t){sizeof earlier}, &earlier))
    cupti.cuptiActivitySetAttribute(attribute, &(size_t){sizeof limit}, &limit);
  return earlier;
}

// Events time the commands from here on.
static void disable_kinds(void) {
  cuda_stream_state.profiled = false;
  for (size_t i = 0; enabled && i < KIND_COUNT; i++) cupti.cuptiActivityDisable(kinds[i]);
  enabled = false;
}

static void unsubscribe(void) {
  promise_zeroed_buffers(false);
  limit_device_buffers(earlier_buffer_limit);
  cupti.cuptiUnsubscribe(subscriber);
  subscribed = false;
}

static void ignore_callback(void *data, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                            const void *details) {
  (void)data, (void)domain, (void)id, (void)details;
}

// We enable no callback. The subscription is how CUPTI's clients learn of each other.
static CUptiResult attach(void) {
  CUptiResult result = cupti.cuptiSubscribe(&subscriber, ignore_callback, NULL);
  if (result) return result;
  subscribed = enabled = true;
  promise_zeroed_buffers(true);
  if (options.device_time != DEVICE_TIME_EXACT)
    earlier_buffer_limit = limit_device_buffers(DEVICE_BUFFER_LIMIT);
  result = buffers_offer(&cupti);
  for (size_t i = 0; i < KIND_COUNT && !result; i++) result = cupti.cuptiActivityEnable(kinds[i]);
  if (!result) return result;
  disable_kinds();
  unsubscribe();
  return result;
}

static void note_refusal(CUptiResult result) {
  if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED) {
    gap_record("cupti_busy", BY_EVENTS "CUPTI serves one tool at a time, and another has it "
                                       "(such as nsys, ncu or cuda-gdb); run without that");
    return;
  }
  const char *name = "an unknown error";
  cupti.cuptiGetResultString(result, &name);
  gap_record("cupti_failed", BY_EVENTS "CUPTI (API version %u) answered %s; " USE_ANOTHER_CUPTI,
             cupti.version, name);
}

static void finish(void) {
  size_t unfinished = buffers_drain(EXIT_TIMEOUT_MS);
  if (unfinished)
    gap_record("unfinished_commands",
               "%zu cuda command%s had not finished at exit, and so %s not timed; "
               "wait for the device before exiting",
               unfinished, unfinished == 1 ? "" : "s", unfinished == 1 ? "is" : "are");
}

static void finish_at_exit(void) {
  // Inside a GPU call, as from a signal handler, this thread may hold any of CUPTI's locks.
  if (!call_context.levels) if_running(finish, LONG_TIMEOUT_MS);
  running = false;
  cuda_stream_state.profiled = false;
  subscribed = false;
}

static bool may_finalise_unasked(void) {
  return enabled && !cuda_stream_state.profiled && cupti.version >= FINALISES_WITH_GRAPHS_SINCE &&
         tries_to_finalise < TRIES_TO_FINALISE;
}

static void flush_and_wind_down(void) {
  static PER_PROCESS unsigned late_flushes;
  bool awaits_idle_device = may_finalise_unasked() && late_flushes++ < FLUSHES_BEFORE_DISABLING;
  if (!cuda_stream_state.profiled && !awaits_idle_device) disable_kinds();
  buffers_flush();
  running = enabled || buffers_are_lent();
}

static void flush_if_free(void) { if_running(flush_and_wind_down, 0); }

static void start_with(const struct cupti *loaded) {
  cupti = *loaded;
  CUptiResult result = attach();
  if (result) {
    note_refusal(result);
    return;
  }
  ever_started = true;
  running = true;
  cuda_stream_state.profiled = true;
  next_wait_flush_ns = now_ns(CLOCK_MONOTONIC) - (int64_t)FLUSH_ALLOWANCE_NS * FLUSH_SHARE;
  // This runs before CUPTI's own destructors, and so before the runtime releases its contexts.
  atexit(finish_at_exit);
  housekeeping_add(flush_if_free, FLUSH_PERIOD_MS);
}

static void note_taken(void) {
  gap_record("cupti_busy",
             BY_EVENTS "CUPTI serves one tool at a time, and a profiler in this process "
                       "called %s; run without that profiler",
             wanted_by);
}

// A program that has its own CUPTI may start a profiler at any time. That is disturbed only with
// the consent of someone who runs it under `gputrace run`, or asks for exact times.
static bool is_wanted(void) {
  if (options.device_time == DEVICE_TIME_EXACT) return true;
  const char *launched = secure_getenv("GPUTRACE_LAUNCHED");
  if (options.device_time != DEVICE_TIME_ON) return false;
  if (launched && *launched) return true;
  // Threads start together, and one must not take the copy that another has loaded for the
  // program's.
  static PER_PROCESS atomic_bool was_absent;
  if (!cupti_is_loaded()) was_absent = true;
  return was_absent;
}

static bool may_start(void) {
  if (ever_started && !cupti.version) {
    gap_record("cupti_forked", BY_EVENTS "CUPTI does not work in a process forked from one that "
                                         "used CUDA; start workers with spawn or exec");
    return false;
  }
  if (!is_wanted()) return false;
  if (wanted_by || loader_is_available()) return true;
  gap_record("cupti_not_loaded", BY_EVENTS "CUPTI could not be loaded, since another thread was "
                                           "in the constructor of a library");
  return false;
}

static void start(void) {
  // CUPTI would initialise the driver, and a call that is about to fail would then succeed.
  if (!gpu_count()) return;
  const char *blocking = getenv("CUDA_LAUNCH_BLOCKING");
  cuda_stream_state.launches_block = blocking && *blocking == '1';
  int driver_version = CUDA_VERSION; // for a driver that does not say
  DRIVER(cuDriverGetVersion, &driver_version);
  struct cupti loaded;
  bool usable = may_start() && (wanted_by || cupti_load(&loaded, driver_version));
  if (!mutex_take(LONG_TIMEOUT_MS)) return;
  if (usable && !cupti_start_settled && !cupti.version) {
    if (wanted_by)
      note_taken();
    else
      start_with(&loaded);
  }
  cupti_start_settled = !cupti_handing_over;
  pthread_mutex_unlock(&mutex);
}

void cupti_start_slowly(void) {
  if (cupti_handing_over) return cupti_await_hand_over();
  struct saved_state saved = own_calls_begin();
  start();
  own_calls_end(saved);
}

static void flush_and_pay(void) {
  int64_t began = now_ns(CLOCK_MONOTONIC);
  buffers_flush();
  int64_t cost = now_ns(CLOCK_MONOTONIC) - began;
  int64_t earliest = began - (int64_t)FLUSH_ALLOWANCE_NS * FLUSH_SHARE;
  next_wait_flush_ns =
      (next_wait_flush_ns > earliest ? next_wait_flush_ns : earliest) + cost * FLUSH_SHARE;
}

// Disabled, CUPTI still slows each graph that it has seen as much as before; only finalising ends
// that. While it is enabled, a flush that returns every buffer shows that the device is idle.
static void finalise_if_idle(void) {
  if (!may_finalise_unasked()) return;
  tries_to_finalise++;
  buffers_flush();
  if (buffers_are_lent() || cuda_stream_state.open_captures) return;
  bool is_quiet = hand_over_begin(0);
  if (is_quiet) buffers_flush();
  if (is_quiet && !buffers_are_lent() && !cuda_stream_state.open_captures) {
    running = false;
    disable_kinds();
    unsubscribe();
    cupti.cuptiFinalize();
  }
  hand_over_end();
}

void cupti_after_wait(void) {
  if (!running) return;
  if (!cuda_stream_state.profiled) if_running(finalise_if_idle, SHORT_TIMEOUT_MS);
  if (now_ns(CLOCK_MONOTONIC_COARSE) >= next_wait_flush_ns)
    if_running(flush_and_pay, SHORT_TIMEOUT_MS);
}

void cupti_before_context_end(void) { if_running(buffers_flush, LONG_TIMEOUT_MS); }

// Only a forced flush tells how many commands are left, and finish() makes that one.
void cupti_collect(void) { if_running(buffers_flush, SHORT_TIMEOUT_MS); }

void cupti_before_conditional_node(void) {
  if (!cuda_stream_state.profiled) return;
  if_running(disable_kinds, LONG_TIMEOUT_MS);
  gap_record("cupti_conditional_node",
             BY_EVENTS_FROM_HERE "a graph has a conditional node, on which CUPTI can crash");
}

// Until it is finalised, CUPTI keeps each context on the clock that we started it with, and a
// profiler with a clock of its own drops all that it records. Another copy cannot attach at all.
// But finalising is safe only while no thread is in the driver and the device is idle.
static void hand_over(void) {
  bool was_timing = cuda_stream_state.profiled;
  bool is_quiet = hand_over_begin(HAND_OVER_TIMEOUT_MS);
  is_quiet &= !buffers_drain(HAND_OVER_TIMEOUT_MS) && !cuda_stream_state.open_captures;
  running = false;
  disable_kinds();
  unsubscribe();
  if (is_quiet) cupti.cuptiFinalize();
  hand_over_end();
  if (was_timing)
    gap_record("cupti_yielded",
               BY_EVENTS_FROM_HERE "CUPTI serves one tool at a time, and a profiler in this "
                                   "process called %s",
               wanted_by);
  if (!is_quiet)
    gap_record("cupti_not_finalised",
               "the device was busy when a profiler in this process asked for CUPTI, so that "
               "profiler may have lost records; run with GPUTRACE_DEVICE_TIME=sampled");
}

void session_yield(const char *function) {
  const char *nobody = NULL;
  if (!atomic_compare_exchange_strong(&wanted_by, &nobody, function) && !cupti.version) return;
  struct saved_state saved = own_calls_begin();
  if (mutex_take(LONG_TIMEOUT_MS)) {
    if (subscribed) hand_over();
    pthread_mutex_unlock(&mutex);
  }
  own_calls_end(saved);
}
