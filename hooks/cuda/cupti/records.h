// Turns CUPTI's activity records into completions.
#pragma once

#include "hooks/cuda/cupti/loading.h"

struct records_missed {
  size_t unfinished;    // commands that were still running
  size_t without_times; // commands that had finished
  bool lost;            // some records could not be read, or not be kept
};

// With `forced`, the buffer may hold records of commands that have not finished.
struct records_missed records_read(const struct cupti *cupti, uint8_t *buffer, size_t size,
                                   bool forced);
