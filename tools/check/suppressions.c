#include "tools/check/suppressions.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "report/support/words.h"
#include "tools/nearest.h"
#include "tools/verb.h"

enum { FILE_LIMIT = 1 << 20 };

static char *read_text(struct arena *arena, const char *path) {
  FILE *file = fopen(path, "re");
  if (!file) fail("cannot read %s: %s", path, strerror(errno));
  char *text = arena_alloc(arena, FILE_LIMIT + 2);
  size_t size = fread(text, 1, FILE_LIMIT + 1, file);
  if (ferror(file)) fail("cannot read %s: %s", path, strerror(errno));
  (void)fclose(file);
  if (size > FILE_LIMIT) fail("%s is over 1 MiB, too large for a file of suppressions", path);
  if (strlen(text) < size) fail("%s is not UTF-8 text; if it is UTF-16, save it as UTF-8", path);
  return text;
}

// These come with text that was pasted or saved on Windows, and cannot be seen in an editor.
static void blank_invisible_characters(char *text) {
  static const char *const invisible[] = {"\ufeff", "\u00a0", "\u200b", "\u202f", "\x1a"};
  for (size_t i = 0; i < sizeof invisible / sizeof *invisible; i++)
    for (char *found = text; (found = strstr(found, invisible[i]));)
      memset(found, ' ', strlen(invisible[i]));
}

// A '#' within a word is part of a name, as in "{lambda()#1}".
static size_t length_before_comment(const char *line, size_t length) {
  for (size_t i = 0; i < length; i++)
    if (line[i] == '#' && (!i || isspace((unsigned char)line[i - 1]))) return i;
  return length;
}

static const char *rule_named(struct arena *arena, const struct suppression *entry,
                              const char *name) {
  if (!strcmp(name, "*")) return NULL;
  struct nearest nearest = {.typed = name};
  const char *rule;
  for (size_t i = 0; (rule = finding_rules[i].name); i++)
    if (nearest_offer(&nearest, rule)) return rule;
  const char *guess = nearest_guess(arena, &nearest);
  fail("%s, line %zu: unknown rule '%s'%s", entry->path, entry->line, shortened(arena, name, 40),
       *guess ? guess : "; write RULE:PATTERN, such as leak:load_weights, or # for a comment");
}

static void parse_entry(struct arena *arena, struct suppression *entry) {
  size_t rule_length = strcspn(entry->text, ": \t");
  entry->rule = rule_named(arena, entry, arena_copy(arena, entry->text, rule_length));
  const char *rest = entry->text + rule_length;
  rest += strspn(rest, " \t");
  rest += *rest == ':';
  char *pattern = trimmed(arena, rest, strlen(rest));
  size_t length = strlen(pattern);
  if (length > 1 && strchr("\"'", *pattern) && pattern[length - 1] == *pattern)
    pattern = trimmed(arena, pattern + 1, length - 2);
  if (!*pattern)
    fail("%s, line %zu: '%s' needs a function or file after the rule, or * for every place",
         entry->path, entry->line, entry->text);
  entry->pattern = pattern;
}

void suppressions_read(struct arena *arena, suppression_list *list, const char *path) {
  char *text = read_text(arena, path);
  blank_invisible_characters(text);
  for (size_t line = 1; *text; line++) {
    size_t length = strcspn(text, "\r\n");
    struct suppression entry = {path, trimmed(arena, text, length_before_comment(text, length)),
                                .line = line};
    text += length + (starts_with(text + length, "\r\n") ? 2 : text[length] != 0);
    if (!*entry.text) continue;
    parse_entry(arena, &entry);
    LIST_ADD(arena, *list, arena_copy(arena, &entry, sizeof entry));
  }
}

// The comparison is for names such as "operator[]", which would be taken for a pattern.
static bool name_matches(const char *pattern, const char *name) {
  return name && (!strcmp(pattern, name) || !fnmatch(pattern, name, 0));
}

// Any number of leading directories may be left out.
static bool path_matches(struct arena *arena, const char *pattern, const struct frame *frame,
                         const char *path) {
  for (; path; path = strchr(path, '/') ? strchr(path, '/') + 1 : NULL) {
    if (name_matches(pattern, path)) return true;
    if (!frame->line) continue;
    const char *position = arena_printf(arena, "%s:%u", path, frame->line);
    if (name_matches(pattern, position) ||
        name_matches(pattern, arena_printf(arena, "%s (%s)", frame->function ?: "", position)))
      return true;
  }
  return false;
}

static bool stack_matches(struct arena *arena, const char *pattern, const struct stack *stack) {
  if (!strcmp(pattern, "*")) return true;
  for (size_t i = 0; stack && i < stack->depth; i++) {
    const struct frame *frame = stack->frames[i];
    if (name_matches(pattern, frame->function) ||
        path_matches(arena, pattern, frame, frame->file) ||
        path_matches(arena, pattern, frame, frame->module))
      return true;
  }
  return false;
}

static bool place_is_listed(suppression_list *list, const char *rule, const struct stack *stack) {
  bool listed = false;
  LIST_EACH (entry, *list) {
    struct arena scratch = {0};
    if ((!entry->rule || !strcmp(entry->rule, rule)) &&
        stack_matches(&scratch, entry->pattern, stack))
      listed = entry->matched = true;
    arena_clear(&scratch);
  }
  return listed;
}

bool suppressions_cover(suppression_list *list, const struct finding *finding,
                        const struct stack **unlisted) {
  *unlisted = finding->stack;
  if (!finding->places.count) return place_is_listed(list, finding->rule, finding->stack);
  bool all = true;
  LIST_EACH (stack, finding->places) {
    if (place_is_listed(list, finding->rule, stack) || !all) continue;
    all = false;
    *unlisted = stack;
  }
  return all;
}
