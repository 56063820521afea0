// A device's work rows for transfers, kept so that a copy takes no lock to find its own.
#pragma once

#include "preload/record/commands.h"

// Zeroed, it is empty.
struct transfer_rows {
  struct work *_Atomic by_kind[WORK_KIND_COUNT];
};

// `api` and `device`, which may be NULL, must be the same in every call for one `rows`.
static inline struct work *transfer_row(struct transfer_rows *rows, const struct api *api,
                                        struct device *device, enum work_kind kind) {
  struct work *work = atomic_load_explicit(&rows->by_kind[kind], memory_order_acquire);
  if (UNLIKELY(!work)) rows->by_kind[kind] = work = work_of_transfer(api, device, kind);
  return work;
}
