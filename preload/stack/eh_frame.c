// The tables are described in the Linux Standard Base, chapter "Exception Frames", and their
// instructions in DWARF 4, section 6.4.

#include "preload/stack/eh_frame.h"

#include <stddef.h>
#include <string.h>

#include "preload/processor.h"

enum { STATES_KEPT = 4 };

// Of pointers: the only ones that compilers and linkers use for these.
enum { RELATIVE_TO_ITSELF_32 = 0x1b, RELATIVE_TO_INDEX_32 = 0x3b, UNSIGNED_32 = 0x03 };

enum {
  OP_NOP = 0x00,
  OP_ADVANCE_1 = 0x02,
  OP_ADVANCE_2 = 0x03,
  OP_ADVANCE_4 = 0x04,
  OP_OFFSET_EXTENDED = 0x05,
  OP_RESTORE_EXTENDED = 0x06,
  OP_UNDEFINED = 0x07,
  OP_SAME_VALUE = 0x08,
  OP_IN_REGISTER = 0x09,
  OP_REMEMBER = 0x0a,
  OP_RECALL = 0x0b,
  OP_END = 0x0c,
  OP_END_REGISTER = 0x0d,
  OP_END_OFFSET = 0x0e,
  OP_END_EXPRESSION = 0x0f,
  OP_EXPRESSION = 0x10,
  OP_OFFSET_SIGNED = 0x11,
  OP_END_SIGNED = 0x12,
  OP_END_OFFSET_SIGNED = 0x13,
  OP_TOGGLE_SIGNING = 0x2d,
  OP_ARGUMENTS_SIZE = 0x2e,
  // These have an operand in their low bits.
  OP_ADVANCE = 0x40,
  OP_OFFSET = 0x80,
  OP_RESTORE = 0xc0,
  OPERAND_BITS = 0x3f,
};

enum { EXPRESSION_DEREFERENCE = 0x06, EXPRESSION_REGISTER_0_PLUS = 0x70 };

struct cursor {
  const uint8_t *at, *end;
};

struct interpreter {
  uint64_t code_factor, return_register;
  int64_t data_factor;
  uintptr_t location;
  struct frame_rule rule, initial, remembered[STATES_KEPT];
  size_t remembered_count;
  bool is_signal_frame;
};

// Both processors are little-endian.
static uint32_t take(struct cursor *cursor, size_t size) {
  uint32_t value = 0;
  if (cursor->end - cursor->at >= (ptrdiff_t)size) memcpy(&value, cursor->at, size);
  cursor->at += size;
  return value;
}

static int64_t take_leb128(struct cursor *cursor, bool is_signed) {
  uint64_t value = 0, shift = 0, byte;
  do {
    byte = take(cursor, 1);
    value |= (byte & 0x7f) << shift;
    shift += 7;
  } while (byte & 0x80 && shift < 56);
  return (int64_t)(is_signed && byte & 0x40 ? value | ~0ULL << shift : value);
}

static struct cursor entry_at(const uint8_t *entry) {
  struct cursor length = {entry, entry + 4};
  uint32_t size = take(&length, 4);
  return (struct cursor){length.at, length.at + (size == UINT32_MAX ? 0 : size)};
}

static void set_saved(struct interpreter *state, uint64_t number, int64_t offset) {
  if (number == state->return_register) {
    state->rule.return_address = (int32_t)offset;
    state->rule.is_outermost = false;
  }
  if (number == DWARF_FRAME_POINTER) state->rule.frame_pointer = (int32_t)offset;
  if (offset < state->rule.lowest_saved && offset >= INT16_MIN)
    state->rule.lowest_saved = (int16_t)offset;
}

static void restore(struct interpreter *state, uint64_t number) {
  set_saved(state, number, number == state->return_register ? state->initial.return_address : 0);
}

static void set_base(struct frame_rule *rule, uint64_t number) {
  rule->base = number == DWARF_STACK_POINTER   ? END_FROM_STACK_POINTER
               : number == DWARF_FRAME_POINTER ? END_FROM_FRAME_POINTER
                                               : END_UNKNOWN;
  rule->shape = FRAME_PLAIN;
}

static struct cursor take_expression(struct cursor *code) {
  int64_t size = take_leb128(code, false);
  struct cursor expression = {code->at, code->at + (size <= code->end - code->at ? size : 0)};
  code->at += size;
  return expression;
}

static void set_end_expression(struct frame_rule *rule, struct cursor expression) {
  bool from_frame_pointer =
      take(&expression, 1) == EXPRESSION_REGISTER_0_PLUS + DWARF_FRAME_POINTER;
  rule->end_offset = (int32_t)take_leb128(&expression, true);
  bool is_stored =
      take(&expression, 1) == EXPRESSION_DEREFERENCE && expression.at == expression.end;
  rule->base = END_UNKNOWN;
  rule->shape = from_frame_pointer && is_stored ? FRAME_REALIGNED : FRAME_PLAIN;
}

// False at an instruction that the rule cannot express.
static bool step(struct interpreter *state, struct cursor *code) {
  struct frame_rule *rule = &state->rule;
  unsigned op = take(code, 1);
  uint64_t operand = op & OPERAND_BITS;
  switch (op > OPERAND_BITS ? op & ~OPERAND_BITS : op) {
  case OP_NOP:
  case OP_TOGGLE_SIGNING: break;
  case OP_ADVANCE_1:
  case OP_ADVANCE_2:
  case OP_ADVANCE_4: operand = take(code, 1 << (op - OP_ADVANCE_1)); // fall through
  case OP_ADVANCE: state->location += operand * state->code_factor; break;
  case OP_OFFSET_EXTENDED:
  case OP_OFFSET_SIGNED: operand = take_leb128(code, false); // fall through
  case OP_OFFSET:
    set_saved(state, operand, take_leb128(code, op == OP_OFFSET_SIGNED) * state->data_factor);
    break;
  case OP_RESTORE_EXTENDED: operand = take_leb128(code, false); // fall through
  case OP_RESTORE: restore(state, operand); break;
  case OP_SAME_VALUE: set_saved(state, take_leb128(code, false), 0); break;
  case OP_UNDEFINED:
    rule->is_outermost |= (uint64_t)take_leb128(code, false) == state->return_register;
    break;
  case OP_REMEMBER:
    if (state->remembered_count == STATES_KEPT) return false;
    state->remembered[state->remembered_count++] = *rule;
    break;
  case OP_RECALL:
    if (!state->remembered_count) return false;
    *rule = state->remembered[--state->remembered_count];
    break;
  case OP_END: set_base(rule, take_leb128(code, false)); // fall through
  case OP_END_OFFSET: rule->end_offset = (int32_t)take_leb128(code, false); break;
  case OP_END_REGISTER: set_base(rule, take_leb128(code, false)); break;
  case OP_ARGUMENTS_SIZE: take_leb128(code, false); break;
  case OP_END_SIGNED: set_base(rule, take_leb128(code, false)); // fall through
  case OP_END_OFFSET_SIGNED:
    rule->end_offset = (int32_t)(take_leb128(code, true) * state->data_factor);
    break;
  case OP_END_EXPRESSION: set_end_expression(rule, take_expression(code)); break;
  case OP_EXPRESSION:
    operand = take_leb128(code, false);
    take_expression(code);
    return operand != state->return_register;
  case OP_IN_REGISTER:
    operand = take_leb128(code, false);
    take_leb128(code, false);
    return operand != state->return_register && operand != DWARF_FRAME_POINTER;
  default: return false;
  }
  return true;
}

static bool run_until(struct interpreter *state, struct cursor code, uintptr_t instruction) {
  while (code.at < code.end && state->location <= instruction)
    if (!step(state, &code)) return false;
  return true;
}

// Runs the common entry (CIE) that a function's entry refers to. Where its augmentation has an 'R',
// which gives the encoding of addresses, that letter's data comes last.
static bool begin(struct interpreter *state, struct cursor common) {
  take(&common, 4);
  unsigned version = take(&common, 1), letter = take(&common, 1);
  if (letter != 'z') return false;
  bool has_encoding = false;
  while ((letter = take(&common, 1))) {
    has_encoding |= letter == 'R';
    state->is_signal_frame |= letter == 'S';
  }
  state->code_factor = take_leb128(&common, false);
  state->data_factor = take_leb128(&common, true);
  state->return_register = version == 1 ? take(&common, 1) : take_leb128(&common, false);
  int64_t data_size = take_leb128(&common, false);
  if (!has_encoding || !data_size || data_size > common.end - common.at) return false;
  common.at += data_size;
  if (common.at[-1] != RELATIVE_TO_ITSELF_32 || !run_until(state, common, 0)) return false;
  state->initial = state->rule;
  return true;
}

static struct frame_rule rule_from(struct cursor entry, uintptr_t instruction) {
  struct interpreter state = {0};
  const uint8_t *field = entry.at;
  if (!begin(&state, entry_at(field - take(&entry, 4)))) return (struct frame_rule){0};
  field = entry.at;
  uintptr_t function = state.location = (uintptr_t)field + (int32_t)take(&entry, 4);
  bool covers = instruction - function < take(&entry, 4);
  int64_t data_size = take_leb128(&entry, false);
  entry.at += data_size;
  if (covers && state.is_signal_frame)
    return (struct frame_rule){function, .shape = FRAME_OF_SIGNAL};
  if (!covers || !run_until(&state, entry, instruction)) return (struct frame_rule){0};
  state.rule.function = function;
  return state.rule;
}

struct frame_rule eh_frame_rule(const uint8_t *bytes, uintptr_t instruction) {
  const struct {
    uint8_t version, table_encoding, count_encoding, row_encoding;
    int32_t table;
    uint32_t count;
    struct {
      int32_t function, entry;
    } rows[];
  } *index = (const void *)bytes;
  if (index->version != 1 || index->table_encoding != RELATIVE_TO_ITSELF_32 ||
      index->count_encoding != UNSIGNED_32 || index->row_encoding != RELATIVE_TO_INDEX_32 ||
      !index->count)
    return (struct frame_rule){0};
  size_t low = 0;
  for (size_t high = index->count; high - low > 1;) {
    size_t middle = (low + high) / 2;
    *((uintptr_t)bytes + index->rows[middle].function <= instruction ? &low : &high) = middle;
  }
  return rule_from(entry_at(bytes + index->rows[low].entry), instruction);
}
