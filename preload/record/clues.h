// Adds clues: records that only a particular rule of the findings needs.
#pragma once

#include "preload/record/call.h"
#include "report/format/evidence.h"

// The call's stack. It begins the profile, and may call the dynamic loader: hold no lock.
profile_ref clue_stack(const struct call *call);

// A clue about the call, once the profile has begun. Never NULL; see store_add.
struct profile_clue *clue_add(const struct call *call, enum clue_kind kind, profile_ref stack);
