#include "preload/python/frames.h"

#include <sys/param.h>

#include "preload/record/gaps.h"
#include "report/support/hash.h"

// Further out only the user's own frames are kept, so that a deep library cannot crowd them out.
enum { ALWAYS_KEPT = 64 };

enum { READS_BEFORE_TRUST = 8, LONGEST_TRUST = 255 };

__attribute__((cold)) static void note_shutdown(void) {
  GAP_RECORD_ONCE("python_shutting_down", "a daemon thread made calls while Python was shutting "
                                          "down, and their stacks have no Python frames");
}

// The thread that shuts Python down frees the other threads' states, even while they run.
static inline bool is_abandoned(const struct python *python, const void *thread) {
  const void *finalizing = __atomic_load_n(python->finalizing, __ATOMIC_ACQUIRE);
  if (LIKELY(!finalizing) || finalizing == thread) return false;
  note_shutdown();
  return true;
}

static const void *innermost_frame(const struct python *python, const void *thread) {
  const struct python_layout *layout = &python->layout;
  if (is_abandoned(python, thread)) return NULL;
  const void *frame =
      __atomic_load_n(&FIELD(void *, thread, layout->thread.frame), __ATOMIC_ACQUIRE);
  // What was read may have been freed just before.
  if (is_abandoned(python, thread)) return NULL;
  return layout->thread.has_cframe ? FIELD(void *, frame, layout->thread.cframe_frame) : frame;
}

// Negative for a frame that a traceback would not show: a helper's, or one still being set up.
static ptrdiff_t instruction_of(const struct python_layout *layout, const void *frame,
                                const char *code) {
  if (layout->entry == ENTRY_EVERY_FRAME) return FIELD(int, frame, layout->frame.instruction);
  ptrdiff_t instruction =
      (FIELD(char *, frame, layout->frame.instruction) - (code + layout->code.size)) /
      INSTRUCTION_SIZE;
  bool has_started = instruction >= FIELD(int, code, layout->code.first_traceable) ||
                     FIELD(char, frame, layout->frame.owner) == OWNER_GENERATOR;
  return has_started ? instruction : -1;
}

static const char *code_of(const struct python_layout *layout, const void *frame) {
  return (const char *)(FIELD(uintptr_t, frame, layout->frame.code) & ~(uintptr_t)REFERENCE_TAGS);
}

static const struct python_place *place_of_frame(const struct python *python, const void *frame,
                                                 struct place_cache *places) {
  const struct python_layout *layout = &python->layout;
  const char *code = code_of(layout, frame);
  if (!code || FIELD(void *, code, OBJECT_TYPE) != python->code_type) return NULL;
  ptrdiff_t instruction = instruction_of(layout, frame, code);
  if (instruction < 0) return NULL;
  return place_of(places, layout, code, instruction) ?: &place_left_out;
}

static bool is_shim(const struct python_layout *layout, const void *frame) {
  return layout->entry == ENTRY_SHIM && FIELD(char, frame, layout->frame.owner) >= OWNER_FIRST_SHIM;
}

static bool is_entry(const struct python_layout *layout, const void *frame) {
  return layout->entry == ENTRY_EVERY_FRAME ||
         (layout->entry == ENTRY_FLAG && FIELD(bool, frame, layout->frame.is_entry));
}

// Returns the hash, with the frame in it if that was kept.
static uint64_t keep(struct python_frames *frames, struct python_frame frame, uint64_t hash) {
  size_t count = frames->count;
  if (UNLIKELY(count >= ALWAYS_KEPT) &&
      (frame.place->is_installed || count == PYTHON_DEPTH_LIMIT - 1)) {
    if (frames->frame[count - 1].place == &place_left_out) return hash;
    frame.place = &place_left_out;
  }
  frames->frame[frames->count++] = frame;
  return hash_pair(hash, frame.place->identity);
}

uint64_t python_frames_read(const struct python *python, struct python_frames *frames) {
  const struct python_layout *layout = &python->layout;
  frames->count = 0;
  const void *thread = python->thread_state();
  const void *frame = thread ? innermost_frame(python, thread) : NULL;
  if (!frame) return 0;
  places_begin_walk(&frames->places);
  uint64_t hash = 0;
  for (size_t loop = 0; frame && frames->count < PYTHON_DEPTH_LIMIT;
       frame = FIELD(void *, frame, layout->frame.previous)) {
    if (is_shim(layout, frame)) {
      loop++;
      continue;
    }
    const struct python_place *place = place_of_frame(python, frame, &frames->places);
    if (place)
      hash = keep(frames, (struct python_frame){place, code_of(layout, frame), loop}, hash);
    loop += is_entry(layout, frame);
    // Shutting down leaves a running thread's frames in place, but in the end frees their names.
    if (is_abandoned(python, thread)) return frames->count = 0;
  }
  return hash;
}

// A hash of the instruction addresses of the innermost `depth` frames.
INLINED uint64_t fingerprint_of(const struct python_layout *layout, const void *frame,
                                size_t depth) {
  enum { AHEAD = 768 };
  const uint64_t odd = 0x9e3779b97f4a7c15U;
  size_t previous = layout->frame.previous, instruction = layout->frame.instruction;
  uint64_t sum = 1;
  if (layout->entry == ENTRY_EVERY_FRAME)
    for (; frame && depth--; frame = FIELD(void *, frame, previous))
      sum = hash_pair(sum + FIELD(int, frame, instruction), (uintptr_t)code_of(layout, frame));
  else
    for (; frame && depth--; frame = FIELD(void *, frame, previous)) {
      // Callers' frames lie just below. Without this, each would be a cache miss that waits for the
      // last.
      __builtin_prefetch((const void *)((uintptr_t)frame - AHEAD));
      __builtin_prefetch((const void *)((uintptr_t)frame - AHEAD - 64));
      sum = sum * odd + FIELD(uintptr_t, frame, instruction);
    }
  return hash_pair(sum, 0);
}

static void find_lead(const struct python_layout *layout, const void *innermost,
                      struct python_chain *chain) {
  const void *frame = innermost;
  size_t depth = 1;
  for (; frame && code_of(layout, frame) != chain->checks[0].code; depth++)
    frame = FIELD(void *, frame, layout->frame.previous);
  chain->lead_depth = frame ? depth : 0;
  chain->lead_fingerprint = fingerprint_of(layout, innermost, depth);
}

// False if there are more frames to check than a chain has room for.
static bool choose_checks(const struct python_frames *frames, struct python_chain *chain) {
  size_t count = 0;
  bool has_lead = false;
  for (const struct python_frame *each = frames->frame; each < frames->frame + frames->count;
       each++) {
    const struct python_place *place = each->place;
    if (place == &place_left_out || place->is_installed || (has_lead && !place->is_top_level))
      continue;
    if (count == PYTHON_CHAIN_CHECKS) return false;
    chain->checks[count++] = (struct python_check){each->code, place};
    has_lead = true;
  }
  if (count < PYTHON_CHAIN_CHECKS) chain->checks[count].code = NULL;
  return true;
}

OUT_OF_LINE static void read_chain(const struct python *python, struct python_frames *frames,
                                   const void *frame, uint64_t fingerprint) {
  struct python_chain *chain = &frames->chains[fingerprint % PYTHON_CHAINS];
  uint64_t key = python_frames_read(python, frames);
  if (chain->fingerprint != fingerprint || chain->key != key) chain->agreed = 0;
  if (chain->agreed < READS_BEFORE_TRUST + LONGEST_TRUST) chain->agreed++;
  chain->fingerprint = fingerprint;
  chain->key = key;
  chain->evictions = frames->places.evictions;
  chain->skips = chain->lead_depth = 0;
  if (chain->agreed <= READS_BEFORE_TRUST || !key || !choose_checks(frames, chain)) return;
  chain->skips = MIN(4 * (chain->agreed - READS_BEFORE_TRUST), LONGEST_TRUST);
  if (chain->checks[0].code) find_lead(&python->layout, frame, chain);
}

// Frames at the same addresses as before are the same lines, unless code was freed and other code
// took its place. We check for that on every use, but only for the line that a report leads with
// and for the top-level code of a script or a cell. The other callers are read again ever more
// rarely.
static bool is_trusted(const struct python *python, const struct python_frames *frames,
                       const struct python_chain *chain) {
  if (!chain->skips || chain->evictions != (uint32_t)frames->places.evictions) return false;
  for (size_t i = 0; i < PYTHON_CHAIN_CHECKS && chain->checks[i].code; i++)
    if (!place_is_current(chain->checks[i].place, &python->layout, chain->checks[i].code))
      return false;
  return true;
}

struct python_key python_frames_key(const struct python *python, struct python_frames *frames,
                                    enum python_sharing sharing) {
  const struct python_chain *shared = frames->shared;
  frames->shared = NULL;
  const void *thread = python->thread_state();
  // A thread that slept through Python's shutdown finds its state gone; record the gap for it too.
  if (UNLIKELY(!thread) && frames->thread) is_abandoned(python, frames->thread);
  const void *frame = thread ? innermost_frame(python, thread) : NULL;
  if (!frame) return (struct python_key){0};
  frames->thread = thread;
  if (sharing == PYTHON_TAKE_SHARE && shared && frame == frames->shared_frame &&
      (uint32_t)fingerprint_of(&python->layout, frame, shared->lead_depth) ==
          shared->lead_fingerprint)
    return (struct python_key){shared->key, shared->fingerprint};

  uint64_t fingerprint = fingerprint_of(&python->layout, frame, SIZE_MAX);
  if (is_abandoned(python, thread)) return (struct python_key){0};
  struct python_chain *chain = &frames->chains[fingerprint % PYTHON_CHAINS];
  if (LIKELY(chain->fingerprint == fingerprint && is_trusted(python, frames, chain)))
    chain->skips--;
  else
    read_chain(python, frames, frame, fingerprint);
  if (sharing == PYTHON_SHARE && chain->lead_depth) {
    frames->shared = chain;
    frames->shared_frame = frame;
  }
  return (struct python_key){chain->key, fingerprint};
}
