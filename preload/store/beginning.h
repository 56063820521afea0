// What a profile holds from its first moment: its header, and the texts that the header names.
#pragma once

#include <stddef.h>

#include "report/format/profile.h"

// A file's size is a multiple of this, the largest page size.
enum { FILE_UNIT = 64 << 10 };

static inline size_t round_up(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }

// Returns the header and what follows it, header->used bytes in all, valid until the next call.
const struct profile_header *profile_beginning(size_t timeline_bytes, uint32_t flags);
