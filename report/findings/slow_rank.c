// The rank that holds up a job.
//
// Ranks that wait for each other all take as long, so wall time tells little. What sets a straggler
// apart is its work: in kernels, in calls, or in its own code. The others' waiting must not pass
// for work, and that shows as communication, in collective kernels, or in waits for those.
#include <math.h>
#include <string.h>

#include "report/findings/rules.h"
#include "report/model/ranks.h"
#include "report/model/standstill.h"
#include "report/support/numbers.h"
#include "report/support/words.h"
#include "report/writers/host_words.h"

// A rank is slow if its excess over the typical rank is all of these:
static const double least_excess_ms = 50;
static const double least_share_of_typical = 0.25;
static const double least_share_of_wall = 0.1;

// Ranks that communicate wait for each other's start, which differs by this much in any job. And
// where they share a cache of programs, one builds for all.
static const double start_up_noise_ms = 250, compiling_noise_ms = 1000;

enum { SHARES_COMPARED = 64 }; // how many of the straggler's longest kernels or calls

enum load {
  IN_KERNELS,
  IN_CALLS,
  IN_OWN_CODE,
  IN_COLLECTIVES,
  FOR_OTHERS,
  COMPILING,
  ON_THE_WALL,
  LOAD_COUNT
};

struct comparison {
  struct arena *arena;
  LIST(struct rank_row) peers; // those that the typical rank is taken from
  double *values;              // room for one value for each rank
  double typical[LOAD_COUNT];
  double usual_waiting_ms; // the upper median of FOR_OTHERS: what a rank that waits spends
};

static bool is_collective(const struct kernel_row *kernel) {
  return !strncmp(kernel->name, "nccl", 4) || strstr(kernel->name, "oneccl");
}

static double collective_ms(const struct rank_row *rank) {
  double ms = 0;
  for (size_t p = 0; p < rank->process_count; p++) {
    const struct process_row *process = rank->processes[p];
    for (size_t i = 0; i < process->kernel_count; i++)
      if (is_collective(process->kernels[i].kernel)) ms += process->kernels[i].time_ms;
  }
  return ms;
}

// Behind a collective that was only queued, any wait for the device may be one for another rank.
static double behind_collectives_ms(const struct rank_row *rank) {
  const struct process_communication *communication = rank->lead->communication;
  bool queues = communication && communication->queues;
  return larger(collective_ms(rank), queues ? time_part_ms(&rank->lead->totals, TIME_WAITING) : 0);
}

static double load_ms(const struct rank_row *rank, enum load load) {
  switch (load) {
  case IN_KERNELS: return rank->totals.kernels.time_ms - collective_ms(rank);
  case IN_CALLS: return rank->totals.api_ms;
  case IN_OWN_CODE: return rank_own_code_ms(rank);
  case IN_COLLECTIVES: return behind_collectives_ms(rank);
  case FOR_OTHERS: return behind_collectives_ms(rank) + rank_communication_ms(rank);
  case COMPILING: return rank->totals.compile_ms;
  default: return rank->totals.wall_ms;
  }
}

// The lower median, so that one of two ranks is compared with the other.
static double typical_of(const struct comparison *comparison) {
  sort_ascending(comparison->values, comparison->peers.count);
  return comparison->values[(comparison->peers.count - 1) / 2];
}

static double above_typical(const struct comparison *comparison, const struct rank_row *rank,
                            enum load load) {
  return load_ms(rank, load) - comparison->typical[load];
}

// How much longer than the typical rank `rank` spent on this kind of work; 0 if too little to
// matter.
static double excess_ms(const struct comparison *comparison, const struct rank_row *rank,
                        enum load load) {
  double excess = above_typical(comparison, rank, load);
  double waited_more = load == IN_CALLS ? above_typical(comparison, rank, IN_COLLECTIVES) : 0;
  if (waited_more > 0) excess -= waited_more;
  double built_more = load == IN_CALLS ? above_typical(comparison, rank, COMPILING) : 0;
  if (rank->lead->communication) excess -= clamped(built_more, 0, compiling_noise_ms);
  if (load == IN_OWN_CODE) {
    // The excess is work, not waiting, only as far as the rank ended later than its peers or kept
    // them waiting.
    double later = above_typical(comparison, rank, ON_THE_WALL);
    double waited_for = comparison->usual_waiting_ms - load_ms(rank, FOR_OTHERS);
    double proven = later > waited_for ? later : waited_for;
    if (proven < excess) excess = proven;
  }
  bool matters = excess >= (rank->lead->communication ? start_up_noise_ms : least_excess_ms) &&
                 excess >= least_share_of_typical * comparison->typical[load] &&
                 excess >= least_share_of_wall * comparison->typical[ON_THE_WALL];
  return matters ? excess : 0;
}

static struct share share_of(const struct rank_row *rank, enum load load, const void *row) {
  struct share sum = {0};
  for (size_t p = 0; p < rank->process_count; p++) {
    const struct process_row *process = rank->processes[p];
    const struct share *shares = load == IN_KERNELS ? process->kernels : process->calls;
    size_t count = load == IN_KERNELS ? process->kernel_count : process->call_count, i = 0;
    while (i < count && shares[i].kernel != row) i++;
    if (i < count) sum.count += shares[i].count, sum.time_ms += shares[i].time_ms;
  }
  return sum;
}

// One kernel or call, in the straggler and in the typical rank.
struct difference {
  struct share own;
  double typical_ms, typical_count;
};

static struct difference difference_in(const struct comparison *comparison,
                                       const struct rank_row *rank, enum load load,
                                       const void *row) {
  struct difference difference = {.own = share_of(rank, load, row)};
  difference.own.kernel = row;
  for (size_t i = 0; i < comparison->peers.count; i++)
    comparison->values[i] = share_of(comparison->peers.rows[i], load, row).time_ms;
  difference.typical_ms = typical_of(comparison);
  for (size_t i = 0; i < comparison->peers.count; i++)
    comparison->values[i] = (double)share_of(comparison->peers.rows[i], load, row).count;
  difference.typical_count = typical_of(comparison);
  return difference;
}

static struct difference largest_difference(const struct comparison *comparison,
                                            const struct rank_row *rank, enum load load) {
  struct difference largest = {0};
  for (size_t p = 0; p < rank->process_count; p++) {
    const struct process_row *process = rank->processes[p];
    const struct share *shares = load == IN_KERNELS ? process->kernels : process->calls;
    size_t count = load == IN_KERNELS ? process->kernel_count : process->call_count;
    for (size_t i = 0; i < count && i < SHARES_COMPARED; i++) {
      double to_beat = largest.own.time_ms - largest.typical_ms;
      if (shares[i].time_ms <= to_beat) break;
      if (load == IN_KERNELS && is_collective(shares[i].kernel)) continue;
      struct difference each = difference_in(comparison, rank, load, shares[i].kernel);
      if (each.own.time_ms - each.typical_ms > to_beat) largest = each;
    }
  }
  return largest;
}

static void point_at_call(const struct report *report, struct finding *finding,
                          const char *function) {
  LIST_EACH (site, report->sites) {
    if (site->function != function) continue;
    finding->stack = site->stack;
    finding->sampled = site->samples < site->count;
    return;
  }
}

static bool is_same_line(const struct host_position *a, const struct host_position *b) {
  return stack_lead(a->stack) == stack_lead(b->stack) &&
         stack_lead(a->call_before) == stack_lead(b->call_before);
}

// The rank's sampled time on the line, in any thread state.
static double time_on_line_ms(const struct rank_row *rank, const struct host_position *at) {
  double ms = 0;
  if (!rank->lead->samples) return 0;
  LIST_EACH (share, rank->lead->samples->lines)
    if (is_same_line(&share->line->at, at)) ms += share->time_ms;
  return ms;
}

// The sampled line on which the rank spent most beyond the typical rank, if that is much of its
// excess.
static const char *point_at_line(struct arena *arena, const struct comparison *comparison,
                                 const struct rank_row *rank, struct finding *finding) {
  const struct host_position *line = NULL;
  double most_ms = finding->time_ms / 5;
  if (!rank->lead->samples) return "";
  LIST_EACH (share, rank->lead->samples->lines) {
    const struct host_position *at = &share->line->at;
    double own_ms = time_on_line_ms(rank, at);
    if (own_ms <= most_ms) continue;
    for (size_t i = 0; i < comparison->peers.count; i++)
      comparison->values[i] = time_on_line_ms(comparison->peers.rows[i], at);
    double more_ms = own_ms - typical_of(comparison);
    if (more_ms > most_ms) most_ms = more_ms, line = at;
  }
  if (!line) return "";
  if (line->stack->depth) finding->stack = line->stack;
  return arena_printf(arena, "; about %s of the difference was %s",
                      time_words(smaller(most_ms, finding->time_ms)).text,
                      host_position_words(arena, line));
}

// Returns what to say of the rank, and fills in the advice and the place.
static const char *explain(struct report *report, const struct comparison *comparison,
                           const struct rank_row *rank, enum load load, struct finding *finding) {
  struct arena *arena = &report->arena;
  struct difference in = {0};
  if (load != IN_OWN_CODE) in = largest_difference(comparison, rank, load);
  if (!in.own.kernel) {
    static const char *const places[] = {"kernels", "API calls", "its own code"};
    finding->advice = "Look for work that only this rank does, such as input, logging or "
                      "checkpoints, and for a busy host or a poor binding to cores.";
    return arena_printf(arena, "%s in %s, against %s in a typical rank%s",
                        time_words(load_ms(rank, load)).text, places[load],
                        time_words(comparison->typical[load]).text,
                        load == IN_OWN_CODE ? point_at_line(arena, comparison, rank, finding) : "");
  }
  if ((double)in.own.count > (1 + least_share_of_typical / 2) * in.typical_count)
    finding->advice =
        "It does this more often than the others: spread the work evenly over the ranks.";
  else
    finding->advice = "Each takes longer here: give this rank a smaller part of the problem, or "
                      "check whether its device is shared, throttled or on a slower link.";
  if (load == IN_CALLS) point_at_call(report, finding, in.own.call->name);
  const char *name = load == IN_KERNELS ? in.own.kernel->name : in.own.call->name;
  return arena_printf(arena, "%s in %s (%s %s%s), against %s (%s) in a typical rank",
                      time_words(in.own.time_ms).text, shortened(arena, printable(arena, name), 80),
                      count_words((double)in.own.count).text, load == IN_KERNELS ? "run" : "call",
                      plural((double)in.own.count), time_words(in.typical_ms).text,
                      count_words(in.typical_count).text);
}

// Reports the slowest of the ranks that are slow in this way. False if there is none.
static bool find_by_load(struct report *report, const struct comparison *comparison,
                         const struct job_row *job, enum load load) {
  struct finding finding = {.rule = "slow_rank", .severity = SEVERITY_WARNING, .bytes = NAN};
  const struct rank_row *slowest = NULL;
  double next_ms = 0;
  LIST_EACH (rank, job->ranks) {
    double excess = excess_ms(comparison, rank, load);
    finding.count += excess > 0;
    next_ms = larger(next_ms, smaller(excess, finding.time_ms));
    if (excess > finding.time_ms) finding.time_ms = excess, slowest = rank;
  }
  if (!slowest) return false;
  // Low: its excess is spread over all ranks. High: every rank's excess is removed.
  finding.saving_ms[0] = (finding.time_ms - next_ms) * (1 - 1 / (double)job->ranks.count);
  finding.saving_ms[1] = finding.time_ms;
  struct arena *arena = &report->arena;
  const char *evidence = explain(report, comparison, slowest, load, &finding);
  const char *others = finding.count < 2 ? ""
                                         : arena_printf(arena, "; %s ranks are slow in all",
                                                        count_words(finding.count).text);
  finding.message = arena_printf(arena, "Rank %d on %s is the slowest of %s: it spent %s%s.",
                                 slowest->rank, slowest->lead->host,
                                 count_words((double)job->ranks.count).text, evidence, others);
  finding_add(report, &finding);
  return true;
}

static bool were_ended_together(const struct rank_row *a, const struct rank_row *b) {
  return a->lead->state == b->lead->state &&
         fabs(a->totals.wall_ms - b->totals.wall_ms) < least_share_of_wall * a->totals.wall_ms;
}

// Ranks that were cut short did less, so they set the standard only if there are no others.
static bool choose_peers(struct comparison *comparison, const struct job_row *job) {
  LIST_EACH (rank, job->ranks)
    if (rank->lead->state != PROCESS_UNFINISHED)
      LIST_ADD(comparison->arena, comparison->peers, rank);
  if (comparison->peers.count >= 2) return true;
  comparison->peers.rows = job->ranks.rows;
  comparison->peers.count = job->ranks.count;
  return job->ranks.count > 2 || were_ended_together(job->ranks.rows[0], job->ranks.rows[1]);
}

static void find_in_job(struct report *report, const struct job_row *job) {
  struct comparison comparison = {.arena = &report->arena};
  if (!choose_peers(&comparison, job)) return;
  comparison.values = arena_alloc(comparison.arena, comparison.peers.count * sizeof(double));
  for (enum load load = 0; load < LOAD_COUNT; load++) {
    for (size_t i = 0; i < comparison.peers.count; i++)
      comparison.values[i] = load_ms(comparison.peers.rows[i], load);
    comparison.typical[load] = typical_of(&comparison);
    if (load == FOR_OTHERS)
      comparison.usual_waiting_ms = comparison.values[comparison.peers.count / 2];
  }
  // A slow kernel lengthens the waits for it too, so the nearest cause is tried first.
  for (enum load load = IN_KERNELS; load <= IN_OWN_CODE; load++)
    if (find_by_load(report, &comparison, job, load)) return;
}

void find_slow_rank(struct report *report) {
  LIST_EACH (job, report->jobs)
    if (!standstill_of_run(report, job->run_index)) find_in_job(report, job);
}
