// Modules: their builds, and their global variables, which copies can reach.
#include "hooks/level_zero/modules.h"

#include <stdlib.h>

#include "hooks/common/registry.h"
#include "level_zero_functions.h"
#include "preload/record/builds.h"
#include "preload/record/commands.h"
#include "report/support/hash.h"

struct module {
  struct object object;
  uint64_t hash;
};

static PER_PROCESS struct registry modules;

uint64_t module_hash(ze_module_handle_t handle) {
  const struct module *module = registry_look_up(&modules, handle);
  return module ? module->hash : 0;
}

struct code {
  uint64_t hash;
  // Only the module says how large its constants are, so builds that have any cannot be compared.
  bool has_constants;
};

static void add_input(struct code *code, const void *input, size_t size, const char *flags,
                      const ze_module_constants_t *constants) {
  if (input) code->hash = hash_text(flags ?: "", hash_bytes(input, size, code->hash));
  code->has_constants |= constants && constants->numConstants;
}

static struct code code_of(const ze_module_desc_t *desc) {
  struct code code = {.hash = desc->format};
  const ze_module_program_exp_desc_t *program =
      chain_find(desc->pNext, ZE_STRUCTURE_TYPE_MODULE_PROGRAM_EXP_DESC);
  if (!program)
    add_input(&code, desc->pInputModule, desc->inputSize, desc->pBuildFlags, desc->pConstants);
  for (uint32_t i = 0; program && i < program->count; i++)
    add_input(&code, program->pInputModules[i], program->inputSizes[i],
              program->pBuildFlags ? program->pBuildFlags[i] : NULL,
              program->pConstants ? program->pConstants[i] : NULL);
  return code;
}

static void built(struct call *call, ze_context_handle_t context, ze_device_handle_t device,
                  const ze_module_desc_t *desc, ze_module_handle_t handle) {
  struct code code = code_of(desc);
  struct module *module = registry_add(&modules, handle, sizeof *module);
  if (module) module->hash = code.hash;
  object_made(call, OBJECT_PROGRAM, handle);
  // The same source is rightly built once for each device, in each context.
  uint64_t target = hash_pair((uintptr_t)context, (uintptr_t)device);
  compilation_record(call, code.has_constants ? 0 : hash_pair(code.hash, target));
  if (desc->pInputModule && desc->format != ZE_MODULE_FORMAT_NATIVE)
    build_source_record(call, desc->pInputModule, desc->inputSize, desc->pBuildFlags);
}

static void record_log(const struct call *call, ze_module_build_log_handle_t log) {
  type_of_zeModuleBuildLogGetString *get = REAL_zeModuleBuildLogGetString;
  size_t size = 0;
  char *text = get && !get(log, &size, NULL) && size > 1 ? malloc(size) : NULL;
  if (text && !get(log, &size, text)) build_log_record(call, text, size);
  free(text);
}

ze_result_t on_zeModuleCreate(struct call *call, ze_context_handle_t context,
                              ze_device_handle_t device, const ze_module_desc_t *desc,
                              ze_module_handle_t *module, ze_module_build_log_handle_t *log) {
  ze_module_build_log_handle_t own_log = NULL;
  if (!log && REAL_zeModuleBuildLogDestroy) log = &own_log;
  call_may_block(call, CAUSE_COMPILING);
  ze_result_t result = forward_zeModuleCreate(call, context, device, desc, module, log);
  if (!result) built(call, context, device, desc, *module);
  bool has_log = result == ZE_RESULT_ERROR_MODULE_BUILD_FAILURE ||
                 result == ZE_RESULT_ERROR_MODULE_LINK_FAILURE;
  if (has_log && log && *log) record_log(call, *log);
  if (own_log) REAL_zeModuleBuildLogDestroy(own_log);
  return result;
}

ze_result_t on_zeModuleDynamicLink(struct call *call, uint32_t count, ze_module_handle_t *handles,
                                   ze_module_build_log_handle_t *log) {
  call_may_block(call, CAUSE_COMPILING);
  ze_result_t result = forward_zeModuleDynamicLink(call, count, handles, log);
  if (!result) compilation_record(call, 0);
  return result;
}

ze_result_t on_zeModuleGetGlobalPointer(struct call *call, ze_module_handle_t module,
                                        const char *name, size_t *size, void **address) {
  size_t own_size = 0;
  if (address && !size) size = &own_size;
  ze_result_t result = forward_zeModuleGetGlobalPointer(call, module, name, size, address);
  if (result || !address) return result;
  struct memory view = {address_key((uintptr_t)*address), *size, MEMORY_DEVICE, .owner = module};
  if (!allocation_find(&level_zero_api, view.key, &(struct memory){0}))
    view_record(&level_zero_api, &view, (struct place){0});
  return result;
}

ze_result_t on_zeModuleDestroy(struct call *call, ze_module_handle_t module) {
  object_released(OBJECT_PROGRAM, module);
  struct module *known = registry_remove_begin(&modules, module);
  ze_result_t result = forward_zeModuleDestroy(call, module);
  registry_remove_end(&modules, known, module, !result);
  if (!result) allocations_free_owned(&level_zero_api, module, call->start);
  return result;
}
