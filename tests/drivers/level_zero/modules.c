// Modules and kernels. A module has a kernel of any name, and fails to build from the text "bad".
#include "driver.h"

struct _ze_module_handle_t {
  char global[256];
};

static ze_result_t module_create(ze_context_handle_t context, ze_device_handle_t device,
                                 const ze_module_desc_t *desc, ze_module_handle_t *out,
                                 ze_module_build_log_handle_t *log) {
  if (log) *log = (ze_module_build_log_handle_t)&settings;
  if (desc->inputSize == 3 && !memcmp(desc->pInputModule, "bad", 3))
    return ZE_RESULT_ERROR_MODULE_BUILD_FAILURE;
  NEW(*out);
  return ZE_RESULT_SUCCESS;
}

static ze_result_t module_destroy(ze_module_handle_t module) {
  free(module);
  return ZE_RESULT_SUCCESS;
}

static ze_result_t get_global(ze_module_handle_t module, const char *name, size_t *size,
                              void **address) {
  if (strcmp(name, "global")) return ZE_RESULT_ERROR_INVALID_GLOBAL_NAME;
  if (size) *size = sizeof module->global;
  if (address) *address = module->global;
  return ZE_RESULT_SUCCESS;
}

static ze_result_t get_kernel_names(ze_module_handle_t module, uint32_t *count,
                                    const char **names) {
  *count = 0;
  return ZE_RESULT_SUCCESS;
}

TABLE(Module, module) {
  table->pfnCreate = module_create;
  table->pfnDestroy = module_destroy;
  table->pfnDynamicLink = SUCCEED;
  table->pfnGetGlobalPointer = get_global;
  table->pfnGetKernelNames = get_kernel_names;
  table->pfnGetProperties = SUCCEED;
  return ZE_RESULT_SUCCESS;
}

static ze_result_t give_text(const char *text, size_t *size, char *out) {
  *size = strlen(text) + 1;
  if (out) memcpy(out, text, *size);
  return ZE_RESULT_SUCCESS;
}

static ze_result_t get_log(ze_module_build_log_handle_t log, size_t *size, char *out) {
  return give_text("error: the module is bad", size, out);
}

TABLE(ModuleBuildLog, module_build_log) {
  table->pfnDestroy = SUCCEED;
  table->pfnGetString = get_log;
  return ZE_RESULT_SUCCESS;
}

static ze_result_t kernel_create(ze_module_handle_t module, const ze_kernel_desc_t *desc,
                                 ze_kernel_handle_t *out) {
  LOCKED;
  NEW(*out)->tally = tally_of("kernel ", desc->pKernelName);
  (*out)->name = (*out)->tally->name + strlen("kernel ");
  return ZE_RESULT_SUCCESS;
}

static ze_result_t kernel_destroy(ze_kernel_handle_t kernel) {
  free(kernel);
  return ZE_RESULT_SUCCESS;
}

static ze_result_t get_name(ze_kernel_handle_t kernel, size_t *size, char *out) {
  return give_text(kernel->name, size, out);
}

static ze_result_t get_properties(ze_kernel_handle_t kernel, ze_kernel_properties_t *out) {
  out->numKernelArgs = 32;
  out->maxSubgroupSize = 32;
  return ZE_RESULT_SUCCESS;
}

static ze_result_t suggest_group(ze_kernel_handle_t kernel, uint32_t all_x, uint32_t all_y,
                                 uint32_t all_z, uint32_t *x, uint32_t *y, uint32_t *z) {
  *x = *y = *z = 1;
  return ZE_RESULT_SUCCESS;
}

TABLE(Kernel, kernel) {
  table->pfnCreate = kernel_create;
  table->pfnDestroy = kernel_destroy;
  table->pfnGetName = get_name;
  table->pfnGetProperties = get_properties;
  table->pfnSuggestGroupSize = suggest_group;
  table->pfnSetGroupSize = SUCCEED;
  table->pfnSetArgumentValue = SUCCEED;
  table->pfnSetIndirectAccess = SUCCEED;
  table->pfnSetCacheConfig = SUCCEED;
  return ZE_RESULT_SUCCESS;
}

TABLE(KernelExp, kernel_exp) {
  table->pfnSetGlobalOffsetExp = SUCCEED;
  return ZE_RESULT_SUCCESS;
}
