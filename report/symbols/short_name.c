#include "report/symbols/short_name.h"

#include <string.h>

#include "report/support/words.h"

enum { SHORT_ENOUGH = 48, LENGTH_LIMIT = 100, WORD_LIMIT = 24 };

struct word {
  const char *start;
  size_t length;
};

static bool is_word_byte(char byte) {
  return byte == '_' || (byte >= '0' && byte <= '9') ||
         ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z');
}

static struct word word_at(const char *text) {
  size_t length = 0;
  while (is_word_byte(text[length])) length++;
  return (struct word){text, length};
}

static bool is_one_of(struct word word, const char *list) {
  for (size_t length; *list; list += length + (list[length] == ' ')) {
    length = strcspn(list, " ");
    if (length == word.length && !memcmp(list, word.start, length)) return true;
  }
  return false;
}

// `text` starts with an opening bracket. Returns what follows the one that closes it.
static const char *past_brackets(const char *text) {
  char open = *text, close = open == '<' ? '>' : ')';
  for (size_t depth = 0; *text; text++) {
    depth += *text == open;
    if (*text == close && !--depth) return text + 1;
  }
  return text;
}

// The function's own name: the last word outside brackets before its parameters.
static struct word function_word(const char *name) {
  struct word last = {name, 0};
  for (const char *at = name; *at;) {
    if (*at == '(' && at > name && at[-1] != ' ' && at[-1] != ':' &&
        !starts_with(past_brackets(at), "::"))
      break;
    if (*at == '(' || *at == '<')
      at = past_brackets(at);
    else if (is_word_byte(*at))
      last = word_at(at), at += last.length;
    else
      at++;
  }
  return last;
}

static bool is_plain(struct word word) {
  return (*word.start >= '0' && *word.start <= '9') ||
         is_one_of(word, "bool char short int long unsigned signed float double true false void");
}

static bool is_listed(const struct word *words, size_t count, struct word word) {
  for (size_t i = 0; i < count; i++)
    if (words[i].length == word.length && !memcmp(words[i].start, word.start, word.length))
      return true;
  return false;
}

static size_t telling_words(const char *at, const char *end, bool in_detail, struct word *words) {
  size_t count = 0;
  struct word latest = {at, 0};
  while (at < end && count < WORD_LIMIT) {
    struct word word = word_at(at);
    if (!word.length) {
      // Only a lambda's parameters say anything: they are the types that it was made for.
      at = *at == '(' && !(in_detail && is_one_of(latest, "lambda")) ? past_brackets(at) : at + 1;
      continue;
    }
    at += word.length;
    latest = word;
    if (is_one_of(word, "std")) {
      at += strspn(at, ":");
      at += word_at(at).length;
      if (*at == '<') at = past_brackets(at);
    } else if (*at != ':' && word.start[-1] != '#' && (in_detail || !is_plain(word)) &&
               !is_one_of(word, "lambda operator const") && !is_listed(words, count, word)) {
      words[count++] = word;
    }
  }
  return count;
}

const char *short_name(struct arena *arena, const char *name, bool in_detail) {
  struct word function = function_word(name);
  if (!function.length || !strpbrk(name + 1, "(<")) return name;
  const char *arguments = function.start + function.length;
  const char *end = *arguments == '<' ? past_brackets(arguments) : arguments;
  if (end == arguments && in_detail) return name;
  if (end == arguments || end - function.start <= SHORT_ENOUGH)
    return arena_copy(arena, function.start, (size_t)(end - function.start));
  struct word words[WORD_LIMIT];
  size_t count = telling_words(arguments, end, in_detail, words), kept = 0;
  const char *text = arena_copy(arena, function.start, function.length);
  for (; kept < count && strlen(text) + words[kept].length < LENGTH_LIMIT; kept++)
    text = arena_printf(arena, "%s%s%.*s", text, kept ? ", " : "<", (int)words[kept].length,
                        words[kept].start);
  return kept ? arena_printf(arena, "%s%s>", text, kept < count ? ", ..." : "") : text;
}
