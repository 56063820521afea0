#include "report/support/words.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

__attribute__((format(printf, 1, 2))) static struct words say(const char *format, ...) {
  struct words words;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(words.text, sizeof words.text, format, arguments);
  va_end(arguments);
  return words;
}

static struct words three_digits(double value, const char *unit) {
  double size = fabs(value);
  return say("%.*f %s", size < 9.995 ? 2 : size < 99.95 ? 1 : 0, value, unit);
}

struct words count_words(double count) {
  if (isnan(count)) return say("-");
  if (fabs(count) >= 1e20) return say("%.3g", count);
  struct words digits = say("%.0f", fabs(count)), words = {{0}};
  char *out = words.text;
  if (count <= -0.5) *out++ = '-';
  for (size_t i = 0, length = strlen(digits.text); i < length; i++) {
    if (i && (length - i) % 3 == 0) *out++ = ',';
    *out++ = digits.text[i];
  }
  return words;
}

struct words bytes_words(double bytes) {
  static const char units[][4] = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  if (isnan(bytes)) return say("-");
  if (fabs(bytes) < 1024) return say("%.0f B", bytes);
  size_t unit = 0;
  for (bytes /= 1024; fabs(bytes) >= 1023.5 && unit + 1 < sizeof units / sizeof *units; unit++)
    bytes /= 1024;
  return three_digits(bytes, units[unit]);
}

struct words time_words(double ms) {
  double size = fabs(ms);
  if (isnan(ms)) return say("-");
  if (size == 0) return say("0");
  if (size < 0.9995e-3) return say("%.0f ns", ms * 1e6);
  if (size < 0.9995) return three_digits(ms * 1e3, "us");
  if (size < 999.5) return three_digits(ms, "ms");
  if (size < 99950) return three_digits(ms / 1e3, "s");
  if (size >= 1e15) return say("%.3g s", ms / 1e3);
  long long seconds = (long long)(size / 1e3 + 0.5), minutes = (seconds + 30) / 60;
  const char *sign = ms < 0 ? "-" : "";
  return seconds < 3600 ? say("%s%lldm %02llds", sign, seconds / 60, seconds % 60)
                        : say("%s%lldh %02lldm", sign, minutes / 60, minutes % 60);
}

struct words percent_words(double percent) {
  return isnan(percent) ? say("-") : say("%.1f%%", percent);
}

const char *base_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash && slash[1] ? slash + 1 : path;
}

const char *tidy_path(struct arena *arena, const char *path) {
  if (!strstr(path, "./") && !strstr(path, "//")) return path;
  // Each part is written with a slash after it. `fixed` is the end of the parts that ".." cannot
  // remove.
  char *tidy = arena_alloc(arena, strlen(path) + 2), *end = stpcpy(tidy, *path == '/' ? "/" : "");
  char *fixed = end;
  for (size_t length; *(path += strspn(path, "/")); path += length) {
    length = strcspn(path, "/");
    bool goes_up = length == 2 && !strncmp(path, "..", 2);
    if (goes_up && end > fixed) {
      for (end--; end > fixed && end[-1] != '/';) end--;
    } else if (length > 1 || *path != '.') {
      end = stpcpy(mempcpy(end, path, length), "/");
      if (goes_up) fixed = end;
    }
  }
  end[end > tidy + 1 ? -1 : 0] = 0;
  return *tidy ? tidy : ".";
}

// Returns the length of the character at `text`, or 0 if it is not valid UTF-8.
static size_t decode(const char *text, uint32_t *character) {
  static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
  unsigned char lead = *text;
  *character = lead;
  if (lead < 0x80) return 1;
  if (lead < 0xc0 || lead >= 0xf8) return 0;
  size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  uint32_t value = lead & 0x7f >> length;
  for (size_t i = 1; i < length; i++) {
    if ((text[i] & 0xc0) != 0x80) return 0;
    value = value << 6 | (text[i] & 0x3f);
  }
  if (value < least[length] || value > 0x10ffff || (value >= 0xd800 && value < 0xe000)) return 0;
  *character = value;
  return length;
}

// Controls, and the marks that break lines or reorder the text around them.
static bool is_control(uint32_t c) {
  return c < 0x20 || (c >= 0x7f && c < 0xa0) || (c >= 0x2028 && c <= 0x202e) ||
         (c >= 0x2066 && c <= 0x2069);
}

// Returns the result's length. `out` may be NULL.
static size_t escape_into(char *out, const char *text, bool keep_controls) {
  size_t size = 0;
  while (*text) {
    uint32_t character;
    size_t length = decode(text, &character);
    if (length && (keep_controls || !is_control(character))) {
      if (out) memcpy(out + size, text, length);
      size += length, text += length;
    } else {
      if (out) snprintf(out + size, 5, "\\x%02x", (unsigned char)*text);
      size += 4, text++;
    }
  }
  return size;
}

static const char *escaped(struct arena *arena, const char *text, bool keep_controls) {
  char *copy = arena_alloc(arena, escape_into(NULL, text, keep_controls) + 1);
  escape_into(copy, text, keep_controls);
  return copy;
}

const char *printable(struct arena *arena, const char *text) { return escaped(arena, text, false); }

const char *valid_utf8(struct arena *arena, const char *text) { return escaped(arena, text, true); }

// wcwidth needs a locale, which the traced program may not have. These are the main wide blocks.
static size_t character_width(uint32_t c) {
  if (c >= 0x300 && c < 0x370) return 0;
  bool wide = (c >= 0x1100 && c < 0x1160) || (c >= 0x2e80 && c < 0xa4d0) ||
              (c >= 0xac00 && c < 0xd7a4) || (c >= 0xf900 && c < 0xfb00) ||
              (c >= 0xff00 && c < 0xff61) || (c >= 0x1f300 && c < 0x40000);
  return wide ? 2 : 1;
}

// Returns how many bytes fit, and leaves in `columns` how many are unused.
static size_t advance(const char *text, size_t *columns) {
  size_t size = 0;
  while (text[size]) {
    uint32_t character;
    size_t length = decode(text + size, &character) ?: 1, width = character_width(character);
    if (width > *columns) break;
    *columns -= width;
    size += length;
  }
  return size;
}

size_t text_width(const char *text) {
  size_t left = SIZE_MAX;
  advance(text, &left);
  return SIZE_MAX - left;
}

size_t text_fitting(const char *text, size_t columns) { return advance(text, &columns); }

const char *shortened(struct arena *arena, const char *text, size_t columns) {
  text = printable(arena, text);
  size_t width = text_width(text);
  if (width <= columns) return text;
  if (columns < 8) return arena_copy(arena, text, text_fitting(text, columns));
  size_t tail = (columns - 3) / 3, head = columns - 3 - tail;
  const char *end = text + text_fitting(text, width - tail);
  if (text_width(end) > tail) end += text_fitting(end, 2);
  return arena_printf(arena, "%.*s...%s", (int)text_fitting(text, head), text, end);
}

const char *shell_quoted(struct arena *arena, const char *word) {
  static const char plain[] =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%";
  if (*word && !word[strspn(word, plain)]) return word;
  // $'...' can hold any byte in printable form.
  bool has_escapes = escape_into(NULL, word, false) != strlen(word);
  char *quoted = arena_alloc(arena, 4 * strlen(word) + 1), *out = quoted;
  for (; *word; word++) {
    if (has_escapes && (*word == '\'' || *word == '\\')) *out++ = '\\';
    if (!has_escapes && *word == '\'') out = stpcpy(out, "'\\'");
    *out++ = *word;
  }
  return arena_printf(arena, "%s'%s'", has_escapes ? "$" : "", printable(arena, quoted));
}
