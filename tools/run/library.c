#include "tools/run/library.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tools/verb.h"

#define LIBRARY_NAME "libgputrace.so"

static const char *find_directory(struct arena *arena) {
  // Where it was installed, which may be a multiarch directory; then as in the build tree.
  static const char *const places[] = {LIBRARY_DIRECTORY, "../lib", "."};
  char *own = realpath("/proc/self/exe", NULL);
  if (!own) fail("cannot find where this command is: /proc/self/exe: %s", strerror(errno));
  *strrchr(own, '/') = 0;
  for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
    const char *place = arena_printf(arena, "%s/%s", own, places[i]);
    if (access(arena_printf(arena, "%s/" LIBRARY_NAME, place), R_OK)) continue;
    free(own);
    const char *resolved = realpath(place, arena_alloc(arena, PATH_MAX));
    if (!resolved) fail("%s: %s", place, strerror(errno));
    return resolved;
  }
  fail("cannot find " LIBRARY_NAME ": it belongs in %s/%s", own, places[0]);
}

// LD_PRELOAD has no way to quote.
bool can_be_preloaded(const char *path) { return !strpbrk(path, " :$"); }

// A descriptor of ours gives the directory a plain name, which
// lasts as long as the run and leaves nothing behind.
static const char *plain_name(struct arena *arena, const char *directory) {
  if (can_be_preloaded(directory)) return directory;
  int descriptor = open(directory, O_PATH | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) fail("%s: %s", directory, strerror(errno));
  return arena_printf(arena, "/proc/%d/fd/%d", getpid(), descriptor);
}

static void set_joined(struct arena *arena, const char *variable, const char *first,
                       const char *second) {
  const char *colon = first && *first && second && *second ? ":" : "";
  if (setenv(variable, arena_printf(arena, "%s%s%s", first ?: "", colon, second ?: ""), 1))
    out_of_memory();
}

const char *library_path(struct arena *arena) {
  return arena_printf(arena, "%s/" LIBRARY_NAME, find_directory(arena));
}

void library_preload(struct arena *arena) {
  const char *directory = plain_name(arena, find_directory(arena));
  const char *path = arena_printf(arena, "%s/" LIBRARY_NAME, directory);
  // After the user's own, among which a sanitizer's runtime has to stay first.
  set_joined(arena, "LD_PRELOAD", getenv("LD_PRELOAD"), path);
  // Without this, a program built with GCC's AddressSanitizer refuses to start under any preload.
  set_joined(arena, "ASAN_OPTIONS", "verify_asan_link_order=0", getenv("ASAN_OPTIONS"));
}
