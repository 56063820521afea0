#include "preload/stack/stack.h"

#include <stdlib.h>
#include <string.h>

#include "preload/options.h"
#include "preload/python/weave.h"
#include "preload/record/gaps.h"
#include "preload/route/linker.h"
#include "preload/sampler/sampler.h"
#include "preload/stack/modules.h"
#include "preload/stack/unwinder.h"
#include "preload/store/store.h"
#include "report/support/hash.h"

enum {
  DEPTH_LIMIT = 160,
  STACK_LIMIT = 250000,
  WOVEN_LIMIT = DEPTH_LIMIT + PYTHON_DEPTH_LIMIT,
  RECENT_STACKS = 1024,
  OPERATOR_CALLS = 4096,
  CHECKS_BEFORE_TRUST = 32,
  LONGEST_TRUST = 255,
  // Calls whose stacks cannot be recognised are unwound this often, and then about one in 256.
  UNWINDS_BEFORE_SAMPLING = 100000,
  LONGEST_SKIP = 512,
};

struct script_scratch {
  struct python_frames python;
  struct operator_call {
    uint64_t key, stack_key;
    profile_ref stack;
    uint16_t agreed, skips; // as in struct python_chain
    bool is_untrusted;
    struct stack_memo memo;
  } operator_calls[OPERATOR_CALLS];
};

// Too large for the program's stack.
struct stack_scratch {
  struct stack_bounds bounds;
  bool knows_bounds;
  struct known_stacks known;
  uint64_t unrecognised;
  struct stack_origin origin;
  struct recent_stack {
    uint64_t key;
    const struct profile_stack *record;
    profile_ref ref;
  } recent[RECENT_STACKS];
  void *addresses[DEPTH_LIMIT];
  const uintptr_t *slots[DEPTH_LIMIT];
  struct profile_frame located[DEPTH_LIMIT];
  struct script_scratch *script; // only in a process that hosts Python
  struct profile_frame woven[WOVEN_LIMIT];
};

struct addresses {
  void **first;
  size_t count;
};

profile_ref (*stack_operator_namer)(void *const *addresses, size_t count);

static PER_PROCESS struct {
  struct lock lock;
  struct map by_addresses; // a memo in front of by_frames
  struct map by_frames;
} stacks;

static struct addresses walk(struct stack_scratch *scratch, const void *caller) {
  if (options.stacks != STACKS_NONE) {
    if (!scratch->knows_bounds) scratch->bounds = unwinder_thread_bounds();
    scratch->knows_bounds = true;
    size_t count =
        unwinder_walk_slots(scratch->addresses, scratch->slots, DEPTH_LIMIT, &scratch->bounds);
    for (size_t i = 0; i < count; i++)
      if (scratch->addresses[i] == caller)
        return (struct addresses){scratch->addresses + i, count - i};
  }
  scratch->addresses[0] = (void *)caller;
  return (struct addresses){scratch->addresses, 1};
}

static void *store_frames(const struct profile_stack *head, const struct profile_frame *frames) {
  size_t size = head->depth * sizeof *frames;
  uint64_t key = hash_bytes(frames, size, head->operator_name);
  void *record = map_get(&stacks.by_frames, key);
  if (record || stacks.by_frames.count >= STACK_LIMIT || !store_has_room_for_detail())
    return record;
  record = store_add(RECORD_STACK, head, sizeof *head, frames, size);
  map_put(&stacks.by_frames, key, record);
  return record;
}

// Drops our own frames from the addresses, and fills scratch->located with the rest.
static struct native_frames locate(struct stack_scratch *scratch, struct addresses addresses) {
  size_t count = 0;
  for (size_t i = 0; i < addresses.count; i++) {
    void *address = addresses.first[i];
    if (scratch->origin.stack && address == scratch->origin.base) break;
    if (linker_is_ours(address)) continue;
    scratch->located[count] = modules_locate(address);
    addresses.first[count++] = address;
  }
  return (struct native_frames){addresses.first, scratch->located, count};
}

static void *add_stack(const struct profile_stack *head, const struct profile_frame *frames,
                       uint64_t key) {
  lock_take(&stacks.lock);
  void *record = store_frames(head, frames);
  if (stacks.by_addresses.count >= 2 * STACK_LIMIT) map_clear(&stacks.by_addresses);
  if (record && key) map_put(&stacks.by_addresses, key, record);
  lock_drop(&stacks.lock);
  if (!record)
    GAP_RECORD_ONCE(
        "too_many_stacks",
        "the table of stacks is full (%d at most); later ones are in rows with no stack",
        STACK_LIMIT);
  return record;
}

profile_ref stack_of_frames(const struct profile_frame *frames, uint32_t depth) {
  return store_ref(add_stack(&(struct profile_stack){.depth = depth}, frames, 0));
}

static bool reads_scripts(struct stack_scratch *scratch) {
  if (LIKELY(!python_hosted)) return false;
  if (UNLIKELY(!scratch->script) && !(scratch->script = calloc(1, sizeof *scratch->script)))
    gap_out_of_memory();
  return scratch->script;
}

static struct python_key script_key(struct stack_scratch *scratch, enum python_sharing sharing) {
  struct python_key key = python_frames_key(python_hosted, &scratch->script->python, sharing);
  key.lines ^= (uintptr_t)scratch->origin.stack;
  return key;
}

static uint64_t key_of(struct addresses addresses) {
  return hash_bytes(addresses.first, addresses.count * sizeof(void *), modules_generation());
}

static profile_ref operator_of(const struct python *python, struct native_frames native) {
  size_t count = 0;
  while (count < native.count && !(python && python_loop_holds(python, native.addresses[count])))
    count++;
  return stack_operator_namer ? stack_operator_namer(native.addresses, count) : 0;
}

// `caller` is NULL for a stack without native frames.
SLOW_PATH static void *add_present_stack(struct stack_scratch *scratch, const void *caller,
                                         uint64_t key) {
  struct native_frames native = {0};
  if (caller) native = locate(scratch, walk(scratch, caller));
  if (options.stacks != STACKS_NONE) python_detect();
  const struct python *python = reads_scripts(scratch) ? python_hosted : NULL;
  struct profile_stack head = {.depth = native.count, .operator_name = operator_of(python, native)};
  if (python && python_frames_read(python, &scratch->script->python))
    head.depth = python_weave(python, &scratch->script->python, native, scratch->woven);
  else
    memcpy(scratch->woven, scratch->located, native.count * sizeof *scratch->woven);
  const struct profile_stack *origin = scratch->origin.stack;
  for (size_t i = 0; origin && i < origin->depth && head.depth < WOVEN_LIMIT; i++)
    scratch->woven[head.depth++] = origin->frames[i];
  return add_stack(&head, scratch->woven, key);
}

OUT_OF_LINE static struct recent_stack intern(struct stack_scratch *scratch, const void *caller,
                                              uint64_t key) {
  lock_take(&stacks.lock);
  void *record = map_get(&stacks.by_addresses, key);
  lock_drop(&stacks.lock);
  if (!record) record = add_present_stack(scratch, caller, key);
  profile_ref ref = store_ref(record);
  return (struct recent_stack){key, ref ? record : NULL, ref};
}

static const struct recent_stack *stack_for(struct stack_scratch *scratch, const void *caller,
                                            uint64_t key) {
  struct recent_stack *recent = &scratch->recent[key % RECENT_STACKS];
  if (recent->key != key) *recent = intern(scratch, caller, key);
  return recent;
}

static struct stack_scratch *scratch_of(struct thread *thread) {
  if (UNLIKELY(!thread->stack_scratch) &&
      !(thread->stack_scratch = calloc(1, sizeof *thread->stack_scratch)))
    gap_out_of_memory();
  return thread->stack_scratch;
}

// `point` may be NULL.
OUT_OF_LINE static struct stack_key unwind(struct stack_scratch *scratch,
                                           const struct call *outermost, struct call_point *point,
                                           bool may_guess) {
  if (point && point->to_skip && may_guess) {
    point->to_skip--;
    return (struct stack_key){point->guess, .is_guess = true};
  }
  struct addresses addresses = walk(scratch, outermost->caller);
  uint64_t key = key_of(addresses);
  // The first address is the call point's own.
  const uintptr_t **slots = scratch->slots + (addresses.first - scratch->addresses) + 1;
  if (!point || point->to_skip ||
      known_stack_add(&scratch->known, point, outermost + 1, &scratch->bounds, slots,
                      addresses.count - 1, key))
    return (struct stack_key){.value = key};
  point->guess = key;
  // At random, so that a loop's period cannot hide one of its lines.
  if (++scratch->unrecognised > UNWINDS_BEFORE_SAMPLING)
    point->to_skip = hash_pair(scratch->unrecognised, key) % LONGEST_SKIP;
  return (struct stack_key){.value = key};
}

static struct stack_key identify_native(struct stack_scratch *scratch, const struct call *outermost,
                                        uint64_t point_key, bool may_guess) {
  struct call_point *point =
      LIKELY(options.stacks != STACKS_ALL) ? call_point_of(&scratch->known, point_key) : NULL;
  struct known_stack *known = point ? known_stack_find(point, outermost + 1) : NULL;
  if (LIKELY(known)) return (struct stack_key){known->key, .memo = &known->memo};
  return unwind(scratch, outermost, point, may_guess);
}

OUT_OF_LINE static struct stack_key check_call(struct stack_scratch *scratch,
                                               const struct call *outermost, uint64_t point_key,
                                               struct python_key script, bool may_guess,
                                               struct operator_call *known) {
  struct stack_key key = identify_native(scratch, outermost, point_key, may_guess);
  key.value = hash_pair(key.value, script.lines);
  key.memo = NULL;
  known->is_untrusted |= key.is_guess || !script.instructions || options.stacks == STACKS_ALL;
  if (known->is_untrusted) return key;
  // Keys also differ by the interpreter's own frames, which change as it specialises its code.
  const struct recent_stack *stack = stack_for(scratch, outermost->caller, key.value);
  known->is_untrusted = !stack->record || !stack->record->operator_name ||
                        (known->agreed && stack->ref != known->stack);
  if (known->stack != stack->ref) known->memo = (struct stack_memo){0};
  known->stack = stack->ref;
  known->stack_key = key.value;
  if (known->agreed < CHECKS_BEFORE_TRUST + LONGEST_TRUST) known->agreed++;
  if (!known->is_untrusted && known->agreed > CHECKS_BEFORE_TRUST)
    known->skips = known->agreed - CHECKS_BEFORE_TRUST;
  return key;
}

// One instruction of a script that reaches a framework's operator at one depth nearly always takes
// the same native path. Until a second path is seen, its native frames are checked ever more
// rarely.
HOT_PATH OUT_OF_LINE static struct stack_key identify_with_script(struct stack_scratch *scratch,
                                                                  const struct call *outermost,
                                                                  uint64_t point_key,
                                                                  bool may_guess) {
  enum python_sharing sharing = !outermost->function ? PYTHON_SHARE
                                : may_guess          ? PYTHON_TAKE_SHARE
                                                     : PYTHON_ALONE;
  struct python_key script = script_key(scratch, sharing);
  uint64_t key = hash_pair(point_key ^ script.lines, script.instructions);
  struct operator_call *known = &scratch->script->operator_calls[key % OPERATOR_CALLS];
  if (known->key != key) *known = (struct operator_call){.key = key};
  if (!known->skips) return check_call(scratch, outermost, point_key, script, may_guess, known);
  known->skips--;
  return (struct stack_key){known->stack_key, .memo = &known->memo};
}

static struct stack_key identify(const struct call *call, bool may_guess) {
  struct stack_scratch *scratch = scratch_of(call->thread);
  if (UNLIKELY(!scratch)) return (struct stack_key){.value = 1};
  const struct call *outermost = call->outermost;
  // A plugin that takes an unloaded one's addresses has other lines.
  uint64_t point_key = hash_pair((uintptr_t)outermost->caller ^ modules_generation() << 48,
                                 (uintptr_t)outermost ^ (uintptr_t)outermost->function << 24);
  if (reads_scripts(scratch)) return identify_with_script(scratch, outermost, point_key, may_guess);
  return identify_native(scratch, outermost, point_key, may_guess);
}

struct stack_key stack_identify(const struct call *call) {
  if (LIKELY(options.stacks != STACKS_NONE)) return identify(call, true);
  return (struct stack_key){
      .value = hash_pair((uintptr_t)call->outermost->caller, modules_generation())};
}

struct stack_key stack_identify_exactly(const struct call *call) {
  return options.stacks == STACKS_NONE ? stack_identify(call) : identify(call, false);
}

profile_ref stack_of_key(const struct call *call, struct stack_key key) {
  if (key.memo && key.memo->stack) return key.memo->stack;
  struct stack_scratch *scratch = scratch_of(call->thread);
  if (UNLIKELY(!scratch)) return 0;
  // With a guessed key, the current stack could be stored under another stack's key.
  if (UNLIKELY(key.is_guess)) key = identify(call, false);
  profile_ref stack = stack_for(scratch, call->outermost->caller, key.value)->ref;
  if (key.memo) key.memo->stack = stack;
  return stack;
}

static profile_ref exact_stack(const struct call *call) {
  return stack_of_key(call, stack_identify_exactly(call));
}

profile_ref stack_of_call(const struct call *call) {
  profile_ref stack = exact_stack(call);
  sampler_note_call(call->thread, stack);
  return stack;
}

profile_ref stack_of_caller(struct thread *thread, const void *caller) {
  struct call call; // only what identifies a stack is set
  call.function = NULL;
  call.caller = caller;
  call.thread = thread;
  call.outermost = &call;
  return exact_stack(&call);
}

const struct profile_stack *stack_of_script(struct thread *thread) {
  struct stack_scratch *scratch = python_hosted ? scratch_of(thread) : NULL;
  uint64_t key = scratch && reads_scripts(scratch) ? script_key(scratch, PYTHON_ALONE).lines : 0;
  return key ? stack_for(scratch, NULL, hash_pair(key, 0))->record : NULL;
}

struct stack_origin *stack_origin_of(struct thread *thread) {
  struct stack_scratch *scratch = scratch_of(thread);
  return scratch ? &scratch->origin : NULL;
}

// The slot's next thread has other bounds, perhaps over the same addresses.
void stack_thread_ended(struct thread *thread) {
  if (!thread->stack_scratch) return;
  thread->stack_scratch->knows_bounds = false;
  thread->stack_scratch->origin.stack = NULL;
  if (thread->stack_scratch->script) thread->stack_scratch->script->python.thread = NULL;
  known_stacks_clear(&thread->stack_scratch->known);
}
