// Kernel groups: names for the kernels that match a regular expression.
#include <string.h>

#include "report/model/source.h"

// Plain words, since compiling two expressions would take longer than most reports do.
static const struct {
  const char *name, *words[4];
} defaults[DEFAULT_GROUP_COUNT] = {
    {"gate_operations", {"single_qubit_gate", "two_qubit_gate"}},
    {"state_vector_operations", {"state_vector_ops", "normalize_state", "compute_probabilities"}},
};

static void add_group(struct report *report, const char *name) {
  struct group_row *group = arena_alloc(&report->arena, sizeof *group);
  group->name = arena_copy(&report->arena, name, strlen(name));
  LIST_ADD(&report->arena, report->groups, group);
}

void add_default_groups(struct report *report) {
  for (size_t i = 0; i < DEFAULT_GROUP_COUNT; i++) add_group(report, defaults[i].name);
}

const char *report_define_group(struct report *report, const char *name, const char *pattern) {
  size_t index = 0;
  while (index < report->groups.count && strcmp(report->groups.rows[index]->name, name)) index++;
  if (index == GROUP_LIMIT)
    return arena_printf(&report->arena, "there can be at most %d groups", GROUP_LIMIT);
  regex_t *compiled = arena_alloc(&report->arena, sizeof *compiled);
  int error = regcomp(compiled, pattern, REG_EXTENDED | REG_NOSUB);
  if (error == REG_ESPACE) out_of_memory();
  if (error) {
    char why[128];
    regerror(error, compiled, why, sizeof why);
    return arena_printf(&report->arena, "bad regular expression: %s", why);
  }
  if (index == report->groups.count) add_group(report, name);
  if (report->merge->group_patterns[index]) regfree(report->merge->group_patterns[index]);
  report->merge->group_patterns[index] = compiled;
  return NULL;
}

static bool is_in_group(const struct report *report, size_t index, const char *name) {
  const regex_t *pattern = report->merge->group_patterns[index];
  if (pattern) return !regexec(pattern, name, 0, NULL, 0);
  for (const char *const *word = defaults[index].words; *word; word++)
    if (strstr(name, *word)) return true;
  return false;
}

uint64_t groups_of(const struct report *report, const char *name) {
  uint64_t groups = 0;
  for (size_t i = 0; i < report->groups.count; i++)
    if (is_in_group(report, i, name)) groups |= 1ULL << i;
  return groups;
}
