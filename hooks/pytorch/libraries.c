// Notices PyTorch's libraries, and whether they have the functions that we know.
#include <string.h>

#include "hooks/pytorch/operators.h"
#include "hooks/pytorch/symbols.h"
#include "preload/options.h"
#include "preload/record/gaps.h"
#include "preload/route/linker.h"
#include "preload/stack/stack.h"

struct search {
  uint64_t known_loads, loads;
  struct symbol_table core, operators;
};

static int search_module(struct dl_phdr_info *module, size_t size, void *data) {
  (void)size;
  struct search *search = data;
  search->loads = module->dlpi_adds;
  const char *name = basename(module->dlpi_name);
  if (!strcmp(name, "libc10.so")) search->core = symbol_table_of(module);
  if (!strcmp(name, "libtorch_cpu.so")) search->operators = symbol_table_of(module);
  return search->loads == search->known_loads;
}

static bool defines(const struct symbol_table *symbols, const char *name) {
  struct symbol_name wanted = symbol_name_of(name, NULL);
  return symbol_table_find(symbols, &wanted);
}

static void note_missing(bool is_there, const char *what) {
  if (!is_there)
    gap_record(UNSUPPORTED, "%s, because this PyTorch lacks a function that gputrace knows", what);
}

static void examine(const struct symbol_table *core, const struct symbol_table *operators) {
  note_missing(defines(core, REPORT_MEMORY) && defines(core, REPORT_OUT_OF_MEMORY),
               "tensors are not recorded, only the memory that their pool takes from the driver");
  note_missing(defines(operators, SET_GRADIENT_EDGE) && defines(operators, COMPUTE_DEPENDENCIES) &&
                   defines(operators, EVALUATE_FUNCTION),
               "the backward pass is not charged to the forward lines");
  note_missing((defines(operators, RECORD_ENTER) || defines(operators, RECORD_ENTER_OLD_ABI)) &&
                   defines(operators, RECORD_CONSTRUCT) && defines(operators, RECORD_END),
               "steps and record_function are not recorded");
}

static void detect_pytorch(void) {
  static PER_PROCESS _Atomic uint64_t known_loads;
  static PER_PROCESS atomic_bool is_found;
  if (is_found) return;
  struct search search = {.known_loads = known_loads};
  linker_each_module(search_module, &search);
  if (search.core.table && search.operators.table) {
    operators_load(&search.operators);
    if (!atomic_exchange(&is_found, true)) examine(&search.core, &search.operators);
  }
  known_loads = search.loads;
}

static profile_ref name_operator(void *const *addresses, size_t count) {
  if (!options.pools) return 0;
  detect_pytorch();
  return operator_of_frames(addresses, count);
}

__attribute__((constructor)) static void offer_operators(void) {
  stack_operator_namer = name_operator;
}
