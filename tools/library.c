// gputrace library
#include "tools/run/library.h"
#include "tools/verb.h"

static int run(int count, char **operands) {
  (void)count, (void)operands;
  struct arena arena = {0};
  const char *path = library_path(&arena);
  puts(path);
  if (!can_be_preloaded(path))
    notice("LD_PRELOAD cannot hold a path with a space, a colon or a dollar sign; use gputrace "
           "run, or copy the library elsewhere");
  arena_clear(&arena);
  return STATUS_FINE;
}

const struct verb library_verb = {
    .name = "library",
    .summary = "print the path of libgputrace.so",
    .description = "Prints the absolute path of the library that belongs to this command, as in "
                   "LD_PRELOAD=$(gputrace library) ./app.",
    .run = run,
};
