#include "hooks/common/budget.h"

#include "preload/clock.h"
#include "preload/options.h"
#include "preload/record/work.h"
#include "report/support/hash.h"

static const double SHARE = 0.003;

enum {
  WAIVED_COMMANDS = 1000000,
  WAIVED_AT_ONCE = 64, // reserved by a thread at a time, so that threads seldom share a cache line
  // What has been saved or overspent is made up for within this time.
  HORIZON_NS = 1000000000,
  FIRST_CREDIT_NS = 3000000, // so that a short program is timed completely
  MOST_CREDIT_NS = 10000000,
  // A burst goes on to the next wait, but holds the program up for no longer than this.
  LONGEST_BURST_NS = 4000000,
  SHORTEST_BURST = 16,
  // Some command is timed at least this often, so that the device's span is not cut short.
  LONGEST_SILENCE_MS = 10,
  FIRST_COST_NS = 2000,       // for one command, until it has been measured
  LARGEST_CHARGE_NS = 100000, // for one command; any more is taken to be preemption
  RARE = 8,                   // the nth command of a work is drawn singly with a chance of RARE / n
  NO_LONGER_RARE = 65536,
  BYTES_PER_NS = 16, // a guess at how long a transfer will take
};

static PER_PROCESS _Atomic uint64_t waived, charged_ticks, drawn_commands;

static PER_PROCESS struct {
  struct lock lock;
  uint64_t tick, charged_ticks, drawn_commands; // as of the last burst's start
  double credit_ns;
  // Sums that decay over HORIZON_NS: all commands, and the expected number of single draws.
  double commands, singles;
  double cost_ns, costed_commands; // these decay with the number of commands drawn
} account;

// The burst under way. A thread that reads these as they change gets one command's weight wrong.
static PER_PROCESS struct {
  _Atomic uint32_t length_limit; // 0 before the first burst
  _Atomic bool timed;
  _Atomic uint64_t due_tick;
  _Atomic float chance, single_scale, chance_per_ns;
} burst;

static PER_THREAD struct {
  uint64_t random; // 0 until its first command
  uint32_t commands, waived_left;
  float singles;
  uint64_t waiting_ticks; // the thread's waiting time at its last command
} own;

#define LOAD(variable) atomic_load_explicit(&(variable), memory_order_relaxed)
#define STORE(variable, value) atomic_store_explicit(&(variable), value, memory_order_relaxed)

bool budget_waived(uint64_t count) {
  if (options.device_time != DEVICE_TIME_ON) return options.device_time == DEVICE_TIME_EXACT;
  if (LOAD(waived) >= WAIVED_COMMANDS + WAIVED_AT_ONCE) return false;
  if (own.waived_left < count) {
    if (atomic_fetch_add(&waived, count + WAIVED_AT_ONCE) >= WAIVED_COMMANDS) return false;
    own.waived_left += count + WAIVED_AT_ONCE;
  }
  own.waived_left -= count;
  return true;
}

bool budget_is_in_use(void) { return LOAD(burst.length_limit); }

void budget_charge(uint64_t ticks, uint64_t commands) {
  uint64_t most = (commands ?: 1) * (ticks_in_ms(1) * LARGEST_CHARGE_NS / 1000000);
  atomic_fetch_add_explicit(&charged_ticks, ticks < most ? ticks : most, memory_order_relaxed);
}

// In [0, 1).
static float random_fraction(void) {
  own.random = own.random * 6364136223846793005U + 1442695040888963407U; // Knuth's, for MMIX
  return (float)(int32_t)(own.random >> 40) * 0x1p-24F;
}

static double clamped(double value, double least, double most) {
  return value < least ? least : value > most ? most : value;
}

static void update_account(void) {
  uint64_t now = ticks_now(), charged = LOAD(charged_ticks), drawn = LOAD(drawn_commands);
  double ns_per_tick = 1e9 / (double)ticks_in_ms(1000);
  if (!account.tick) {
    account.tick = now;
    account.charged_ticks = charged;
    account.credit_ns = FIRST_CREDIT_NS;
    account.cost_ns = FIRST_COST_NS;
    account.costed_commands = 1;
  }
  double passed_ns = now > account.tick ? (double)(now - account.tick) * ns_per_tick : 0;
  double spent_ns = (double)(charged - account.charged_ticks) * ns_per_tick;
  double costed = (double)(drawn - account.drawn_commands);
  account.tick = now;
  account.charged_ticks = charged;
  account.drawn_commands = drawn;
  account.credit_ns += SHARE * passed_ns - spent_ns;
  if (account.credit_ns > MOST_CREDIT_NS) account.credit_ns = MOST_CREDIT_NS;

  double kept = HORIZON_NS / (HORIZON_NS + passed_ns);
  account.commands = (account.commands + own.commands) * kept;
  account.singles = (account.singles + own.singles) * kept;
  kept = 1000 / (1000 + costed);
  account.cost_ns = account.cost_ns * kept + spent_ns;
  account.costed_commands = account.costed_commands * kept + costed;
}

// Sets the chances so that the budget of the next HORIZON_NS, plus any credit, is spread over the
// commands expected in that time.
SLOW_PATH static void begin_burst(void) {
  if (!own.random) own.random = hash_pair(ticks_now(), (uintptr_t)&own);
  if (!lock_try(&account.lock)) return;
  update_account();
  double cost_ns = clamped(account.cost_ns / account.costed_commands, 20, LARGEST_CHARGE_NS);
  double income_ns = SHARE * HORIZON_NS;
  double affordable = clamped(income_ns + account.credit_ns, income_ns / 16, 1e18) / cost_ns;
  double single_scale = clamped(affordable / 2 / (account.singles + 1), 0, 1);
  double chance = affordable >= account.commands
                      ? 1
                      : (affordable - single_scale * account.singles) / account.commands;
  STORE(burst.chance, (float)chance);
  STORE(burst.timed, random_fraction() < chance);
  STORE(burst.single_scale, (float)single_scale);
  STORE(burst.chance_per_ns, (float)(SHARE / 3 / cost_ns));
  // The length is random, or in a program that never waits the bursts could fall in step with its
  // loop.
  double length = LONGEST_BURST_NS / cost_ns * (3 + random_fraction()) / 4;
  STORE(burst.length_limit, (uint32_t)clamped(length, SHORTEST_BURST, 4096));
  own.commands = 0;
  own.singles = 0;
  lock_drop(&account.lock);
}

// The chance that the command is timed on its own, before the budget scales it; may be over 1.
static float single_chance(struct thread *thread, const struct work *work, uint64_t bytes) {
  if (UNLIKELY(!work && !bytes)) return RARE;
  float expected_ns = bytes ? (float)(int64_t)(bytes / BYTES_PER_NS + 1) : LOAD(work->mean_ns);
  if (!work) return expected_ns * LOAD(burst.chance_per_ns);
  const struct profile_submissions *row = work_row(thread, work);
  bool is_rare = row && row->submitted < NO_LONGER_RARE;
  float chance = expected_ns * LOAD(burst.chance_per_ns);
  return UNLIKELY(is_rare) ? chance + RARE / (float)(int32_t)(row->submitted + 1) : chance;
}

static bool burst_has_ended(const struct thread *thread) {
  uint64_t waiting_ticks = thread->record->ticks[CAUSE_WAITING];
  bool has_waited = waiting_ticks != own.waiting_ticks;
  own.waiting_ticks = waiting_ticks;
  bool is_new = !own.random || !LOAD(burst.length_limit); // threads may be too brief to end a burst
  return is_new || own.commands >= (has_waited ? SHORTEST_BURST : LOAD(burst.length_limit));
}

// The idle time before a burst's first command is measured by the previous burst, which has timed
// the commands before it. So that first command is timed if either burst is.
struct earlier_burst {
  bool timed;
  float chance;
  float missed; // the chance that the previous burst leaves this command untimed
};

OUT_OF_LINE static struct draw drawn(struct earlier_burst earlier, bool in_burst, float single) {
  atomic_fetch_add_explicit(&drawn_commands, 1, memory_order_relaxed);
  STORE(burst.due_tick, ticks_now() + ticks_in_ms(LONGEST_SILENCE_MS));
  float chance = LOAD(burst.chance);
  float missed = earlier.missed * (1 - chance) * (single < 1 ? 1 - single : 0);
  return (struct draw){.timed = true,
                       .stands_for = missed < 1 ? missed / (1 - missed) : 0,
                       .overlap_stands_for = in_burst ? 1 / chance - 1 : -1,
                       .idle_stands_for = earlier.timed ? 1 / earlier.chance - 1 : -1};
}

struct draw budget_draw(struct thread *thread, const struct work *work, uint64_t bytes) {
  struct earlier_burst earlier = {LOAD(burst.timed), LOAD(burst.chance), 1};
  bool in_burst = earlier.timed;
  if (UNLIKELY(burst_has_ended(thread))) {
    earlier.missed = 1 - earlier.chance;
    begin_burst();
    in_burst = LOAD(burst.timed);
  }
  float single = single_chance(thread, work, bytes);
  own.commands++;
  own.singles += single < 1 ? single : 1;
  single *= LOAD(burst.single_scale);
  if (UNLIKELY(thread->last_submission_tick > LOAD(burst.due_tick))) single = 1;
  if (LIKELY(!in_burst && !earlier.timed && random_fraction() >= single)) return (struct draw){0};
  return drawn(earlier, in_burst, single);
}
