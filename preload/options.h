// The options: one table for the variables, the flags of `gputrace run` and their help.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum stacks_mode { STACKS_AUTO, STACKS_ALL, STACKS_NONE };

enum device_time_mode {
  DEVICE_TIME_OFF,
  DEVICE_TIME_ON, // each of the first million commands where that is cheap, then a sample
  DEVICE_TIME_EXACT,
  DEVICE_TIME_SAMPLED,
};

struct options {
  const char *directory; // NULL for the directory that the process started in
  bool summary, hash_copies, ranges, pools, sampling, collectives;
  enum device_time_mode device_time;
  enum stacks_mode stacks;
  uint64_t timeline_bytes; // 0 for no timeline
};

struct option_row {
  const char *variable;
  const char *flag;
  char letter;               // or 0
  const char *argument;      // its name in the help; NULL if the flag takes none
  const char *implied_value; // what the flag alone means; NULL if it needs its argument
  const char *default_text;
  const char *expected; // for the message about a bad value
  const char *help;
  bool (*parse)(const char *value, struct options *options); // on failure, changes nothing
};

extern const struct option_row option_rows[];
extern const size_t option_row_count;
extern const struct options option_defaults;

// The traced process's own, read from its environment when the library loads.
extern struct options options;

// Names the run: `gputrace run` sets it, in hexadecimal, to tell its processes from others.
#define RUN_VARIABLE "GPUTRACE_RUN"

// Reads 4096, 64K, 1.5GiB or 2gb, all binary, whatever the locale.
bool size_parse(const char *text, uint64_t *bytes);
