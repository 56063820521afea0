#include "preload/sampler/sampler.h"

#include <pthread.h>
#include <stdlib.h>
#include <time.h>

#include "preload/clock.h"
#include "preload/housekeeping.h"
#include "preload/options.h"
#include "preload/python/interpreter.h"
#include "preload/record/gaps.h"
#include "preload/sampler/samples.h"
#include "preload/sampler/target.h"
#include "report/support/hash.h"

enum { SHORTEST_PERIOD_MS = 10, TARGET_LIMIT = 256, ROUNDS_AVERAGED = 16 };

// A share of one processor. The promise is 0.3%, which leaves room for the costlier first rounds.
static const double budget = 0.002;

static PER_PROCESS struct {
  struct lock running;
  atomic_bool has_started;
  int tid; // of the thread that it runs on
  uint64_t tick, cpu_ns, rounds;
  double mean_cost_ns;
  unsigned period_ms;
  struct target *targets[TARGET_LIMIT]; // by slot
} sampler;

static uint64_t own_cpu_ns(void) {
  struct timespec time = {0};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec * 1000000000ULL + time.tv_nsec;
}

// Descriptors end with the thread that opened them, and the housekeeping may replace its threads.
static void notice_new_thread(void) {
  if (sampler.tid == thread_id()) return;
  sampler.tid = thread_id();
  sampler.cpu_ns = 0;
  for (size_t i = 0; i < TARGET_LIMIT; i++)
    if (sampler.targets[i]) target_forget_descriptors(sampler.targets[i]);
}

static struct target *target_of(const struct thread *thread) {
  if (thread->number >= TARGET_LIMIT) {
    GAP_RECORD_ONCE("sampling_too_many_threads", "only %d threads at a time are sampled",
                    TARGET_LIMIT);
    return NULL;
  }
  struct target **target = &sampler.targets[thread->number];
  return *target ? *target : (*target = target_create(thread));
}

// The period follows the cost. It is jittered, so that no loop of the program's keeps step with it.
static unsigned next_period_ms(uint64_t cost_ns) {
  sampler.mean_cost_ns += ((double)cost_ns - sampler.mean_cost_ns) / ROUNDS_AVERAGED;
  double period_ms = sampler.mean_cost_ns / budget / 1e6;
  if (period_ms < SHORTEST_PERIOD_MS) period_ms = SHORTEST_PERIOD_MS;
  return (unsigned)(period_ms * (1 + (double)(hash_pair(sampler.rounds++, 0) % 256) / 512));
}

static void sample_threads(void) {
  lock_take(&sampler.running);
  notice_new_thread();
  // Capped: if the process was stopped meanwhile, it did not spend that time where it now is.
  uint64_t now = ticks_now(), most = ticks_in_ms(4 * sampler.period_ms + 200);
  uint64_t weight = now - sampler.tick < most ? now - sampler.tick : most;
  sampler.tick = now;
  struct target *any = NULL;
  for (struct thread *thread = threads_first(); thread; thread = thread->next) {
    if (!__atomic_load_n(&thread->sampled, __ATOMIC_ACQUIRE)) continue;
    struct target *target = target_of(thread);
    if (target) target_sample(any = target, weight);
  }
  samples_apply_idle_notes();
  uint64_t cpu_ns = own_cpu_ns(), cost_ns = cpu_ns - sampler.cpu_ns;
  sampler.cpu_ns = cpu_ns;
  if (any) target_add_cost(any, cost_ns);
  sampler.period_ms = next_period_ms(cost_ns);
  lock_drop(&sampler.running);
  housekeeping_add_isolated(sample_threads, sampler.period_ms);
}

// This runs after the handlers that collect the last commands, and before the summary is printed.
__attribute__((destructor)) static void apply_last_idle_notes(void) {
  if (!sampler.has_started || !process_is_current()) return;
  housekeeping_stop();
  if (!lock_try(&sampler.running)) return;
  for (size_t i = 0; i < TARGET_LIMIT; i++)
    if (sampler.targets[i]) target_note_next_call(sampler.targets[i]);
  samples_apply_idle_notes();
  lock_drop(&sampler.running);
}

static struct sampled_thread *enrol(struct thread *thread) {
  struct sampled_thread *sampled = calloc(1, sizeof *sampled);
  __atomic_store_n(&thread->sampled, sampled, __ATOMIC_RELEASE);
  if (sampled && options.sampling && !atomic_exchange(&sampler.has_started, true)) {
    sampler.tick = ticks_now();
    housekeeping_add_isolated(sample_threads, SHORTEST_PERIOD_MS);
  }
  if (!options.sampling)
    GAP_RECORD_ONCE("sampling_off", "host samples are switched off by GPUTRACE_SAMPLING");
  return sampled;
}

SLOW_PATH void sampler_note_call_slowly(struct thread *thread, profile_ref stack) {
  struct sampled_thread *sampled = thread->sampled ?: enrol(thread);
  if (!sampled) return;
  const struct python *python = python_hosted;
  sampled->python_state = python ? (uintptr_t)python->thread_state() : 0;
  sampled->python_owner = (uintptr_t)pthread_self();
  sampled->tid = thread->record->tid;
  sampled->next_call = sampled->latest_call = stack;
  sampled->wants_call = false;
}

void sampler_note_communication(struct thread *thread) {
  sampler_note_call_slowly(thread, thread->sampled ? thread->sampled->latest_call : 0);
  if (thread->sampled) thread->sampled->communicates = true;
}
