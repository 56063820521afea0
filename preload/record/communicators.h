// The groups in which ranks communicate, and the collectives that this process entered in each.
#pragma once

#include "preload/api.h"
#include "report/format/collectives.h"

// The program serialises its calls on one communicator, so these functions take no lock for them.
struct communicator;

struct membership {
  uint64_t id; // every member computes the same id by itself; not 0
  int member, size;
  bool is_world;
};

void communicator_add(const struct api *api, uintptr_t handle, struct membership membership);
void communicator_remove(uintptr_t handle);

// NULL for a communicator whose creation was not seen, or whose members cannot agree on an id.
struct communicator *communicator_find(uintptr_t handle);

// The id of a communicator that the latest operation made from `parent`. `part` tells siblings
// apart.
uint64_t communicator_child_id(const struct communicator *parent, uint64_t part);

void communicator_enter(struct communicator *communicator, struct profile_operation operation,
                        uint64_t tick);

// Undoes the latest operation, which the library refused.
void communicator_take_back(struct communicator *communicator);

// Writes the communicators that were made before the profile began into the profile.
void communicators_write_held(void);
