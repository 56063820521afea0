// What a verb of the command is made of. The help, the manual pages and the shell's completion all
// come from these tables. To add a verb, define one `struct verb` and name it in verbs.c.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

enum { STATUS_FINE, STATUS_CHECK_FAILED, STATUS_BAD_INPUT };

struct flag {
  const char *name;     // without the dashes; NULL ends a table
  char letter;          // or 0
  const char *argument; // its name in the help; NULL if it takes none. FILE, PATH and DIR complete
  const char *help;
  void (*take)(const struct flag *flag, const char *value); // calls fail() on a bad value
  const char *choices; // optional, separated by spaces: other values are refused before `take`
  const char *implied_value; // optional: what `take` gets for the flag alone
};

struct verb {
  const char *name;
  const char *operands;    // for the usage line, such as "[PATH...]"; NULL if it takes none
  const char *summary;     // a few words, in lower case
  const char *description; // paragraphs, separated by a line end
  const struct flag *flags;
  int (*run)(int count, char **operands); // returns the exit status
  void (*prepare)(void);                  // optional: fills in flags that come from other tables
  bool operands_end_flags;                // the operands are another command line
};

extern const struct verb *const verbs[]; // ends with NULL

// One line on standard error, after "gputrace: ", made printable.
void notice(const char *format, ...) __attribute__((format(printf, 1, 2)));
// The same, and then exits with STATUS_BAD_INPUT.
_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

// True on a terminal, unless NO_COLOR is set or TERM is dumb.
bool wants_colour(FILE *out);
