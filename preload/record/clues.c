#include "preload/record/clues.h"

#include "preload/record/recording.h"
#include "preload/stack/stack.h"
#include "preload/store/store.h"

profile_ref clue_stack(const struct call *call) {
  api_record(call_api(call));
  return stack_of_call(call);
}

SLOW_PATH struct profile_clue *clue_add(const struct call *call, enum clue_kind kind,
                                        profile_ref stack) {
  return STORE_ADD(RECORD_CLUE, profile_clue, .kind = kind, .stack = stack,
                   .api = store_ref(api_record(call_api(call))),
                   .function = store_text(call->outermost->function->name));
}
