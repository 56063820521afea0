// Numbers and names as a person reads them.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "report/support/arena.h"

// Returned by value, so that `bytes_words(n).text` can be an argument of printf.
struct words {
  char text[32];
};

// Each gives "-" for NAN.
struct words count_words(double count);     // 20,002
struct words bytes_words(double bytes);     // 512 B, 66.6 MiB
struct words time_words(double ms);         // 850 ns, 12.3 us, 4.56 ms, 1.20 s, 3m 05s
struct words percent_words(double percent); // 12.3%

static inline const char *plural(double count) { return count == 1 ? "" : "s"; }

static inline bool starts_with(const char *text, const char *start) {
  return !strncmp(text, start, strlen(start));
}

const char *base_name(const char *path);

// Without "." and "dir/.." parts and doubled slashes. It is for showing: links are not followed.
const char *tidy_path(struct arena *arena, const char *path);

// A copy that is valid UTF-8 and cannot control a terminal: other bytes are written as \xNN.
const char *printable(struct arena *arena, const char *text);

// A copy that is valid UTF-8: only invalid bytes are written as \xNN.
const char *valid_utf8(struct arena *arena, const char *text);

// Of printable text: its width on a terminal, and how many of its bytes fit in so many columns.
size_t text_width(const char *text);
size_t text_fitting(const char *text, size_t columns);

// Printable text of at most `columns`, with "..." in place of the middle of a longer one.
const char *shortened(struct arena *arena, const char *text, size_t columns);

// The word as a shell must be given it.
const char *shell_quoted(struct arena *arena, const char *word);
