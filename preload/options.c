#include "preload/options.h"

#include <string.h>

enum {
  TIMELINE_DEFAULT = 64 << 20,
  TIMELINE_LEAST = 16 << 10,
};
static const uint64_t timeline_most = 64ULL << 30;

// <ctype.h> follows the locale, in which I need not be the capital of i.
static int lower(char letter) { return letter >= 'A' && letter <= 'Z' ? letter | 0x20 : letter; }

static const char *skip_blanks(const char *text) { return text + strspn(text, " \t\r\n"); }

static bool is_word(const char *text, const char *word) {
  for (text = skip_blanks(text); *word; text++, word++)
    if (lower(*text) != *word) return false;
  return !*skip_blanks(text);
}

bool size_parse(const char *text, uint64_t *bytes) {
  long double digits = 0, scale = 1;
  bool seen_digit = false, seen_point = false;
  for (text = skip_blanks(text);; text++) {
    if (*text >= '0' && *text <= '9') {
      digits = digits * 10 + (*text - '0');
      seen_digit = true;
      if (seen_point) scale *= 10;
    } else if (*text == '.' && !seen_point) {
      seen_point = true;
    } else {
      break;
    }
  }
  text = skip_blanks(text);
  static const char units[] = "kmgt";
  const char *unit = *text ? strchr(units, lower(*text)) : NULL;
  if (unit) {
    digits *= (long double)(1ULL << 10 * (unit - units + 1));
    text += lower(text[1]) == 'i' ? 2 : 1;
  }
  long double value = digits / scale;
  if (!seen_digit || !(is_word(text, "") || is_word(text, "b")) || !(value < 0x1p63L)) return false;
  if (!unit && value != (long double)(uint64_t)value) return false;
  *bytes = (uint64_t)value;
  return true;
}

static bool parse_switch(const char *value, bool *on) {
  static const char words[][2][6] = {{"0", "1"}, {"off", "on"}, {"no", "yes"}, {"false", "true"}};
  for (size_t i = 0; i < sizeof words / sizeof *words; i++)
    for (int state = 0; state < 2; state++)
      if (is_word(value, words[i][state])) {
        *on = state;
        return true;
      }
  return false;
}

static bool parse_directory(const char *value, struct options *into) {
  if (*value) into->directory = value;
  return *value;
}

#define SWITCH_PARSER(name)                                                                        \
  static bool parse_##name(const char *value, struct options *into) {                              \
    return parse_switch(value, &into->name);                                                       \
  }

SWITCH_PARSER(summary)
SWITCH_PARSER(hash_copies)
SWITCH_PARSER(ranges)
SWITCH_PARSER(pools)
SWITCH_PARSER(sampling)
SWITCH_PARSER(collectives)

static bool parse_device_time(const char *value, struct options *into) {
  bool on;
  if (parse_switch(value, &on))
    into->device_time = on ? DEVICE_TIME_ON : DEVICE_TIME_OFF;
  else if (is_word(value, "exact"))
    into->device_time = DEVICE_TIME_EXACT;
  else if (is_word(value, "sampled"))
    into->device_time = DEVICE_TIME_SAMPLED;
  else
    return false;
  return true;
}

static bool parse_stacks(const char *value, struct options *into) {
  static const char words[][5] = {
      [STACKS_AUTO] = "auto", [STACKS_ALL] = "all", [STACKS_NONE] = "none"};
  for (enum stacks_mode mode = STACKS_AUTO; mode <= STACKS_NONE; mode++)
    if (is_word(value, words[mode])) {
      into->stacks = mode;
      return true;
    }
  return false;
}

static bool parse_timeline(const char *value, struct options *into) {
  bool on;
  uint64_t bytes;
  if (parse_switch(value, &on))
    bytes = on ? TIMELINE_DEFAULT : 0;
  else if (!size_parse(value, &bytes) || bytes < TIMELINE_LEAST || bytes > timeline_most)
    return false;
  into->timeline_bytes = bytes;
  return true;
}

#define ON_BY_DEFAULT(variable, name, help)                                                        \
  { variable, "no-" #name, 0, NULL, "off", "on", "on or off", help, parse_##name }

const struct option_row option_rows[] = {
    {"GPUTRACE_DIR", "dir", 'd', "DIR", NULL, "the directory the process started in", "a directory",
     "directory for profiles, made if missing", parse_directory},
    ON_BY_DEFAULT("GPUTRACE_SUMMARY", summary, "print no summary"),
    {"GPUTRACE_DEVICE_TIME", "device-time", 0, "MODE", NULL, "on", "on, exact, sampled or off",
     "on: time the first million commands on the device where that is cheap, and otherwise a "
     "sample; exact: all; sampled: a sample from the start; off",
     parse_device_time},
    {"GPUTRACE_STACKS", "stacks", 0, "MODE", NULL, "auto", "auto, all or none",
     "auto: recognise the stacks that have been seen, and unwind the others; all: unwind at every "
     "call; none: the immediate caller only",
     parse_stacks},
    {"GPUTRACE_TIMELINE", "timeline", 0, "SIZE", "on", "off", "on, off or a size from 16K to 64G",
     "also keep single events, the newest that fit in SIZE bytes (64M unless given)",
     parse_timeline},
    {"GPUTRACE_HASH_COPIES", "hash-copies", 0, NULL, "on", "off", "on or off",
     "hash copies, to find repeated uploads and round trips", parse_hash_copies},
    ON_BY_DEFAULT("GPUTRACE_RANGES", ranges, "do not record the ranges that the program marks"),
    ON_BY_DEFAULT("GPUTRACE_POOLS", pools, "do not look inside PyTorch's and SYCL's memory pools"),
    ON_BY_DEFAULT("GPUTRACE_SAMPLING", sampling, "do not sample what the host's threads are doing"),
    ON_BY_DEFAULT("GPUTRACE_COLLECTIVES", collectives, "do not record MPI and NCCL calls"),
};

const size_t option_row_count = sizeof option_rows / sizeof *option_rows;

const struct options option_defaults = {.summary = true,
                                        .ranges = true,
                                        .pools = true,
                                        .sampling = true,
                                        .collectives = true,
                                        .device_time = DEVICE_TIME_ON};
