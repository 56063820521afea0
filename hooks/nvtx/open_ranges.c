// NVTX's two kinds of ranges, from their beginning to their end.
#include <errno.h>
#include <string.h>

#include "hooks/common/open_ranges.h"
#include "hooks/nvtx/nvtx.h"
#include "preload/record/ranges.h"

// Pushes that were not kept, so that their pops end nothing else.
static PER_THREAD size_t dropped;

static PER_PROCESS struct open_ranges process_ranges;
static _Atomic nvtxRangeId_t last_id; // kept over a fork, so that the parent's ids name nothing

// PyTorch's emit_nvtx ends each name with serial numbers, and perhaps shapes after those.
static bool cut_serial_numbers(char *name) {
  char *numbers = strstr(name, ", seq = ") ?: strstr(name, ", op_id = ");
  if (numbers) *numbers = 0;
  return numbers;
}

void nested_range_push(const char *domain, struct message message) {
  char name[NAME_SIZE];
  message_format(name, domain, message);
  // emit_nvtx repeats each record_function, which has been counted already.
  bool repeats = cut_serial_numbers(name) && !strcmp(name, range_innermost_name() ?: "");
  // Each domain nests by itself.
  if (dropped || !range_push(domain, repeats ? NULL : name, domain)) dropped++;
}

void nested_range_pop(const char *domain) {
  if (dropped)
    dropped--;
  else
    range_pop(domain);
}

nvtxRangeId_t process_range_start(const char *domain, struct message message) {
  int saved_errno = errno;
  nvtxRangeId_t id = ++last_id;
  char name[NAME_SIZE];
  message_format(name, domain, message);
  open_range_begin(&process_ranges, id, name);
  errno = saved_errno;
  return id;
}

void process_range_end(nvtxRangeId_t id) { open_range_end(&process_ranges, id); }
