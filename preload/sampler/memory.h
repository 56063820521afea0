// Reads memory that another thread may change or unmap meanwhile. The kernel does the reading, so a
// bad address is an error and not a crash. For the sampler's thread alone.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Returns how many bytes from the start could be read.
size_t memory_read(void *copy, uintptr_t address, size_t size);

// True once the system has refused to let us read at all, which is recorded as a gap.
bool memory_is_refused(void);

enum { SNAPSHOT_BLOCK_SIZE = 256, SNAPSHOT_BLOCKS = 512 };

// The blocks that one snapshot needed. The next is likely to need the same. Zeroed, it is empty.
struct footprint {
  size_t count;
  uintptr_t blocks[SNAPSHOT_BLOCKS];
};

// Copies the footprint's blocks in one system call, so that they are from nearly one instant, and
// empties the footprint. snapshot_read reads from these copies, fetches other blocks as needed, and
// refills the footprint.
void snapshot_begin(struct footprint *footprint);
bool snapshot_read(void *copy, uintptr_t address, size_t size);

#define SNAPSHOT_FIELD(variable, object, offset)                                                   \
  snapshot_read(&(variable), (object) + (offset), sizeof(variable))
