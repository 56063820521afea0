// Puts Python frames in their place among the native ones, instead of the interpreter's own.
#pragma once

#include "preload/python/frames.h"

struct native_frames {
  void *const *addresses;
  const struct profile_frame *located; // the same frames
  size_t count;
};

// `woven` needs room for the Python and the native frames together. Returns how many frames it then
// holds. Hold no lock: this may call the dynamic loader.
size_t python_weave(const struct python *python, const struct python_frames *frames,
                    struct native_frames native, struct profile_frame *woven);
