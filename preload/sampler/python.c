// A running thread pushes and pops frames while we read them, and may free their code. So the chain
// of frames is walked several times, and only the outer part on which all walks agree is kept. The
// code's names and line tables are read before and after those walks, and must be the same.

#include "preload/sampler/python.h"

#include <string.h>

#include "preload/python/line_table.h"
#include "preload/python/places.h"
#include "preload/python/strings.h"
#include "report/support/hash.h"

enum {
  CHAIN_LIMIT = 1200, // above Python's usual limit on recursion
  INNERMOST_KEPT = 64,
  WALKS = 6,
  LEAST_WALKS_AGREEING = 4,
  ATTEMPTS = 3,
  NAME_BYTES = 512, // of one string; a longer one is cut
  LINE_TABLE_LIMIT = 128 << 10,
  NAMES_ROOM = SAMPLED_PYTHON_DEPTH * 2 * (2 * NAME_BYTES + 1),
};

// Outermost first.
struct chain {
  size_t count;
  struct link {
    uintptr_t frame, code, instruction; // the last is an index or an address, as the frame has it
    bool is_generator;
  } links[CHAIN_LIMIT];
};

struct code {
  int32_t first_traceable;
  size_t length; // in instructions, where those are in the object
  struct python_string function, file;
  struct line_table table;
  uint64_t hash; // of all the above
};

static struct {
  struct chain agreed, latest;
  uint64_t code_hashes[CHAIN_LIMIT];
  char function[NAME_BYTES], file[NAME_BYTES];
  uint8_t table[LINE_TABLE_LIMIT];
  size_t count;
  struct python_place places[SAMPLED_PYTHON_DEPTH]; // outermost first
  char names[NAMES_ROOM];
} scratch;

// 0 if there is none. A thread state that was freed may be another thread's by now.
static uintptr_t innermost_frame(const struct python_layout *layout,
                                 const struct python_target *target) {
  uintptr_t owner, frame;
  bool is_read =
      SNAPSHOT_FIELD(owner, target->state, layout->thread.owner) && owner == target->owner &&
      SNAPSHOT_FIELD(frame, target->state, layout->thread.frame) &&
      (!layout->thread.has_cframe || SNAPSHOT_FIELD(frame, frame, layout->thread.cframe_frame));
  return is_read ? frame : 0;
}

// link->code is 0 for a frame that runs no code.
static bool read_link(const struct python_layout *layout, uintptr_t frame, struct link *link) {
  *link = (struct link){.frame = frame};
  char owner = 0;
  bool keeps_index = layout->entry == ENTRY_EVERY_FRAME;
  if (!keeps_index && !SNAPSHOT_FIELD(owner, frame, layout->frame.owner)) return false;
  if (layout->entry == ENTRY_SHIM && owner >= OWNER_FIRST_SHIM) return true;
  link->is_generator = owner == OWNER_GENERATOR;
  bool is_read = SNAPSHOT_FIELD(link->code, frame, layout->frame.code) &&
                 snapshot_read(&link->instruction, frame + layout->frame.instruction,
                               keeps_index ? sizeof(int) : sizeof(uintptr_t));
  link->code &= ~(uintptr_t)REFERENCE_TAGS;
  return is_read;
}

static bool walk(const struct python_layout *layout, struct python_target *target,
                 struct chain *chain) {
  snapshot_begin(&target->frames);
  struct link *links = chain->links;
  size_t count = chain->count = 0;
  uintptr_t frame = innermost_frame(layout, target);
  for (size_t steps = 0; frame; steps++) {
    if (steps == CHAIN_LIMIT || !read_link(layout, frame, &links[count]) ||
        !SNAPSHOT_FIELD(frame, frame, layout->frame.previous))
      return false;
    if (links[count].code) count++;
  }
  for (size_t i = 0; i < count / 2; i++) {
    struct link outer = links[count - 1 - i];
    links[count - 1 - i] = links[i];
    links[i] = outer;
  }
  chain->count = count;
  return true;
}

static bool read_string(const struct python_layout *layout, uintptr_t code, size_t field,
                        char *copy, struct python_string *string) {
  uintptr_t object, bytes;
  uint8_t state;
  size_t length;
  if (!SNAPSHOT_FIELD(object, code, field) || !SNAPSHOT_FIELD(state, object, STRING_STATE) ||
      !SNAPSHOT_FIELD(length, object, OBJECT_LENGTH))
    return false;
  size_t width = state >> STRING_WIDTH_SHIFT & STRING_WIDTH_MASK;
  if (width != 1 && width != 2 && width != 4) return false;
  bytes = object + (state & STRING_IS_ASCII ? layout->string.ascii : layout->string.other);
  if (!(state & STRING_IS_COMPACT) && !SNAPSHOT_FIELD(bytes, object, layout->string.other))
    return false;
  *string =
      (struct python_string){.bytes = copy,
                             .length = length,
                             .size = length < NAME_BYTES / width ? length * width : NAME_BYTES,
                             .form = state & STRING_FORM};
  return snapshot_read(copy, bytes, string->size);
}

// The result points into the scratch space, until the next call.
static bool read_code(const struct python *python, uintptr_t object, struct code *code) {
  const struct python_layout *layout = &python->layout;
  *code =
      (struct code){.table = {.bytes = scratch.table, .has_columns = layout->has_column_tables}};
  uintptr_t type, table;
  if (!SNAPSHOT_FIELD(type, object, OBJECT_TYPE) || type != (uintptr_t)python->code_type ||
      !SNAPSHOT_FIELD(code->table.first_line, object, layout->code.first_line) ||
      !SNAPSHOT_FIELD(table, object, layout->code.line_table) ||
      !SNAPSHOT_FIELD(code->table.size, table, OBJECT_LENGTH) ||
      !read_string(layout, object, layout->code.name, scratch.function, &code->function) ||
      !read_string(layout, object, layout->code.file, scratch.file, &code->file))
    return false;
  if (layout->entry != ENTRY_EVERY_FRAME &&
      !(SNAPSHOT_FIELD(code->length, object, OBJECT_LENGTH) &&
        SNAPSHOT_FIELD(code->first_traceable, object, layout->code.first_traceable)))
    return false;
  if (code->table.size > LINE_TABLE_LIMIT) code->table.size = 0; // its lines are then unknown
  if (!snapshot_read(scratch.table, table + BYTES_DATA, code->table.size)) return false;
  uint64_t hash = hash_bytes(scratch.table, code->table.size, code->table.first_line);
  hash = hash_bytes(scratch.function, code->function.size, hash);
  code->hash = hash_bytes(scratch.file, code->file.size, hash);
  return true;
}

// A deep stack keeps its two ends.
static bool is_left_out(size_t index, size_t count) {
  return index >= SAMPLED_PYTHON_DEPTH - INNERMOST_KEPT - 1 && index + INNERMOST_KEPT < count;
}

static void hash_code(const struct python *python, struct python_target *target) {
  snapshot_begin(&target->code);
  struct code code;
  for (size_t i = 0; i < scratch.agreed.count; i++) {
    bool is_read = !is_left_out(i, scratch.agreed.count) &&
                   read_code(python, scratch.agreed.links[i].code, &code);
    scratch.code_hashes[i] = is_read ? code.hash : 0;
  }
}

// Cuts the agreed chain where the latest walk differs. A frame whose instruction alone has changed
// stays, as the innermost. False if the walk was torn, which shows as a different outermost frame.
static bool agree(void) {
  struct link *agreed = scratch.agreed.links, *latest = scratch.latest.links;
  if (!scratch.latest.count || latest->frame != agreed->frame) return false;
  size_t count = 0;
  for (bool has_moved = false; !has_moved && count < scratch.agreed.count; count++) {
    if (count == scratch.latest.count || latest[count].frame != agreed[count].frame ||
        latest[count].code != agreed[count].code)
      break;
    has_moved = latest[count].instruction != agreed[count].instruction;
    agreed[count] = latest[count];
  }
  scratch.agreed.count = count;
  return true;
}

// Negative for a frame that a traceback would not show, or that is not of this code.
static ptrdiff_t instruction_of(const struct python_layout *layout, const struct link *link,
                                const struct code *code) {
  if (layout->entry == ENTRY_EVERY_FRAME) return (int)link->instruction;
  ptrdiff_t index =
      (ptrdiff_t)(link->instruction - link->code - layout->code.size) / INSTRUCTION_SIZE;
  bool has_started = index >= code->first_traceable || link->is_generator;
  return has_started && (size_t)index < code->length ? index : -1;
}

static struct python_place place_in(const struct code *code, size_t instruction, char **names) {
  struct python_place place = {.function = *names,
                               .line = line_table_find(code->table, instruction).line};
  place.file = *names = python_string_encode(code->function, *names);
  *names = python_string_encode(code->file, *names);
  place.identity = hash_bytes(place.function, *names - place.function, place.line);
  return place;
}

// Goes from the outermost frame inwards, and stops at code that has changed since it was first
// read.
static void find_places(const struct python *python, struct python_target *target,
                        size_t first_count, bool checks_code) {
  snapshot_begin(&target->code);
  char *names = scratch.names;
  scratch.count = 0;
  for (size_t i = 0; i < scratch.agreed.count; i++) {
    if (is_left_out(i, first_count)) {
      if (!is_left_out(i - 1, first_count)) scratch.places[scratch.count++] = place_left_out;
      continue;
    }
    const struct link *link = &scratch.agreed.links[i];
    struct code code;
    if (!read_code(python, link->code, &code)) return;
    if (checks_code && code.hash != scratch.code_hashes[i]) return;
    ptrdiff_t instruction = instruction_of(&python->layout, link, &code);
    if (instruction >= 0) scratch.places[scratch.count++] = place_in(&code, instruction, &names);
  }
}

static enum python_reading attempt(const struct python *python, struct python_target *target,
                                   bool is_blocked) {
  if (!walk(&python->layout, target, &scratch.agreed)) return PYTHON_DROPPED;
  size_t first_count = scratch.agreed.count, agreeing = 0;
  if (!first_count) return PYTHON_ABSENT;
  if (!is_blocked) {
    hash_code(python, target);
    for (size_t i = 0; i < WALKS; i++)
      agreeing += walk(&python->layout, target, &scratch.latest) && agree();
    if (agreeing < LEAST_WALKS_AGREEING) return PYTHON_DROPPED;
  }
  find_places(python, target, first_count, !is_blocked);
  return scratch.count ? PYTHON_READ : PYTHON_DROPPED;
}

enum python_reading python_sample(const struct python *python, struct python_target *target,
                                  bool is_blocked) {
  enum python_reading reading = PYTHON_ABSENT;
  for (size_t i = 0; target->state && reading != PYTHON_READ && i < ATTEMPTS; i++) {
    if (__atomic_load_n(python->finalizing, __ATOMIC_ACQUIRE)) return PYTHON_ABSENT;
    reading = attempt(python, target, is_blocked);
    if (is_blocked) break;
  }
  return reading;
}

uint64_t python_sample_key(void) {
  uint64_t key = 0;
  for (size_t i = 0; i < scratch.count; i++) key = hash_pair(key, scratch.places[i].identity);
  return key;
}

size_t python_sample_store(struct profile_frame frames[SAMPLED_PYTHON_DEPTH]) {
  for (size_t i = 0; i < scratch.count; i++) {
    const struct python_place *place = &scratch.places[scratch.count - 1 - i];
    frames[i] = place_store(place->file ? place : &place_left_out);
  }
  return scratch.count;
}
