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
  struct symbols core, operators;
};

static int look_in(struct dl_phdr_info *module, size_t size, void *data) {
  (void)size;
  struct search *search = data;
  search->loads = module->dlpi_adds;
  const char *name = basename(module->dlpi_name);
  if (!strcmp(name, "libc10.so")) search->core = symbols_of(module);
  if (!strcmp(name, "libtorch_cpu.so")) search->operators = symbols_of(module);
  return search->loads == search->known_loads;
}

static void note_missing(bool is_there, const char *what) {
  if (!is_there)
    gap_record(UNSUPPORTED, "%s, because this PyTorch lacks a function that gputrace knows", what);
}

static void examine(const struct symbols *core, const struct symbols *operators) {
  note_missing(symbols_find(core, REPORT_MEMORY) && symbols_find(core, REPORT_OUT_OF_MEMORY),
               "tensors are not recorded, only the memory that their pool takes from the driver");
  note_missing(symbols_find(operators, SET_GRADIENT_EDGE) &&
                   symbols_find(operators, COMPUTE_DEPENDENCIES) &&
                   symbols_find(operators, EVALUATE_FUNCTION),
               "the backward pass is not charged to the forward lines");
  note_missing(
      (symbols_find(operators, RECORD_ENTER) || symbols_find(operators, RECORD_ENTER_OLD_ABI)) &&
          symbols_find(operators, RECORD_CONSTRUCT) && symbols_find(operators, RECORD_END),
      "steps and record_function are not recorded");
}

static void look_for_pytorch(void) {
  static PER_PROCESS _Atomic uint64_t known_loads;
  static PER_PROCESS atomic_bool is_found;
  if (is_found) return;
  struct search search = {.known_loads = known_loads};
  linker_each_module(look_in, &search);
  if (search.core.table && search.operators.table) {
    operators_load(&search.operators);
    if (!atomic_exchange(&is_found, true)) examine(&search.core, &search.operators);
  }
  known_loads = search.loads;
}

static profile_ref name_operator(void *const *addresses, size_t count) {
  if (!options.pools) return 0;
  look_for_pytorch();
  return operator_of_frames(addresses, count);
}

__attribute__((constructor)) static void offer_operators(void) {
  stack_operator_namer = name_operator;
}
