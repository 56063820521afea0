// A seeded random program. It prints how often it called each function; the driver tallies the
// rest.
#pragma once

#include "tests/apis/cuda/random/routes.h"

// Every buffer and array has at least this many bytes, and no transfer has more.
enum { ROOM = 4096 };

enum origin {
  EMPTY,
  PLAIN,
  PITCHED,
  MANAGED,
  PINNED,
  REGISTERED,
  ARRAY,
  MIPMAPPED, // the last that a context's end frees
  POOLED,
  MAPPED,
  ORIGIN_COUNT,
};

struct buffer {
  enum origin origin;
  CUmemorytype type;
  CUdeviceptr address; // or the array
  CUcontext context;
  size_t mapped_bytes;
  CUmemGenericAllocationHandle held; // of mapped memory that is not yet released
};

extern CUcontext context;
extern CUstream stream; // the one to use for the next command

unsigned below(unsigned limit);

void buffer_replace(void);
void buffers_forget_context(void);
// Either of these; NULL if there is none. Hosts include pageable memory.
const struct buffer *buffer_of_type(CUmemorytype type);
const struct buffer *buffer_managed(const struct buffer *not_this);

void transfer_at_once(void);
void transfer_queued(void);
