#include "preload/record/builds.h"

#include <stdlib.h>
#include <string.h>

#include "preload/record/clues.h"
#include "preload/store/store.h"
#include "report/support/hash.h"

enum {
  KNOWN_LIMIT = 20000,
  LARGEST_SOURCE = 4 << 20,
  BINARY_PIECES = 32,
  CHANGED_PIECES = 2, // the most in which a variant of a binary differs
  LOG_BYTES = 4096,
};

// Sources from one stack that are alike.
struct family {
  bool has_variant;
  uint32_t pieces[BINARY_PIECES]; // hashes of the first source's pieces, if it was a binary
};

static PER_PROCESS struct {
  struct lock lock;
  struct map rows, families, sources;
} builds;

static bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }

static bool is_in_word(char byte) {
  return is_digit(byte) || byte == '_' || ((byte | ' ') >= 'a' && (byte | ' ') <= 'z');
}

// The end of the number at `at`, with its sign, fraction, exponent and suffix; `at` if there is
// none. Within a name, only the digits count.
static size_t number_end(const char *text, size_t size, size_t at) {
  size_t end = at + (text[at] == '-');
  if (end == size || !is_digit(text[end])) return at;
  bool is_in_name = end && is_in_word(text[end - 1]);
  for (; end < size; end++) {
    bool is_exponents_sign = (text[end] == '-' || text[end] == '+') && (text[end - 1] | ' ') == 'e';
    if (is_in_name ? !is_digit(text[end])
                   : !is_in_word(text[end]) && text[end] != '.' && !is_exponents_sign)
      break;
  }
  return end;
}

static uint64_t hash_without_numbers(const char *text, size_t size, uint64_t hash) {
  size_t start = 0;
  for (size_t at = 0; at < size; at++) {
    size_t end = number_end(text, size, at);
    if (end == at) continue;
    hash = hash_bytes(text + start, at - start, hash);
    start = end;
    at = end - 1;
  }
  return hash_bytes(text + start, size - start, hash);
}

static void hash_pieces(const char *bytes, size_t size, uint32_t pieces[BINARY_PIECES]) {
  for (size_t i = 0; i < BINARY_PIECES; i++) {
    size_t start = i * size / BINARY_PIECES, end = (i + 1) * size / BINARY_PIECES;
    pieces[i] = (uint32_t)hash_bytes(bytes + start, end - start, 0);
  }
}

static bool is_alike(const struct family *first, const struct family *second) {
  size_t changed = 0;
  for (size_t i = 0; i < BINARY_PIECES; i++) changed += first->pieces[i] != second->pieces[i];
  return changed <= CHANGED_PIECES;
}

static uint64_t place_key(const struct call *call, profile_ref stack) {
  return hash_pair((uintptr_t)call->outermost->function, stack);
}

// Hold the lock.
static struct profile_clue *count_build(const struct call *call, profile_ref stack,
                                        enum clue_kind kind) {
  uint64_t key = hash_pair(place_key(call, stack), kind);
  struct profile_clue *row = map_get(&builds.rows, key);
  if (!row) map_put(&builds.rows, key, row = clue_add(call, kind, stack));
  row->count++;
  row->builds.ticks += call->ticks;
  return row;
}

static void add_family(uint64_t key, const struct family *first) {
  struct family *family = builds.families.count < KNOWN_LIMIT ? malloc(sizeof *family) : NULL;
  if (!family) return;
  *family = *first;
  if (!map_put(&builds.families, key, family)) free(family);
}

SLOW_PATH void build_source_record(const struct call *call, const void *source, size_t size,
                                   const char *flags) {
  if (!source || !size || size > LARGEST_SOURCE) return;
  profile_ref stack = clue_stack(call);
  flags = flags ?: "";
  uint64_t exact = hash_bytes(source, size, hash_text(flags, 0));
  uint64_t shape = hash_without_numbers(flags, strlen(flags), place_key(call, stack));
  struct family built = {0};
  bool is_binary = memchr(source, 0, size - 1);
  if (is_binary) hash_pieces(source, size, built.pieces);
  shape = is_binary ? hash_pair(shape, size) : hash_without_numbers(source, size, shape);

  lock_take(&builds.lock);
  // An exact repeat is another fault, which compilation_record finds.
  bool is_new = !map_get(&builds.sources, exact);
  if (is_new && builds.sources.count < KNOWN_LIMIT) map_put(&builds.sources, exact, &builds);
  struct family *family = map_get(&builds.families, shape);
  if (!family) add_family(shape, &built);
  if (family && is_new && is_alike(family, &built)) {
    count_build(call, stack, CLUE_VARIANT_BUILDS)->builds.originals += !family->has_variant;
    family->has_variant = true;
  }
  lock_drop(&builds.lock);
}

SLOW_PATH void build_without_native_code_record(const struct call *call, const char *target) {
  profile_ref stack = clue_stack(call);
  lock_take(&builds.lock);
  count_build(call, stack, CLUE_NO_NATIVE_CODE)->text = store_text(target);
  lock_drop(&builds.lock);
}

SLOW_PATH void build_log_record(const struct call *call, const char *log, size_t size) {
  size = log ? strnlen(log, size) : 0;
  if (!size) return;
  // Warnings may fill the start of a long log.
  const char *start = size > LOG_BYTES ? memmem(log, size, "error", strlen("error")) ?: log : log;
  for (size_t i = 0; i < LOG_BYTES / 8 && start > log && start[-1] != '\n'; i++) start--;
  size -= start - log;
  char *text = strndup(start, size < LOG_BYTES ? size : LOG_BYTES);
  profile_ref stack = clue_stack(call);
  lock_take(&builds.lock);
  struct profile_clue *row = count_build(call, stack, CLUE_BUILD_LOG);
  if (row->count == 1) row->text = store_text(text);
  lock_drop(&builds.lock);
  free(text);
}
