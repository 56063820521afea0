#include "preload/sampler/stacks.h"

#include "preload/record/gaps.h"
#include "preload/route/linker.h"
#include "preload/sampler/python.h"
#include "preload/stack/modules.h"
#include "preload/stack/stack.h"
#include "report/support/hash.h"

// A running thread is caught at ever new instructions. To keep the profile small, stacks after the
// first WHOLE_STACKS start at the innermost frame's caller, and after STACK_LIMIT no new stack is
// stored.
enum { WHOLE_STACKS = 512, STACK_LIMIT = 4096 };

static PER_PROCESS struct map known; // references, by a hash of the addresses and lines

static profile_ref store(const uintptr_t *addresses, size_t count, const struct python *python) {
  static struct profile_frame frames[NATIVE_DEPTH_LIMIT + SAMPLED_PYTHON_DEPTH];
  profile_ref interpreter = python ? modules_locate((char *)python->loop_start + 1).source : 0;
  size_t depth = 0;
  for (size_t i = 0; i < count; i++) {
    if (linker_is_ours((const void *)addresses[i])) continue;
    frames[depth] = modules_locate((const void *)addresses[i]);
    if (python && frames[depth].source == interpreter) break;
    depth++;
  }
  if (python) depth += python_sample_store(frames + depth);
  return depth ? stack_of_frames(frames, depth) : 0;
}

static profile_ref find_or_store(const uintptr_t *addresses, size_t count,
                                 const struct python *python, size_t limit) {
  uint64_t seed = hash_pair(modules_generation(), python ? python_sample_key() : 0);
  uint64_t key = hash_bytes(addresses, count * sizeof *addresses, seed);
  profile_ref ref = (uintptr_t)map_get(&known, key);
  if (!ref && known.count < limit && (ref = store(addresses, count, python)))
    map_put(&known, key, (void *)(uintptr_t)ref);
  return ref;
}

profile_ref sampled_stack(const struct native_stack *native, const struct python *python) {
  bool can_shorten = !python && native->count > 1 && native->is_of_running;
  profile_ref ref = find_or_store(native->addresses, native->count, python,
                                  can_shorten ? WHOLE_STACKS : STACK_LIMIT);
  if (!ref && can_shorten)
    ref = find_or_store(native->addresses + 1, native->count - 1, NULL, STACK_LIMIT);
  if (!ref && known.count >= STACK_LIMIT)
    GAP_RECORD_ONCE("sampling_too_many_stacks",
                    "host samples were taken at more than %d stacks; those at later ones have none",
                    STACK_LIMIT);
  return ref;
}
