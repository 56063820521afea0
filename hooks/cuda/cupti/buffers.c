#include "hooks/cuda/cupti/buffers.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "hooks/common/stream_api.h"
#include "hooks/cuda/cupti/expected.h"
#include "hooks/cuda/cupti/ordering.h"
#include "hooks/cuda/cupti/records.h"
#include "preload/clock.h"
#include "preload/record/call.h"
#include "preload/record/gaps.h"

enum {
  // About 2,400 kernels. A buffer comes back only once all of its commands have finished, so under
  // steady load a larger one would keep live views waiting.
  BUFFER_SIZE = 512 << 10,
  SPARE_BUFFERS = 4,
  RESERVE_BUFFERS = 8,
  RESERVE_SIZE = 8 << 10,
  MOST_WITHOUT_TIMES = 64, // in one buffer; with more, CUPTI's timestamps have failed for good
  LONGEST_HELD_MS = 1000,  // completions wait this long for earlier ones in other buffers
};

static PER_PROCESS const struct cupti *source;
static PER_PROCESS uint8_t *_Atomic spares[SPARE_BUFFERS];
static PER_PROCESS atomic_size_t lent, unfinished;
static PER_PROCESS atomic_bool forcing;

// For when memory has run out: before 12.9, CUPTI can crash if it gets no buffer.
static _Alignas(8) uint8_t reserve[RESERVE_BUFFERS][RESERVE_SIZE];
static PER_PROCESS atomic_bool reserve_lent[RESERVE_BUFFERS];

static uint8_t *take_reserve(void) {
  cuda_stream_state.profiled = false;
  for (size_t i = 0; i < RESERVE_BUFFERS; i++)
    if (!atomic_exchange(&reserve_lent[i], true)) return reserve[i];
  return NULL;
}

// Runs inside the program's launch, where fresh pages would cost a fault each.
static void lend_buffer(uint8_t **buffer, size_t *size, size_t *most_records) {
  int saved_errno = errno;
  *buffer = NULL;
  for (size_t i = 0; i < SPARE_BUFFERS && !*buffer; i++)
    *buffer = atomic_exchange(&spares[i], NULL);
  if (!*buffer) *buffer = calloc(1, BUFFER_SIZE);
  *size = *buffer ? BUFFER_SIZE : (*buffer = take_reserve()) ? RESERVE_SIZE : 0;
  *most_records = 0;
  if (*buffer) lent++;
  errno = saved_errno;
}

static void keep_or_free(uint8_t *buffer, size_t filled) {
  memset(buffer, 0, filled);
  size_t place = ((uintptr_t)buffer - (uintptr_t)reserve) / RESERVE_SIZE;
  if (place < RESERVE_BUFFERS) {
    reserve_lent[place] = false;
    return;
  }
  for (size_t i = 0; i < SPARE_BUFFERS && buffer; i++) buffer = atomic_exchange(&spares[i], buffer);
  free(buffer);
}

static void note_dropped(bool lost_here) {
  size_t dropped = 0;
  source->cuptiActivityGetNumDroppedRecords(NULL, 0, &dropped);
  if (dropped || lost_here)
    gap_record("cupti_dropped_records", "some CUDA commands have no device time: their records "
                                        "were incomplete, or there was no memory for them");
}

// Runs on CUPTI's own thread, or on one that flushes.
static void take_buffer_back(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                             size_t filled) {
  (void)context, (void)stream, (void)size;
  if (!source || !buffer) return; // in a forked child, the records are the parent's
  int saved_errno = errno;
  struct call_context outer = own_work_begin();
  struct records_missed missed = records_read(source, buffer, filled, forcing);
  unfinished += missed.unfinished;
  note_dropped(missed.lost);
  if (missed.without_times > MOST_WITHOUT_TIMES &&
      atomic_exchange(&cuda_stream_state.profiled, false))
    gap_record("cupti_lost_times", BY_EVENTS_FROM_HERE "CUPTI's records came without times");
  keep_or_free(buffer, filled);
  lent--;
  call_context_restore(outer);
  errno = saved_errno;
}

CUptiResult buffers_offer(const struct cupti *cupti) {
  source = cupti;
  return cupti->cuptiActivityRegisterCallbacks(lend_buffer, take_buffer_back);
}

bool buffers_are_lent(void) { return lent; }

// The date before which no command can start whose record is still to come.
static uint64_t settled_until(void) {
  uint64_t now = ticks_now(), oldest = expected_oldest(now - ticks_in_ms(LONGEST_HELD_MS));
  struct timespec date;
  if (oldest >= now || clock_gettime(CLOCK_REALTIME, &date)) return UINT64_MAX;
  uint64_t age_ns = (uint64_t)((double)(now - oldest) * 1e9 / (double)ticks_in_ms(1000));
  return date.tv_sec * 1000000000ULL + date.tv_nsec - age_ns;
}

void buffers_flush(void) {
  uint64_t began = ticks_now();
  source->cuptiActivityFlushAll(0);
  if (lent) return ordering_release(settled_until());
  expected_forget(began);
  ordering_release(UINT64_MAX);
}

size_t buffers_drain(unsigned timeout_ms) {
  uint64_t deadline = ticks_now() + ticks_in_ms(timeout_ms);
  for (buffers_flush(); lent && ticks_now() < deadline; buffers_flush())
    nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
  forcing = true;
  source->cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  ordering_release(UINT64_MAX);
  note_dropped(false);
  return unfinished;
}
