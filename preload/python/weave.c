#include "preload/python/weave.h"

#include <dlfcn.h>
#include <string.h>

#include "preload/processor.h"
#include "preload/stack/modules.h"

// The compiler moves the loop's rare paths to code that has no symbol, so we also check whether the
// frame's caller called the loop.
static bool is_loop(const struct python *python, profile_ref module, struct native_frames native,
                    size_t i) {
  if (python_loop_holds(python, native.addresses[i])) return true;
  return i + 1 < native.count && native.located[i + 1].source == module &&
         direct_call_target(native.addresses[i + 1]) == python->loop_start;
}

static bool is_in_exported_python_function(const char *return_address) {
  Dl_info info;
  return dladdr(return_address - 1, &info) && info.dli_sname &&
         !strncmp(info.dli_sname + (*info.dli_sname == '_'), "Py", 2);
}

// The outermost loop that was unwound also gets the Python frames of the loops beyond it.
static size_t last_loop(const struct python *python, profile_ref module,
                        struct native_frames native) {
  for (size_t i = native.count; i--;)
    if (is_loop(python, module, native, i)) return i;
  return native.count;
}

size_t python_weave(const struct python *python, const struct python_frames *frames,
                    struct native_frames native, struct profile_frame *woven) {
  profile_ref module = modules_locate((const char *)python->loop_start + 1).source;
  const struct python_frame *next = frames->frame, *end = next + frames->count;
  size_t count = 0, loops = 0, last = last_loop(python, module, native);
  for (size_t i = 0; i < native.count; i++) {
    if (is_loop(python, module, native, i)) {
      for (loops++; next < end && (next->loop < loops || i == last); next++)
        woven[count++] = place_store(next->place);
    } else if (native.located[i].source != module ||
               (python->shares_module && !is_in_exported_python_function(native.addresses[i]))) {
      woven[count++] = native.located[i];
    }
  }
  for (; next < end; next++) woven[count++] = place_store(next->place);
  return count;
}
