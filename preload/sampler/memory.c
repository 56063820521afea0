#include "preload/sampler/memory.h"

#include <errno.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "preload/record/gaps.h"

enum { INDEX_SIZE = 2 * SNAPSHOT_BLOCKS, LARGE_READ = 4 * SNAPSHOT_BLOCK_SIZE };

static PER_PROCESS bool is_refused;

static struct {
  struct footprint *footprint;
  uint32_t number; // entries of earlier snapshots count as free
  size_t count;
  struct block_entry {
    uintptr_t address;
    uint32_t snapshot;
    uint16_t position;
    bool is_in_footprint;
  } index[INDEX_SIZE];
  struct iovec sources[SNAPSHOT_BLOCKS];
  char blocks[SNAPSHOT_BLOCKS][SNAPSHOT_BLOCK_SIZE];
} snapshot;

// Not through libc, whose wrapper a sanitizer in the program would intercept. The process is named
// by our own thread, since its main thread may have ended.
static size_t read_pieces(void *copy, size_t size, const struct iovec *pieces, size_t count) {
  if (is_refused) return 0;
  long done = syscall(SYS_process_vm_readv, thread_id(), &(struct iovec){copy, size}, 1L, pieces,
                      count, 0L);
  if (done >= 0) return done;
  if (errno == EFAULT || errno == ENOMEM) return 0;
  is_refused = true;
  gap_record("sampling_no_frames",
             "the system refuses process_vm_readv, as a container's seccomp rules can, so host "
             "samples have only the GPU calls before and after them in place of a stack");
  return 0;
}

size_t memory_read(void *copy, uintptr_t address, size_t size) {
  return read_pieces(copy, size, &(struct iovec){(void *)address, size}, 1);
}

bool memory_is_refused(void) { return is_refused; }

// The block's entry, or the free one where it belongs.
static struct block_entry *entry_of(uintptr_t block) {
  for (size_t i = block / SNAPSHOT_BLOCK_SIZE * 0x9e3779b1U >> 8;; i++) {
    struct block_entry *entry = &snapshot.index[i % INDEX_SIZE];
    if (entry->snapshot != snapshot.number || entry->address == block) return entry;
  }
}

static void add_block(uintptr_t block) {
  *entry_of(block) = (struct block_entry){block, snapshot.number, snapshot.count++, false};
}

void snapshot_begin(struct footprint *footprint) {
  size_t count = footprint->count;
  footprint->count = snapshot.count = 0;
  snapshot.footprint = footprint;
  snapshot.number++;
  if (!count) return;
  for (size_t i = 0; i < count; i++)
    snapshot.sources[i] = (struct iovec){(void *)footprint->blocks[i], SNAPSHOT_BLOCK_SIZE};
  size_t size = read_pieces(snapshot.blocks, count * SNAPSHOT_BLOCK_SIZE, snapshot.sources, count);
  for (size_t i = 0; i < size / SNAPSHOT_BLOCK_SIZE; i++) add_block(footprint->blocks[i]);
}

static bool read_in_block(char *copy, uintptr_t address, size_t size) {
  uintptr_t block = address & -(uintptr_t)SNAPSHOT_BLOCK_SIZE;
  struct block_entry *entry = entry_of(block);
  if (entry->snapshot != snapshot.number) {
    if (snapshot.count == SNAPSHOT_BLOCKS) return memory_read(copy, address, size) == size;
    if (!memory_read(snapshot.blocks[snapshot.count], block, SNAPSHOT_BLOCK_SIZE)) return false;
    add_block(block);
  }
  if (!entry->is_in_footprint) snapshot.footprint->blocks[snapshot.footprint->count++] = block;
  entry->is_in_footprint = true;
  memcpy(copy, snapshot.blocks[entry->position] + (address - block), size);
  return true;
}

bool snapshot_read(void *copy, uintptr_t address, size_t size) {
  if (size > LARGE_READ) return memory_read(copy, address, size) == size;
  for (size_t done = 0, part; done < size; done += part) {
    part = SNAPSHOT_BLOCK_SIZE - (address + done) % SNAPSHOT_BLOCK_SIZE;
    if (part > size - done) part = size - done;
    if (!read_in_block((char *)copy + done, address + done, part)) return false;
  }
  return true;
}
