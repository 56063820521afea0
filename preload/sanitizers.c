// Defaults for a program built with a sanitizer. Its own defaults, and its variables, override
// them.

#include "preload/process.h"

const char *asan_default_options(void) __asm__("__asan_default_options");
const char *tsan_default_suppressions(void) __asm__("__tsan_default_suppressions");

// GCC's runtime refuses to start behind any preload, though we define nothing that it needs.
EXPORTED BEFORE_SANITIZERS const char *asan_default_options(void) {
  return "verify_asan_link_order=0";
}

// ThreadSanitizer sees our calls to libc, but not the atomic instructions that order them.
EXPORTED BEFORE_SANITIZERS const char *tsan_default_suppressions(void) {
#ifdef __SANITIZE_THREAD__
  return "";
#else
  return "race:libgputrace.so\n";
#endif
}
