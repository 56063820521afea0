// Puts the stacks of samples in the profile. For the sampler's thread alone.
#pragma once

#include "preload/python/interpreter.h"
#include "preload/sampler/native.h"
#include "report/format/profile.h"

// Stores a stack. With `python`, the frames of the latest python_sample replace the native frames
// from the interpreter outwards. Returns 0 if there is no room.
profile_ref sampled_stack(const struct native_stack *native, const struct python *python);
