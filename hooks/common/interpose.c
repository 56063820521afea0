#include "hooks/common/interpose.h"

#include <errno.h>

#include "preload/route/linker.h"

static int fail(void) { return -1; }

SLOW_PATH void *interposed_find(void *_Atomic *kept, const char *symbol) {
  int saved_errno = errno;
  void *found = linker_find_anywhere(symbol, NULL);
  if (found) {
    linker_pin(found);
    *kept = found;
  }
  errno = saved_errno;
  return found ?: (void *)fail;
}
