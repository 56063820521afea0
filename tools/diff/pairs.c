// An edit moves the lines below it, and a checkout may be anywhere. So a row is known by its shape:
// its names, and the functions and file names of its stack. Among rows of one shape, lines and
// figures tell which is which.
#include "tools/diff/pairs.h"

#include "report/support/hash.h"
#include "report/support/map.h"
#include "report/support/words.h"

// The hashes by which rows are matched. ALL_LINES covers all the rows of a shape: where it is the
// same, no edit has moved them.
enum likeness { CALLERS, LINES, ALL_LINES, FIGURES, SIZE_OF_ONE, LIKENESS_COUNT };

// The surest first. What is left of a shape at the end pairs up in the order of its lines.
static const unsigned passes[] = {1 << LINES | 1 << FIGURES,
                                  1 << LINES | 1 << ALL_LINES | 1 << SIZE_OF_ONE,
                                  1 << FIGURES,
                                  1 << LINES | 1 << SIZE_OF_ONE,
                                  1 << SIZE_OF_ONE,
                                  1 << LINES,
                                  0};
// Where a binary has been replaced, its stacks have no names, and only the figures are left.
static const unsigned blind_passes[] = {1 << FIGURES | 1 << SIZE_OF_ONE, 1 << SIZE_OF_ONE};

struct entry {
  const json_t *row;
  uint64_t names, likeness[LIKENESS_COUNT];
  double line_sum;
  struct entry *partner, *next_alike;
};

typedef LIST(struct entry) entry_list;

static uint64_t hash_number(double number, uint64_t seed) {
  return hash_bytes(&number, sizeof number, seed);
}

static void add_stack(struct entry *entry, const struct side *side) {
  size_t i;
  const json_t *frame;
  json_array_foreach(json_object_get(entry->row, "stack"), i, frame) {
    const char *file = text_at(frame, "file");
    entry->likeness[CALLERS] = hash_text(text_at(frame, "function"), entry->likeness[CALLERS]);
    // Not the module, which may be renamed, as in app.old and app.new.
    entry->likeness[CALLERS] = hash_text(base_name(file), entry->likeness[CALLERS]);
    double line = *file ? side_number(side, frame, "line") : 0;
    entry->likeness[LINES] = hash_number(line, entry->likeness[LINES]);
    if (line > 0) entry->line_sum += line;
  }
}

static struct entry entry_of(const struct compared_table *table, const struct side *side,
                             const json_t *row) {
  struct entry entry = {.row = row, .names = hash_text(text_at(row, "api"), 0)};
  entry.names = hash_text(text_at(row, table->identity), entry.names);
  add_stack(&entry, side);
  for (const struct column *column = table->columns; column->name; column++)
    if (column->unit != UNIT_MS)
      entry.likeness[FIGURES] =
          hash_number(side_number(side, row, column->name), entry.likeness[FIGURES]);
  entry.likeness[SIZE_OF_ONE] =
      hash_number(side_number(side, row, "bytes") / side_number(side, row, "count"), 0);
  return entry;
}

static int earlier_line_first(const void *first, const void *second) {
  const struct entry *a = first, *b = second;
  return descending(b->line_sum, a->line_sum);
}

static void sum_lines_by_shape(entry_list entries) {
  struct map firsts = {0};
  LIST_EACH (entry, entries) {
    uint64_t shape = hash_pair(entry->names, entry->likeness[CALLERS]);
    struct entry *first = map_get(&firsts, shape) ?: entry;
    if (!map_put(&firsts, shape, first)) out_of_memory();
    first->likeness[ALL_LINES] += entry->likeness[LINES];
  }
  LIST_EACH (entry, entries) {
    const struct entry *first = map_get(&firsts, hash_pair(entry->names, entry->likeness[CALLERS]));
    entry->likeness[ALL_LINES] = first->likeness[ALL_LINES];
  }
  map_clear(&firsts);
}

static entry_list entries_of(struct arena *arena, const struct compared_table *table,
                             const struct side *side) {
  entry_list entries = {0};
  size_t i;
  const json_t *row;
  json_array_foreach(side_rows(side, table->name), i, row) {
    struct entry entry = entry_of(table, side, row);
    LIST_ADD(arena, entries, arena_copy(arena, &entry, sizeof entry));
  }
  sum_lines_by_shape(entries);
  LIST_SORT(entries, earlier_line_first);
  return entries;
}

static uint64_t key_in_pass(const struct entry *entry, unsigned pass) {
  uint64_t key = entry->names;
  for (int i = 0; i < LIKENESS_COUNT; i++)
    if (pass >> i & 1) key = hash_pair(key, entry->likeness[i]);
  return key;
}

static void pair_alike(entry_list old, entry_list new, unsigned pass) {
  struct map waiting = {0};
  for (size_t i = old.count; i--;) {
    struct entry *entry = old.rows[i];
    if (entry->partner) continue;
    entry->next_alike = map_get(&waiting, key_in_pass(entry, pass));
    if (!map_put(&waiting, key_in_pass(entry, pass), entry)) out_of_memory();
  }
  LIST_EACH (entry, new) {
    if (entry->partner) continue;
    entry->partner = map_get(&waiting, key_in_pass(entry, pass));
    if (!entry->partner) continue;
    entry->partner->partner = entry;
    if (!map_put(&waiting, key_in_pass(entry, pass), entry->partner->next_alike)) out_of_memory();
  }
  map_clear(&waiting);
}

static struct pair *pair_of(struct arena *arena, const struct entry *old, const struct entry *new) {
  struct pair pair = {old ? old->row : NULL, new ? new->row : NULL};
  return arena_copy(arena, &pair, sizeof pair);
}

pair_list pair_rows(struct arena *arena, const struct compared_table *table, const struct side *old,
                    const struct side *new) {
  entry_list before = entries_of(arena, table, old), after = entries_of(arena, table, new);
  for (size_t i = 0; i < sizeof passes / sizeof *passes; i++)
    pair_alike(before, after, 1 << CALLERS | passes[i]);
  for (size_t i = 0; i < sizeof blind_passes / sizeof *blind_passes; i++)
    if (old->lost_a_binary || new->lost_a_binary) pair_alike(before, after, blind_passes[i]);
  pair_list pairs = {0};
  LIST_EACH (entry, after) LIST_ADD(arena, pairs, pair_of(arena, entry->partner, entry));
  LIST_EACH (entry, before)
    if (!entry->partner) LIST_ADD(arena, pairs, pair_of(arena, entry, NULL));
  return pairs;
}
