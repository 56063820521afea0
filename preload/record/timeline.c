#include "preload/record/timeline.h"

#include <linux/mman.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "preload/store/store.h"

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23 // Linux 5.14; older kernels refuse it, which does no harm
#endif

// Asked of the kernel once in a while only: a block is filled every few microseconds at worst.
static void name_owner(struct profile_block *block, const struct profile_block *previous) {
  enum { BLOCKS_BETWEEN_ASKING = 64 };
  if (previous->tid && block->sequence % BLOCKS_BETWEEN_ASKING) {
    block->tid = previous->tid;
    memcpy(block->thread_name, previous->thread_name, sizeof block->thread_name);
  } else {
    block->tid = thread_id();
    prctl(PR_GET_NAME, block->thread_name);
  }
}

static struct profile_block *take_oldest_block(struct profile_header *header) {
  enum { BLOCKS_MAPPED_AHEAD = 64 };
  size_t count = header->timeline_size / sizeof(struct profile_block);
  struct profile_block *ring = (void *)((char *)header + header->timeline_offset);
  for (size_t tried = 0; tried < count; tried++) {
    uint64_t taken = __atomic_fetch_add(&header->timeline_blocks_taken, 1, __ATOMIC_RELAXED);
    struct profile_block *block = &ring[taken % count];
    // One call for many pages costs less than a fault for each. It changes none of their bytes.
    if (taken + BLOCKS_MAPPED_AHEAD <= count && taken % BLOCKS_MAPPED_AHEAD == 0)
      madvise(block, BLOCKS_MAPPED_AHEAD * sizeof *block, MADV_POPULATE_WRITE);
    if (__atomic_exchange_n(&block->held, 1, __ATOMIC_ACQUIRE)) continue;
    uint16_t dropped = __atomic_exchange_n(&block->count, 0, __ATOMIC_ACQ_REL);
    __atomic_fetch_add(&header->timeline_dropped_events, dropped, __ATOMIC_RELAXED);
    block->sequence = (uint32_t)(taken + 1) ?: 1;
    return block;
  }
  if (count) __atomic_fetch_add(&header->timeline_dropped_events, 1, __ATOMIC_RELAXED);
  return NULL;
}

SLOW_PATH struct profile_block *timeline_next_block(struct thread *thread) {
  static const struct profile_block none;
  struct profile_block *block = take_oldest_block(store_header());
  if (block) name_owner(block, thread->timeline_block ?: &none);
  timeline_leave(thread);
  return thread->timeline_block = block;
}

void timeline_leave(struct thread *thread) {
  if (thread->timeline_block) __atomic_store_n(&thread->timeline_block->held, 0, __ATOMIC_RELEASE);
  thread->timeline_block = NULL;
}
