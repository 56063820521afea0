// Records why a build happened, or why it failed. Handlers call these after the real call.
#pragma once

#include "preload/record/call.h"

// A build that succeeded, with its source (text, or a binary such as SPIR-V) and its options, which
// may be NULL. Finds sources from one line that differ only in numbers.
void build_source_record(const struct call *call, const void *source, size_t size,
                         const char *flags);

// A load in which the driver had to compile intermediate code, since none of the code was for this
// device. `target` names the code that would have served, such as "sm_86"; it may be NULL.
void build_without_native_code_record(const struct call *call, const char *target);

// A build that failed. The log ends at `size` or at its first zero byte.
void build_log_record(const struct call *call, const char *log, size_t size);
