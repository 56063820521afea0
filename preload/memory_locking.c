// mlockall fails if all of a process's mappings together exceed its limit, often only 8 MiB. Where
// our mappings are what exceeds it, the program's mappings are locked one by one instead.

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "preload/process.h"
#include "preload/route/linker.h"
#include "preload/store/segments.h"

struct address_range {
  uintptr_t start, end;
};

// The rest of a mapping that starts with the library or the profile. Mappings can have merged.
static struct address_range without_ours(struct address_range mapping) {
  enum { SMALLEST_PAGE = 4096 };
  while (mapping.start < mapping.end && linker_is_ours((void *)mapping.start))
    mapping.start += SMALLEST_PAGE;
  for (size_t i = 0; i < segments.count; i++)
    if (mapping.start == (uintptr_t)segments.each[i].base) mapping.start += segments.each[i].size;
  return mapping.start < mapping.end ? mapping : (struct address_range){0};
}

// Returns the total size of the program's mappings, or SIZE_MAX if they cannot be listed.
static size_t visit_programs_mappings(bool locks, int flags) {
  FILE *maps = fopen("/proc/self/maps", "re");
  if (!maps) return SIZE_MAX;
  size_t total = 0, room = 0;
  char *line = NULL, *dash;
  while (getline(&line, &room, maps) > 0) {
    struct address_range mapping = {.start = strtoumax(line, &dash, 16)};
    mapping.end = strtoumax(dash + 1, NULL, 16);
    mapping = without_ours(mapping);
    total += mapping.end - mapping.start;
    // Like mlockall, this passes over what cannot be made present.
    if (locks)
      mlock2((void *)mapping.start, mapping.end - mapping.start,
             flags & MCL_ONFAULT ? MLOCK_ONFAULT : 0);
  }
  free(line);
  (void)fclose(maps);
  return total;
}

EXPORTED int mlockall(int flags) {
  int (*next)(int) = linker_next("mlockall");
  int saved_errno = errno, result = next(flags);
  if (!result || errno != ENOMEM || !(flags & MCL_CURRENT)) return result;
  struct rlimit limit;
  if (getrlimit(RLIMIT_MEMLOCK, &limit) || visit_programs_mappings(false, 0) > limit.rlim_cur) {
    errno = ENOMEM;
    return result;
  }
  visit_programs_mappings(true, flags);
  errno = saved_errno;
  return flags & MCL_FUTURE ? next(flags & ~MCL_CURRENT) : 0;
}
