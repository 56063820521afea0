// The stretches in which a device ran nothing, each with the site of the command that ended it.
// Commands of different queues are reported out of order, and a late one splits what looked idle.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "report/format/profile.h"

enum { IDLE_STRETCHES = 8192 };

struct idle_stretch {
  uint64_t start, end;
  uint64_t submitted; // when the command after the stretch was submitted, on the device's clock
  profile_ref site;
  float stands_for; // see struct submission; negative if skipped commands may have run in it
};

// Zeroed, it is empty. Only the newest stretches are kept.
struct idle_time {
  uint64_t first_start, last_end;
  struct idle_stretch leading; // what would lead up to the first command
  uint64_t forgotten_before;
  bool estimated; // a command was reported from before `forgotten_before`
  size_t count;
  struct idle_stretch stretches[IDLE_STRETCHES];
};

// Called for each stretch that is added (+1) and each that is removed (-1).
typedef void idle_listener(void *context, const struct idle_stretch *stretch, int sign);

// Adds a command that ran from `before.end` to `end`. `before` describes the idle stretch that
// would lead up to the command; its start is ignored. Returns by how much the active time grew.
uint64_t idle_time_add(struct idle_time *idle, struct idle_stretch before, uint64_t end,
                       idle_listener *listener, void *context);
