// The figures of memory in the profile: by site, by API, by device and over time, with their peaks.
#pragma once

#include "preload/record/allocations.h"
#include "preload/record/growth.h"

// Guards these figures and the books of allocations.c. Hold it for all but ledger_name_holders.
extern struct lock ledger_lock;

struct account {
  struct profile_allocations *row;
  struct profile_api *api;
  struct profile_usage *device_usage; // or NULL
  enum memory_kind kind;
  profile_ref ref; // of the row
  struct growth growth;
};

// NULL if memory ran out.
struct account *ledger_account(const struct call *call, const struct memory *memory,
                               profile_ref stack);

// An allocation, a free, and a free that failed after all.
void ledger_charge(struct account *account, uint64_t bytes);
void ledger_credit(const struct account *account, uint64_t bytes);
void ledger_undo_credit(const struct account *account, uint64_t bytes);

// Puts the present level of memory on the series and the timeline.
void ledger_mark(struct thread *thread, const struct account *account, uint64_t tick);

void ledger_name_holders(struct profile_failure *failure);
