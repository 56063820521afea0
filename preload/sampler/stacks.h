// Puts the stacks of samples in the profile. For the sampler's thread alone.
#pragma once

#include "preload/python/interpreter.h"
#include "preload/sampler/native.h"
#include "report/format/profile.h"

// With `python`, the frames of the latest python_sample take the place of the native ones from the
// interpreter's outwards. 0 if there is no room for it.
profile_ref sampled_stack(const struct native_stack *native, const struct python *python);
