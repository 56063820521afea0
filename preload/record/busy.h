// The union of the intervals in which kernels ran. Intervals arrive nearly, but not quite, in
// order.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { BUSY_STRETCHES = 16384 };

// Zeroed, it is empty. To bound memory, old stretches are merged, keeping only their total busy
// time. That loses nothing unless a late interval ends inside a merged stretch.
struct busy {
  uint64_t total;
  bool estimated; // a late interval did end inside a merged stretch
  size_t count;
  struct stretch {
    uint64_t start, end, busy;
  } stretches[BUSY_STRETCHES];
};

void busy_add(struct busy *busy, uint64_t start, uint64_t end);
