#include "tools/duration.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "tools/verb.h"

enum { MOST_DAYS = 365, DAY_MS = 86400000 };

static const struct {
  const char *names;
  double ms;
} units[] = {
    {"ms msec msecs millis millisecond milliseconds", 1},
    {"s sec secs second seconds", 1000},
    {"m min mins minute minutes", 60000},
    {"h hr hrs hour hours", 3600000},
    {"d day days", DAY_MS},
};

// 0 if it is none.
static double unit_ms(const char *word, size_t length) {
  for (size_t i = 0; i < sizeof units / sizeof *units; i++)
    for (const char *name = units[i].names; *name; name += strspn(name, " ")) {
      size_t name_length = strcspn(name, " ");
      if (name_length == length && !strncasecmp(name, word, length)) return units[i].ms;
      name += name_length;
    }
  return 0;
}

static const char *past_blanks(const char *text) { return text + strspn(text, " \t\r\n"); }

// Digits with a decimal point or comma. Returns their end, or NULL if there are none.
static const char *read_number(const char *at, double *number) {
  size_t digits = 0;
  for (*number = 0; isdigit((unsigned char)*at); at++, digits++) *number = *number * 10 + *at - '0';
  if (*at == '.' || *at == ',')
    for (double place = 0.1; isdigit((unsigned char)*++at); place /= 10, digits++)
      *number += place * (*at - '0');
  return digits ? at : NULL;
}

double duration_ms(const char *flag, const char *text) {
  const char *first = past_blanks(text), *at = first, *comma = strchr(text, ',');
  if (*at == '-') fail("--%s cannot be negative, as '%s' is", flag, text);
  if (comma && strspn(comma + 1, "0123456789") == 3)
    fail("--%s: the comma in '%s' could mark thousands or decimals; leave it out, or use a point",
         flag, text);
  double sum_ms = 0, number;
  do {
    bool is_first = at == first;
    const char *unit = read_number(at, &number);
    if (!unit) fail("--%s is a duration such as 500ms, 30s, 5m or 2h, not '%s'", flag, text);
    for (at = unit = past_blanks(unit); isalpha((unsigned char)*at);) at++;
    double each_ms = is_first && !*unit ? 1000 : unit_ms(unit, at - unit);
    if (each_ms == 0) fail("--%s: each number in '%s' needs a unit: ms, s, m, h or d", flag, text);
    sum_ms += number * each_ms;
  } while (*(at = past_blanks(at)));
  if (!(sum_ms <= (double)MOST_DAYS * DAY_MS))
    fail("--%s is at most %d days, not '%s'", flag, MOST_DAYS, text);
  return sum_ms;
}

double window_length_ms(const char *flag, const char *text) {
  double ms = duration_ms(flag, text);
  if (ms < 1) fail("--%s is at least 1ms, not '%s'", flag, text);
  return ms;
}
