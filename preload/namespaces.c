// A process cannot enter a user, mount or time namespace while it has a second thread. Where that
// may be why a call failed, the call is tried again with our threads ended.

#include <errno.h>
#include <sched.h>

#include "preload/housekeeping.h"
#include "preload/process.h"
#include "preload/route/linker.h"

static bool has_ended_our_threads(int result) {
  return result && (errno == EINVAL || errno == EUSERS) && process_is_current() &&
         housekeeping_end_threads();
}

EXPORTED int unshare(int flags) {
  int (*next)(int) = linker_next("unshare");
  int saved_errno = errno, result = next(flags);
  if (!has_ended_our_threads(result)) return result;
  errno = saved_errno;
  result = next(flags);
  housekeeping_restart_threads();
  return result;
}

EXPORTED int setns(int descriptor, int type) {
  int (*next)(int, int) = linker_next("setns");
  int saved_errno = errno, result = next(descriptor, type);
  if (!has_ended_our_threads(result)) return result;
  errno = saved_errno;
  result = next(descriptor, type);
  housekeeping_restart_threads();
  return result;
}
