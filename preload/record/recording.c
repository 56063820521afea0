#include "preload/record/recording.h"

#include "preload/housekeeping.h"
#include "preload/options.h"
#include "preload/record/communication.h"
#include "preload/record/gaps.h"
#include "preload/record/thread_record.h"
#include "preload/store/store.h"

enum { HEARTBEAT_MS = 200 };

static PER_PROCESS struct lock begin_lock, api_lock;
static PER_PROCESS atomic_bool begun;
static PER_PROCESS struct profile_api *_Atomic api_records[API_LIMIT];

static void note_what_is_off(void) {
  if (!options.device_time)
    gap_record("device_time_off", "device times are switched off by GPUTRACE_DEVICE_TIME");
  if (options.timeline_bytes && !store_header()->timeline_size && store_path())
    gap_record("timeline_no_space", "there was no room for the timeline; ask for a smaller one");
}

static void begin(void *unused) {
  (void)unused;
  lock_take(&begin_lock);
  bool first = !begun;
  if (first) {
    store_open();
    note_what_is_off();
    begun = true;
  }
  lock_drop(&begin_lock);
  if (!first) return;
  calls_write_held();
  gaps_write_held();
  communication_write_held();
  housekeeping_add_isolated(heartbeat, HEARTBEAT_MS);
}

SLOW_PATH void recording_begin(void) {
  if (UNLIKELY(!atomic_load_explicit(&begun, memory_order_acquire))) with_stack_room(begin, NULL);
}

bool recording_hold(void (*hold)(const void *data), const void *data) {
  if (LIKELY(atomic_load_explicit(&begun, memory_order_acquire))) return false;
  lock_take(&begin_lock);
  bool held = !begun;
  if (held) hold(data);
  lock_drop(&begin_lock);
  return held;
}

SLOW_PATH struct profile_api *api_record(const struct api *api) {
  struct profile_api *_Atomic *record = &api_records[api_index(api)];
  if (LIKELY(*record)) return *record;
  recording_begin();
  lock_take(&api_lock);
  if (!*record)
    *record = STORE_ADD(RECORD_API, profile_api, .name = store_text(api->name),
                        .runtime_modules = store_text(api->runtime_modules),
                        .runtime_functions = store_text(api->runtime_functions),
                        .pool_keepers = store_text(api->pool_keepers));
  lock_drop(&api_lock);
  return *record;
}

SLOW_PATH struct profile_counters *counters_add_row(struct thread *thread, const struct api *api) {
  return thread->counters[api_index(api)] =
             STORE_ADD(RECORD_COUNTERS, profile_counters, .api = store_ref(api_record(api)),
                       .thread = thread->number);
}
