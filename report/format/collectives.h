// The records of communication between ranks.
#pragma once

#include "report/format/profile.h"

// One thread's calls of one function. They are not GPU calls, so the function's calls row counts
// nothing: it only gives a name to a call in progress.
struct profile_collective_calls {
  struct profile_record record;
  profile_ref calls, unused;
  uint64_t count, bytes, ticks;
  uint64_t last_tick; // when the latest was entered; 0 for a function that only polls
};

enum collective_kind {
  COLLECTIVE_NONE,
  COLLECTIVE_BARRIER,
  COLLECTIVE_BROADCAST,
  COLLECTIVE_REDUCE,
  COLLECTIVE_ALL_REDUCE,
  COLLECTIVE_REDUCE_SCATTER,
  COLLECTIVE_SCAN,
  COLLECTIVE_GATHER,
  COLLECTIVE_ALL_GATHER,
  COLLECTIVE_SCATTER,
  COLLECTIVE_ALL_TO_ALL,
  COLLECTIVE_NEIGHBOURS,
  COLLECTIVE_SPLIT, // or any other way to make a communicator from this one
  COLLECTIVE_FINALIZE,
  COLLECTIVE_KIND_COUNT,
};

enum collective_traits {
  COLLECTIVE_QUEUED = 1 << 0, // its call returns without waiting for the other members
  COLLECTIVE_UNEVEN = 1 << 1, // members may give different sizes
};

// All members must enter the same operations, in the same order.
struct profile_operation {
  uint64_t bytes;  // 0 if it is uneven
  uint16_t digest; // of this operation and all earlier ones
  uint8_t kind;    // enum collective_kind
  uint8_t traits;  // enum collective_traits
  int32_t root;    // 0 where there is none
};

enum { PROFILE_OPERATIONS = 64 };

enum communicator_flags {
  COMMUNICATOR_WORLD = 1 << 0, // its members are the job's ranks, in their order
  COMMUNICATOR_FREED = 1 << 1, // the record may then be reused for another communicator
};

// One member's view of a communicator.
struct profile_communicator {
  struct profile_record record;
  profile_ref api;
  uint32_t flags;                   // enum communicator_flags
  uint64_t id;                      // the same in all members; 0 while the record is being reused
  int32_t member, size;             // -1 and 0 where unknown
  uint64_t created_tick, last_tick; // last_tick: when the latest operation was entered
  uint64_t longest_pauses[2];       // between two operations, in ticks; the longest first
  // Operations count from 1, and number n is at n % PROFILE_OPERATIONS. The oldest there may be
  // half written over.
  uint64_t entered;
  struct profile_operation latest[PROFILE_OPERATIONS];
};

_Static_assert(sizeof(struct profile_collective_calls) == 48, "released layout");
_Static_assert(sizeof(struct profile_communicator) == 1096, "released layout");
