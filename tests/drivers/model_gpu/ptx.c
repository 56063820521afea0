#include "tests/drivers/model_gpu/ptx.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum operation { MOVE, LOAD, STORE, SUBTRACT, AT_LEAST, BRANCH, RETURN, OPERATION_COUNT };

static const struct {
  const char *name;
  enum operation operation;
} spellings[] = {
    {"mov.u64", MOVE},         {"ld.param.u64", MOVE}, {"ld.global.ca.u64", LOAD},
    {"st.global.u64", STORE},  {"sub.u64", SUBTRACT},  {"st.volatile.global.u64", STORE},
    {"setp.ge.u64", AT_LEAST}, {"bra", BRANCH},        {"ret", RETURN},
};

enum { ROOM = 64 };

// Parameters, registers, labels and numbers are all named slots.
static struct slot {
  char name[32];
  uint64_t value;
} slots[ROOM];
static int slot_count, parameter_count;

static struct instruction {
  enum operation operation;
  struct slot *guard, *operands[3];
  uint64_t offset;
} program[ROOM];
static int program_length;

static struct slot *slot_named(const char *name) {
  for (int i = 0; i < slot_count; i++)
    if (!strcmp(slots[i].name, name)) return &slots[i];
  if (slot_count == ROOM) abort();
  struct slot *slot = &slots[slot_count++];
  strncpy(slot->name, name, sizeof slot->name - 1);
  slot->value = isdigit((unsigned char)*name) ? strtoull(name, NULL, 10) : 0;
  return slot;
}

static bool parse_statement(char *statement) {
  static const char blanks[] = " \n,[]";
  char *rest, *word = strtok_r(statement, blanks, &rest);
  if (!word || *word == '.' || *word == '}') return true;
  if (strchr(word, ':')) {
    slot_named(strsep(&word, ":"))->value = program_length;
    return parse_statement(rest);
  }
  struct instruction instruction = {.operation = OPERATION_COUNT};
  if (*word == '@') {
    instruction.guard = slot_named(word + 1);
    word = strtok_r(NULL, blanks, &rest);
  }
  for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++)
    if (!strcmp(word, spellings[i].name)) instruction.operation = spellings[i].operation;
  for (int i = 0; i < 3 && (word = strtok_r(NULL, blanks, &rest)); i++) {
    instruction.operands[i] = slot_named(strsep(&word, "+"));
    if (word) instruction.offset = strtoull(word, NULL, 10);
  }
  program[program_length++] = instruction;
  return instruction.operation != OPERATION_COUNT && program_length < ROOM;
}

bool ptx_parse(const char *source) {
  static const char parameter[] = ".param .u64 ";
  char *copy = strdup(source), *body = copy, *head = strsep(&body, "{");
  slot_count = program_length = 0;
  while (head && (head = strstr(head, parameter))) {
    head += strlen(parameter);
    slot_named(strsep(&head, ",)"));
  }
  parameter_count = slot_count;
  bool understood = body != NULL;
  while (understood && body) understood = parse_statement(strsep(&body, ";"));
  free(copy);
  return understood;
}

void ptx_run(void **arguments) {
  for (int i = 0; i < parameter_count; i++) slots[i].value = *(uint64_t *)arguments[i];
  struct slot *cycles = slot_named("%clock64"), *ns = slot_named("%globaltimer");
  for (const struct instruction *next = program;;) {
    const struct instruction *now = next++;
    if (now->guard && !now->guard->value) continue;
    struct slot *first = now->operands[0], *second = now->operands[1], *third = now->operands[2];
    switch (now->operation) {
    case MOVE:
      cycles->value = machine_cycles();
      ns->value = machine_ns();
      first->value = second->value;
      break;
    case LOAD: first->value = machine_load(second->value + now->offset); break;
    case STORE: machine_store(first->value + now->offset, second->value); break;
    case SUBTRACT: first->value = second->value - third->value; break;
    case AT_LEAST: first->value = second->value >= third->value; break;
    case BRANCH: next = &program[first->value]; break;
    default: return;
    }
  }
}
