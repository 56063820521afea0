#include "preload/store/segments.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "preload/process.h"

PER_PROCESS struct segments segments;

static void *map_memory(void *address, size_t size, int flags) {
  return mmap(address, size, PROT_READ | PROT_WRITE,
              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | flags, -1, 0);
}

bool segment_allocate(struct segment *segment) {
  segment->base = map_memory(NULL, segment->size, 0);
  segment->is_file = false;
  return segment->base != MAP_FAILED;
}

void segments_add(struct segment segment) {
  // After mlockall(MCL_FUTURE) the segment would use up the program's limit of locked memory.
  syscall(SYS_munlock, segment.base, segment.size);
  segments.each[segments.count] = segment;
  segments.count++;
}

void segment_abandon(const struct segment *segment) {
  map_memory(segment->base, segment->size, MAP_FIXED);
}
