// NVTX ranges. A program's copy of NVTX loads the library that NVTX_INJECTION64_PATH names and lets
// it fill in a table of functions, so nothing here is a wrapper.
#pragma once

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>
#include <stddef.h>

// What a range is called, as the program gave it. At most one of the two is set.
struct message {
  const char *narrow;
  const wchar_t *wide;
};

// A domain's handle, and a registered string's, is its text in UTF-8, which lasts for ever. Equal
// texts share a handle. NULL if memory ran out.
const char *message_intern(struct message message);

// Longer names are cut: XLA registers whole programs as names.
enum { NAME_SIZE = 512 };

// Writes "DOMAIN:MESSAGE", or "MESSAGE" if `domain` is NULL. Returns the size with the final zero.
size_t message_format(char name[NAME_SIZE], const char *domain, struct message message);

// Ranges that nest, on one thread and within one domain.
void nested_range_push(const char *domain, struct message message);
void nested_range_pop(const char *domain);

// Ranges that any thread may end. Ending one that is not open does nothing.
nvtxRangeId_t process_range_start(const char *domain, struct message message);
void process_range_end(nvtxRangeId_t id);
