// gputrace as a layer of the ICD loader. That catches the calls which bind to a loader directly:
// from RTLD_DEEPBIND plugins, and through pointers that dlsym never gave out.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "hooks/opencl/opencl.h"
#include "opencl_tables.h"
#include "preload/route/linker.h"

#include <CL/cl_layer.h>

const cl_icd_dispatch *_Atomic below_layer;

static bool lists_path(const char *list, const char *path) {
  size_t length = strlen(path);
  for (const char *at = list; (at = strstr(at, path)); at++)
    if ((at == list || at[-1] == ':') && (!at[length] || at[length] == ':')) return true;
  return false;
}

void opencl_install_layer(const char *library_path) {
  const char *others = getenv("OPENCL_LAYERS") ?: "";
  char *list;
  if (!*library_path || lists_path(others, library_path)) return;
  if (asprintf(&list, "%s%s%s", others, *others ? ":" : "", library_path) < 0) return;
  setenv("OPENCL_LAYERS", list, 1);
  free(list);
}

EXPORTED cl_int clGetLayerInfo(cl_layer_info name, size_t size, void *value, size_t *size_ret) {
  static const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  if (name != CL_LAYER_API_VERSION || (value && size < sizeof version)) return CL_INVALID_VALUE;
  if (value) memcpy(value, &version, sizeof version);
  if (size_ret) *size_ret = sizeof version;
  return CL_SUCCESS;
}

// What one loader was given. Each loader in the process has its own, and some keep no pointer to
// it.
struct layer {
  struct layer *next;
  void *table[];
};

static const char symbols[][48] = {DISPATCH_TABLE_SYMBOLS};
enum { SYMBOL_COUNT = sizeof symbols / sizeof *symbols };

static struct layer *_Atomic layers;
static void *skipped[SYMBOL_COUNT]; // the loader's own functions

// Where we are a loader's only layer, all that its function does is call our layer, which lets a
// call from an exported wrapper through. That wrapper may as well call what lies below.
static void skip_the_loader(struct function *function, size_t index, void *below) {
  void *real = function->real[0];
  if (!real || function->flags & (FUNCTION_LISTS | FUNCTION_PER_CALLER)) return;
  if (linker_module_at(real) != linker_module_at(below)) return;
  skipped[index] = real;
  function->real[0] = below;
}

EXPORTED cl_int clInitLayer(cl_uint count, const cl_icd_dispatch *target, cl_uint *count_ret,
                            const cl_icd_dispatch **layer_ret) {
  if (!target || !count_ret || !layer_ret) return CL_INVALID_VALUE;
  struct layer *layer = calloc(1, sizeof *layer + (count + 1ULL) * sizeof *layer->table);
  if (!layer) return CL_OUT_OF_HOST_MEMORY;
  layer->next = atomic_exchange(&layers, layer);
  void **table = layer->table;
  bool is_only_layer = !strcmp(getenv("OPENCL_LAYERS") ?: "", linker_our_path());
  memcpy(table, target, count * sizeof *table);
  for (size_t i = 0; i < count && i < SYMBOL_COUNT; i++) {
    struct function *function = library_find(&opencl_library, symbols[i]);
    if (function && is_only_layer) skip_the_loader(function, i, table[i]);
    if (function) table[i] = function_substitute(function, table[i]);
  }
  linker_apply_pins();
  const cl_icd_dispatch *none = NULL;
  atomic_compare_exchange_strong(&below_layer, &none, target);
  *count_ret = count;
  *layer_ret = (const cl_icd_dispatch *)table;
  return CL_SUCCESS;
}

// Newer loaders of Khronos' take a layer only through these two, which old headers lack.
EXPORTED cl_int init_layer(cl_uint count, const cl_icd_dispatch *target, cl_uint *count_ret,
                           const cl_icd_dispatch **layer_ret,
                           const cl_properties *properties) __asm__("clInitLayerWithProperties");
EXPORTED cl_int deinit_layer(void) __asm__("clDeinitLayer");

cl_int init_layer(cl_uint count, const cl_icd_dispatch *target, cl_uint *count_ret,
                  const cl_icd_dispatch **layer_ret, const cl_properties *properties) {
  (void)properties;
  return clInitLayer(count, target, count_ret, layer_ret);
}

// The loader is about to free what lies below us. Later calls go to it again, and it refuses them.
cl_int deinit_layer(void) {
  below_layer = NULL;
  for (size_t i = 0; i < SYMBOL_COUNT; i++)
    if (skipped[i]) library_find(&opencl_library, symbols[i])->real[0] = skipped[i];
  return CL_SUCCESS;
}
