// The descriptor of NCCL, and its handlers.

#include "nccl_functions.h"
#include "preload/record/gaps.h"
#include "report/support/hash.h"

enum { NCCL_INVALID_USAGE = 5, NCCL_IN_PROGRESS = 7 };

const struct api nccl_api = {
    .name = "nccl",
    .libraries = (struct library *const[]){&nccl_library, NULL},
    .runtime_modules = "libnccl.so* librccl.so*",
};
API_REGISTER(nccl_api);

int nccl_missing(const char *symbol) {
  gap_record("nccl_missing_function", "the program called %s, which its NCCL lacks", symbol);
  return NCCL_INVALID_USAGE;
}

// A communicator that does not block answers "in progress".
static bool has_failed(int result) { return result && result != NCCL_IN_PROGRESS; }

static uint64_t bytes_of(size_t count, int type) {
  // Integers of 8, 32 and 64 bits, signed and not; half, float, double, bfloat16; two of 8 bits.
  static const uint8_t sizes[] = {1, 1, 4, 4, 8, 8, 2, 4, 8, 2, 1, 1};
  if (LIKELY((size_t)type < sizeof sizes)) return count * sizes[type];
  GAP_RECORD_ONCE("nccl_unknown_type", "calls with NCCL's datatype %d add no bytes", type);
  return 0;
}

static struct communicator *communicator_of(const void *comm) {
  return communicator_find((uintptr_t)comm);
}

static void joined(const void *comm, const struct nccl_unique_id *ids, int id_count, int rank,
                   int size) {
  if (!comm || id_count < 1) return;
  struct membership membership = {hash_bytes(ids, sizeof *ids, 0) ?: 1, rank, size, false};
  communicator_add(&nccl_api, (uintptr_t)comm, membership);
}

// Inside a group, or without blocking, NCCL makes it later, and it stays unknown.
static void split_off(const void *parent, void *const *made, int colour) {
  const struct communicator *known = communicator_of(parent);
  if (!known || !made || !*made) return;
  struct membership membership = {communicator_child_id(known, colour), -1, 0, false};
  communicator_add(&nccl_api, (uintptr_t)*made, membership);
}

#include "nccl_handlers.inc"
