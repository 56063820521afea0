// From a kernel's handle to its work row on a device, without a lock.
#pragma once

#include "preload/record/handle_cache.h"
#include "preload/record/work.h"

// Kept with a handle. Zero it when the handle comes to mean another kernel.
struct kernel_rows {
  struct work *_Atomic first; // the row for the first device that the kernel ran on
};

// NULL if the row is not known yet: then look it up, and pass it to kernel_row_keep.
static inline struct work *kernel_row(struct kernel_rows *rows, struct thread *thread,
                                      const struct device *device) {
  struct work *first = atomic_load_explicit(&rows->first, memory_order_acquire);
  // A work lasts as long as the process, so what is cached under it never goes stale.
  return LIKELY(!first || first->device == device) ? first
                                                   : *handle_cache_slot(thread, first, device);
}

static inline struct work *kernel_row_keep(struct kernel_rows *rows, struct thread *thread,
                                           const struct device *device, struct work *work) {
  struct work *first = NULL;
  if (!atomic_compare_exchange_strong(&rows->first, &first, work))
    *handle_cache_slot(thread, first, device) = work;
  return work;
}
