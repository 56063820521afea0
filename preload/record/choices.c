#include "preload/record/choices.h"

#include <stdlib.h>

#include "preload/options.h"
#include "preload/python/interpreter.h"
#include "preload/record/clues.h"
#include "preload/record/device_state.h"
#include "preload/record/recording.h"
#include "preload/route/linker.h"
#include "preload/stack/modules.h"
#include "preload/stack/stack.h"
#include "preload/stack/unwinder.h"
#include "preload/store/store.h"

enum { DEPTH_LIMIT = 48, LISTING_LIMIT = 64 };

// A listing comes before there is a profile to store its stack in, so the addresses are held here.
struct listing {
  const struct function *function;
  size_t first, count;
  void *addresses[DEPTH_LIMIT];
  struct profile_frame frames[DEPTH_LIMIT];
};

static PER_PROCESS struct {
  struct listing *_Atomic held[CLUE_KIND_COUNT];
  atomic_uint listings;
  atomic_bool has_gpus[API_LIMIT];
  struct lock lock;
  struct map chosen;
} choices;

static void hold(const struct call *call, enum clue_kind kind) {
  struct listing *listing = choices.listings++ < LISTING_LIMIT ? calloc(1, sizeof *listing) : NULL;
  if (!listing) return;
  listing->function = call->outermost->function;
  struct stack_bounds bounds = unwinder_thread_bounds();
  if (options.stacks != STACKS_NONE)
    listing->count = unwinder_walk(listing->addresses, DEPTH_LIMIT, &bounds);
  while (listing->first < listing->count &&
         listing->addresses[listing->first] != call->outermost->caller)
    listing->first++;
  if (listing->first == listing->count) {
    listing->addresses[0] = (void *)call->outermost->caller;
    listing->first = 0;
    listing->count = 1;
  }
  free(atomic_exchange(&choices.held[kind], listing));
}

SLOW_PATH void gpu_not_found(const struct call *call) { hold(call, CLUE_GPU_NOT_FOUND); }

SLOW_PATH void listed_no_gpu(const struct call *call) { hold(call, CLUE_LISTED_NO_GPU); }

// Python's frames are gone by now, so a script is shown at the line that made its context.
static profile_ref stack_of_listing(struct listing *listing, profile_ref context_stack) {
  uint32_t depth = 0;
  for (size_t i = listing->first; i < listing->count; i++) {
    if (python_hosted && python_loop_holds(python_hosted, listing->addresses[i]))
      return context_stack;
    if (!linker_is_ours(listing->addresses[i]))
      listing->frames[depth++] = modules_locate(listing->addresses[i]);
  }
  return stack_of_frames(listing->frames, depth);
}

static void write_held(enum clue_kind kind, profile_ref context_stack) {
  struct listing *listing = atomic_exchange(&choices.held[kind], NULL);
  if (!listing) return;
  profile_ref stack = stack_of_listing(listing, context_stack);
  (void)STORE_ADD(RECORD_CLUE, profile_clue, .kind = kind, .stack = stack,
                  .api = store_ref(api_record(listing->function->library->api)),
                  .function = store_text(listing->function->name));
  free(listing);
}

SLOW_PATH void device_chosen(const struct call *call, struct device *device) {
  if (!device) return;
  lock_take(&choices.lock);
  bool is_first = !map_get(&choices.chosen, (uintptr_t)device) &&
                  map_put(&choices.chosen, (uintptr_t)device, device);
  lock_drop(&choices.lock);
  if (!is_first) return;
  profile_ref stack = clue_stack(call);
  write_held(CLUE_GPU_NOT_FOUND, stack);
  write_held(CLUE_LISTED_NO_GPU, stack);
  clue_add(call, CLUE_CONTEXT, stack)->subject = store_ref(device->record);
}

SLOW_PATH void host_gpus_record(const struct api *api, unsigned count, const char *name) {
  if (atomic_exchange(&choices.has_gpus[api_index(api)], true)) return;
  profile_ref api_ref = store_ref(api_record(api));
  (void)STORE_ADD(RECORD_CLUE, profile_clue, .kind = CLUE_HOST_GPUS, .api = api_ref, .count = count,
                  .text = store_text(name));
}
