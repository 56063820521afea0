// The calling thread's Python frames. They cannot change while the thread is inside a wrapper, so
// they are read without the GIL.
#pragma once

#include "preload/python/interpreter.h"
#include "preload/python/places.h"

enum { PYTHON_DEPTH_LIMIT = 96, PYTHON_CHAINS = 4096, PYTHON_CHAIN_CHECKS = 2 };

// A chain of frames that was read before. See python_frames_key.
struct python_chain {
  uint64_t fingerprint, key;
  uint32_t evictions;     // place_cache.evictions when the chain was read
  uint16_t agreed, skips; // full reads that gave `key`; uses left until the next full read
  uint32_t lead_depth;    // frames up to the user's innermost line; 0 if there is no such line
  uint32_t lead_fingerprint;
  struct python_check {
    const void *code; // NULL past the last
    const struct python_place *place;
  } checks[PYTHON_CHAIN_CHECKS];
};

// One thread's. A zeroed one is empty.
struct python_frames {
  struct place_cache places;
  size_t count;
  struct python_frame {
    const struct python_place *place;
    const void *code;
    size_t loop; // which native call of the evaluation loop runs it; the innermost is 0
  } frame[PYTHON_DEPTH_LIMIT];       // innermost first
  const struct python_chain *shared; // see PYTHON_SHARE
  const void *shared_frame;
  const void *thread; // the thread's latest PyThreadState
  struct python_chain chains[PYTHON_CHAINS];
};

// Reads the frames. Returns a hash of their lines, or 0 if there is no frame.
uint64_t python_frames_read(const struct python *python, struct python_frames *frames);

struct python_key {
  uint64_t lines;        // what python_frames_read would return
  uint64_t instructions; // also tells apart the calls within a line
};

// An operator allocates its result and then launches a kernel, and one read can serve both.
enum python_sharing {
  PYTHON_ALONE,
  PYTHON_SHARE, // offer this read to the next one
  // Reuse the offered read, if the frames up to the user's innermost line have not moved.
  PYTHON_TAKE_SHARE,
};

// Identifies the frames at a tenth of the cost of python_frames_read. It leaves `frames->frame`
// undefined.
struct python_key python_frames_key(const struct python *python, struct python_frames *frames,
                                    enum python_sharing sharing);
