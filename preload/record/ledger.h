// The figures of memory in the profile: by site, by API, by device and over time, with their peaks.
#pragma once

#include "preload/record/allocations.h"
#include "preload/record/growth.h"

// Guards these figures and the index of allocations.c. Hold it for every function here except
// ledger_name_holders.
extern struct lock ledger_lock;

struct ledger_account {
  struct profile_allocations *row;
  struct profile_api *api;
  struct profile_usage *device_usage; // or NULL
  enum memory_kind kind;
  profile_ref ref; // of the row
  struct growth growth;
};

// NULL if memory ran out.
struct ledger_account *ledger_account(const struct call *call, const struct memory *memory,
                                      profile_ref stack);

// For an allocation, a free, and a free that failed after all.
void ledger_allocate(struct ledger_account *account, uint64_t bytes);
void ledger_free(const struct ledger_account *account, uint64_t bytes);
void ledger_undo_free(const struct ledger_account *account, uint64_t bytes);

// Adds the bytes that are now live to the series and the timeline.
void ledger_mark(struct thread *thread, const struct ledger_account *account, uint64_t tick);

void ledger_name_holders(struct profile_failure *failure);
