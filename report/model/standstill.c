#include "report/model/standstill.h"

#include "report/model/source.h"

enum { LEAST_STILL_MS = 2000, LEAST_USUAL_PAUSES = 3 };

// What one communicator suggests.
struct hypothesis {
  struct standstill standstill;
  const struct communicator_members *communicator;
  int strength; // an enum hypothesis_strength, or 0 if it suggests nothing
};

// Ranks that are behind because they wait in another communicator are not the cause.
enum hypothesis_strength { BEHIND_BUT_WAITING = 1, PARTLY_WAITING, BEHIND, MISMATCHED };

static bool has_succeeded(const struct process_row *process) {
  return process->state == PROCESS_EXITED && process->exit_status <= 0;
}

static bool has_ended(const struct process_row *process) {
  return process->state == PROCESS_EXITED || process->state == PROCESS_UNFINISHED;
}

static bool is_communicating(const struct process_row *process) {
  const struct in_progress_row *call = process->communication ? process->communication->call : NULL;
  return call && call->part == TIME_COMMUNICATING;
}

// A collective that is only queued can be waited for in any way, even in the program's own code.
static bool stands_still(const struct member *member, double least_ms) {
  const struct process_row *process = member->process;
  const struct profile_operation *latest = member_operation(member, member->entered);
  return latest && !has_succeeded(process) && process->communication->quiet_ms >= least_ms &&
         (least_ms == 0 || member->quiet_ms >= LEAST_USUAL_PAUSES * member->usual_pause_ms) &&
         (latest->traits & COLLECTIVE_QUEUED || is_communicating(process));
}

static uint64_t operation_key(const struct profile_operation *operation) {
  return KEY(operation->kind, operation->traits, operation->bytes, (uint32_t)operation->root);
}

// The first operation that both members still keep and in which they differ, or 0.
static uint64_t first_difference(const struct member *behind, const struct member *ahead) {
  uint64_t first = 0;
  if (behind->latest == ahead->latest) return 0;
  for (uint64_t number = behind->entered;; number--) {
    const struct profile_operation *a = member_operation(behind, number),
                                   *b = member_operation(ahead, number);
    if (!a || !b) return first;
    if (a->digest != b->digest || operation_key(a) != operation_key(b)) first = number;
  }
}

// The member whose operation most others share. In a tie, any operation beats finalizing.
static const struct member *most_usual(const struct communicator_members *communicator,
                                       uint64_t number) {
  struct map votes = {0};
  const struct member *winner = NULL;
  uintptr_t most = 0;
  for (size_t i = 0; i < communicator->count; i++) {
    const struct profile_operation *operation = member_operation(communicator->members[i], number);
    if (!operation) continue;
    uint64_t key = hash_pair(operation_key(operation), operation->digest);
    uintptr_t count = (uintptr_t)map_get(&votes, key) ?: operation->kind != COLLECTIVE_FINALIZE;
    index_put(&votes, key, (void *)(count += 2));
    if (count > most) most = count, winner = communicator->members[i];
  }
  map_clear(&votes);
  return winner;
}

static struct hypothesis hypothesis_at(const struct communicator_members *communicator,
                                       enum standstill_kind kind, uint64_t number,
                                       const struct member *example,
                                       enum hypothesis_strength strength) {
  return (struct hypothesis){{example->process->run_index,
                              kind,
                              example->quiet_ms,
                              example->process,
                              example,
                              member_operation(example, number),
                              number,
                              {0},
                              {0}},
                             communicator,
                             strength};
}

// A mismatch counts at once among ranks that have ended, or are still inside it. The older
// operations of a rank that is on the move may have been written over while they were read.
static struct hypothesis mismatch_in(const struct communicator_members *communicator) {
  struct member *const *members = communicator->members;
  uint64_t number = 0;
  for (size_t i = 1; i < communicator->count; i++) {
    uint64_t found = first_difference(members[i - 1], members[i]);
    if (found && (!number || found < number)) number = found;
  }
  bool has_failed = false;
  for (size_t i = 0; number && i < communicator->count; i++) {
    const struct member *member = members[i];
    const struct process_row *process = member->process;
    bool is_there = member->entered <= number + 1;
    if (!has_ended(process) && !is_there && member->quiet_ms < LEAST_STILL_MS / 2.0)
      return (struct hypothesis){0};
    has_failed |= has_ended(process) ? !has_succeeded(process)
                                     : stands_still(member, LEAST_STILL_MS) ||
                                           (member->entered == number && is_communicating(process));
  }
  if (!has_failed) return (struct hypothesis){0};
  const struct member *usual = most_usual(communicator, number);
  // If all members have got past the mismatch, the library tolerated it.
  bool is_queued = member_operation(usual, number)->traits & COLLECTIVE_QUEUED;
  if (!is_queued && members[0]->entered > number + 1) return (struct hypothesis){0};
  return hypothesis_at(communicator, STANDSTILL_MISMATCH, number, usual, MISMATCHED);
}

// Live profiles are read one after another, so a rank that is making progress may only seem behind.
static bool is_absent(const struct member *member, uint64_t number) {
  return member->entered < number &&
         (member->process->state != PROCESS_RUNNING || member->quiet_ms >= LEAST_STILL_MS / 2.0);
}

static struct hypothesis absence_in(const struct communicator_members *communicator,
                                    double least_ms) {
  struct member *const *members = communicator->members;
  uint64_t number = members[0]->entered + 1;
  const struct member *longest = NULL;
  bool some_wait = false, some_are_free = false;
  for (size_t i = 0; i < communicator->count; i++) {
    const struct member *member = members[i];
    const struct process_row *process = member->process;
    if (is_absent(member, number))
      *(process->communication->is_waiting ? &some_wait : &some_are_free) = true;
    if (member->entered >= number && stands_still(member, least_ms) &&
        (!longest || member->quiet_ms > longest->quiet_ms))
      longest = member;
  }
  if (!longest || !(some_wait || some_are_free)) return (struct hypothesis){0};
  enum hypothesis_strength strength = !some_are_free ? BEHIND_BUT_WAITING
                                      : some_wait    ? PARTLY_WAITING
                                                     : BEHIND;
  return hypothesis_at(communicator, STANDSTILL_ABSENT, number, longest, strength);
}

static void mark_waiting(const struct communicator_members *communicator) {
  for (size_t i = 0; i < communicator->count; i++) {
    const struct member *member = communicator->members[i];
    if (member->entered > communicator->members[0]->entered && stands_still(member, 0))
      member->process->communication->is_waiting = true;
  }
}

static bool is_suspect(const struct hypothesis *hypothesis, const struct member *member) {
  const struct standstill *standstill = &hypothesis->standstill;
  if (standstill->kind == STANDSTILL_ABSENT)
    return is_absent(member, standstill->number) && (hypothesis->strength == BEHIND_BUT_WAITING ||
                                                     !member->process->communication->is_waiting);
  const struct profile_operation *own = member_operation(member, standstill->number);
  return own && (own->digest != standstill->operation->digest ||
                 operation_key(own) != operation_key(standstill->operation));
}

// One run's processes, by rank.
struct run_processes {
  struct process_row **processes;
  size_t count;
};

// With no operations to compare, all that can be known is that a rank is stuck and that no other
// does anything.
static struct hypothesis silence_in(struct run_processes run) {
  const struct in_progress_row *stuck = NULL;
  size_t communicating = 0;
  for (size_t i = 0; i < run.count; i++) {
    const struct process_row *process = run.processes[i];
    if (!process->communication) continue;
    communicating++;
    double unused_ms = process->window_start_ms + process->totals.wall_ms -
                       history_last_work_ms(&process->history);
    if (!has_ended(process) &&
        smaller(process->communication->quiet_ms, unused_ms) < LEAST_STILL_MS / 2.0)
      return (struct hypothesis){0};
    const struct in_progress_row *call = process->communication->call;
    if (is_communicating(process) && call->is_stuck && (!stuck || call->for_ms > stuck->for_ms))
      stuck = call;
  }
  if (!stuck || communicating < 2) return (struct hypothesis){0};
  return (struct hypothesis){{.run_index = stuck->process->run_index,
                              .kind = STANDSTILL_UNEXPLAINED,
                              .for_ms = stuck->for_ms,
                              .waiting = stuck->process},
                             .strength = BEHIND};
}

static int by_rank(const void *first, const void *second) {
  const struct standstill_rank *a = first, *b = second;
  return (a->rank > b->rank) - (a->rank < b->rank);
}

// Without a launcher, a process goes by its number in the communicator.
static void add_standstill(struct report *report, const struct hypothesis *hypothesis,
                           struct run_processes run) {
  struct arena *arena = &report->arena;
  struct standstill *standstill = arena_copy(arena, &hypothesis->standstill, sizeof *standstill);
  struct map members = {0};
  for (size_t i = 0; hypothesis->communicator && i < hypothesis->communicator->count; i++) {
    struct member *member = hypothesis->communicator->members[i];
    if (!map_get(&members, ID(member->process))) index_put(&members, ID(member->process), member);
  }
  for (size_t i = 0; i < run.count; i++) {
    const struct process_row *process = run.processes[i];
    const struct member *member = map_get(&members, ID(process));
    struct standstill_rank standing = {
        process, process->rank < 0 && member ? member->number : process->rank,
        member ? member_operation(member, standstill->number) : NULL};
    if (!process->communication || (standing.rank < 0 && !member)) continue;
    struct standstill_rank *kept = arena_copy(arena, &standing, sizeof standing);
    if (hypothesis->communicator ? member && is_suspect(hypothesis, member)
                                 : !is_communicating(process))
      LIST_ADD(arena, standstill->suspects, kept);
    else
      LIST_ADD(arena, standstill->others, kept);
  }
  map_clear(&members);
  LIST_SORT(standstill->suspects, by_rank);
  LIST_SORT(standstill->others, by_rank);
  if (standstill->suspects.count || !hypothesis->communicator)
    LIST_ADD(arena, report->collectives.standstills, standstill);
}

static void prefer(struct hypothesis *best, struct hypothesis other) {
  if (other.strength > best->strength ||
      (other.strength == best->strength && other.standstill.for_ms > best->standstill.for_ms))
    *best = other;
}

// A rank that waits while the rest of its job works is not stuck.
static void clear_stuck_calls(struct run_processes run) {
  size_t communicating = 0;
  for (size_t i = 0; i < run.count; i++) communicating += !!run.processes[i]->communication;
  for (size_t i = 0; communicating > 1 && i < run.count; i++)
    if (is_communicating(run.processes[i])) run.processes[i]->communication->call->is_stuck = false;
}

void find_standstills(struct report *report, struct communicator_members *const *communicators,
                      size_t count) {
  for (size_t i = 0; i < count; i++) mark_waiting(communicators[i]);
  struct process_row **processes = report->processes.rows;
  for (size_t first = 0, end = 0, next = 0; first < report->processes.count; first = end) {
    size_t run_index = processes[first]->run_index;
    while (end < report->processes.count && processes[end]->run_index == run_index) end++;
    struct run_processes run = {processes + first, end - first};
    struct hypothesis best = {0};
    size_t first_communicator = next;
    for (; next < count && communicators[next]->members[0]->process->run_index == run_index;
         next++) {
      prefer(&best, mismatch_in(communicators[next]));
      prefer(&best, absence_in(communicators[next], LEAST_STILL_MS));
    }
    // The wait that is the cause may have begun later than the one that was noticed.
    for (size_t i = first_communicator; best.strength && best.strength < BEHIND && i < next; i++)
      prefer(&best, absence_in(communicators[i], 0));
    if (!best.strength) best = silence_in(run);
    if (best.strength)
      add_standstill(report, &best, run);
    else
      clear_stuck_calls(run);
  }
}

const struct standstill *standstill_of_run(const struct report *report, size_t run_index) {
  LIST_EACH (standstill, report->collectives.standstills)
    if (standstill->run_index == run_index) return standstill;
  return NULL;
}
