// The groups in which ranks communicate, and the collectives that this process entered in each.
#pragma once

#include "preload/api.h"
#include "report/format/collectives.h"

// The program orders its calls on one communicator, so these take no lock for them.
struct communicator;

struct membership {
  uint64_t id; // that all members arrive at by themselves; not 0
  int member, size;
  bool is_world;
};

void communicator_add(const struct api *api, uintptr_t handle, struct membership membership);
void communicator_remove(uintptr_t handle);

// NULL for one whose creation was not seen, or whose members cannot agree on an id.
struct communicator *communicator_find(uintptr_t handle);

// For one that the latest operation made from `parent`. `part` tells its siblings apart.
uint64_t communicator_child_id(const struct communicator *parent, uint64_t part);

void communicator_enter(struct communicator *communicator, struct profile_operation operation,
                        uint64_t tick);

// The library refused the latest operation.
void communicator_take_back(struct communicator *communicator);

// Puts those from before the profile began in it.
void communicators_write_held(void);
