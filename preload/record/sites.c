#include "preload/record/sites.h"

#include "preload/record/recording.h"
#include "preload/record/trends.h"
#include "preload/sampler/sampler.h"
#include "preload/stack/stack.h"
#include "preload/store/store.h"
#include "report/support/hash.h"

enum { KEY_LIMIT = 1 << 16 };

static uint64_t sort_bits(struct site_sort sort) {
  return sort.kind | sort.work_kind << 4 | (uint64_t)sort.traits << 8;
}

static struct profile_site *site_of_stack(const struct call *call, struct site_sort sort,
                                          profile_ref stack) {
  struct thread *thread = call->thread;
  const struct function *function = call->outermost->function;
  uint64_t key = hash_pair((uintptr_t)function, (uint64_t)stack << 32 | sort_bits(sort));
  struct profile_site *site = map_get(&thread->sites, key);
  if (site) return site;
  if (stack && !store_has_room_for_detail()) return site_of_stack(call, sort, 0);
  site = STORE_ADD(RECORD_SITE, profile_site, .api = store_ref(api_record(call_api(call))),
                   .function = store_text(function->name), .stack = stack, .kind = sort.kind,
                   .work_kind = sort.work_kind, .traits = sort.traits, .thread = thread->number);
  map_put(&thread->sites, key, site);
  return site;
}

SLOW_PATH static struct profile_site *find_site(const struct call *call, struct site_sort sort,
                                                struct stack_key stack, uint64_t key) {
  struct map *by_key = &call->thread->sites_by_key;
  struct profile_site *site = site_of_stack(call, sort, stack_of_key(call, stack));
  if (by_key->count >= KEY_LIMIT) map_clear(by_key);
  if (!stack.is_guess) map_put(by_key, key, site);
  return site;
}

OUT_OF_LINE static struct site look_up(const struct call *call, struct site_sort sort,
                                       uint64_t stack, bool is_guess, struct stack_memo *memo) {
  uint64_t key = hash_pair(stack, (uintptr_t)call->outermost->function ^ sort_bits(sort) << 44);
  struct profile_site *row = map_get(&call->thread->sites_by_key, key);
  if (UNLIKELY(!row)) {
    row = find_site(call, sort, (struct stack_key){stack, .is_guess = is_guess}, key);
    memo = NULL; // the memo may have been invalidated meanwhile
  }
  struct site site = {row, store_ref(row)};
  if (memo)
    *memo = (struct stack_memo){memo_tag(MEMO_SITE, sort_bits(sort)), row, site.ref, memo->stack};
  return site;
}

struct site site_count(struct call *call, struct site_sort sort, uint64_t bytes) {
  struct stack_key stack = stack_identify(call);
  uint64_t tag = memo_tag(MEMO_SITE, sort_bits(sort));
  struct site site = LIKELY(memo_holds(stack, tag))
                         ? (struct site){stack.memo->row, stack.memo->ref}
                         : look_up(call, sort, stack.value, stack.is_guess, stack.memo);
  struct profile_site *row = site.row;
  call->outermost->has_line = true;
  trend_note(call->thread, row);
  sampler_note_call(call->thread, row->stack);
  row->count++;
  row->samples += !stack.is_guess;
  row->bytes += bytes;
  row->ticks += call->ticks;
  return site;
}
