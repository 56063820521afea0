#include "tests/drivers/paced/log.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static struct entry {
  const char *name;
  uint64_t start_ns, end_ns;
} * entries;
static size_t count, capacity;

uint64_t real_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

void spend_reading_time(void) {
  for (uint64_t until = real_ns() + 1000; real_ns() < until;) continue;
}

void log_command(const char *name, uint64_t start_ns, uint64_t end_ns) {
  if (count == capacity) {
    capacity = 2 * capacity + 1024;
    struct entry *more = realloc(entries, capacity * sizeof *entries);
    if (!more) abort();
    entries = more;
  }
  entries[count++] = (struct entry){name, start_ns, end_ns};
}

__attribute__((destructor)) static void write_log(void) {
  const char *path = getenv("TEST_DEVICE_LOG");
  FILE *file = path && count ? fopen(path, "w") : NULL;
  if (!file) return;
  for (const struct entry *each = entries; each < entries + count; each++)
    fprintf(file, "%s %" PRIu64 " %" PRIu64 "\n", each->name, each->start_ns, each->end_ns);
  fclose(file);
}
