// Loading and linking, in which the driver compiles PTX.
#include "hooks/cuda/modules.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "hooks/common/handler.h"
#include "hooks/cuda/gpus.h"
#include "hooks/cuda/images.h"
#include "preload/clock.h"
#include "preload/record/builds.h"
#include "preload/record/handle_cache.h"
#include "preload/record/objects.h"
#include "preload/shared_map.h"

// A quicker look-up has loaded nothing, or has found its code in the driver's cache.
enum { SHORTEST_LAZY_LOAD_MS = 2 };

struct module {
  uint64_t program;
  unsigned lacking; // the architecture for which it has only PTX, such as 86; or 0
};

static PER_PROCESS struct shared_map modules; // and libraries

static struct module module_of(const void *handle) {
  const struct module *module = shared_map_get(&modules, (uintptr_t)handle);
  return module ? *module : (struct module){0};
}

static void module_keep(const void *handle, struct module known) {
  struct module *module = malloc(sizeof *module);
  if (module) *module = known;
  free(shared_map_swap(&modules, (uintptr_t)handle, module));
}

uint64_t module_program(const void *module) { return module_of(module).program; }

// That of the current device, or of the first if there is none; 0 if unknown.
static unsigned current_architecture(void) {
  CUdevice device = 0;
  int major = 0, minor = 0;
  DRIVER(cuCtxGetDevice, &device);
  DRIVER(cuDeviceGetAttribute, &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device);
  DRIVER(cuDeviceGetAttribute, &minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
  return 10 * major + minor;
}

static void note_compiled_ptx(const struct call *call, unsigned architecture) {
  char target[16];
  (void)snprintf(target, sizeof target, "sm_%u", architecture);
  build_without_native_code_record(call, target);
}

void lazy_load_record(struct call *call, const void *module) {
  compilation_record(call, 0);
  unsigned lacking = module_of(module).lacking;
  if (lacking && call->ticks >= ticks_in_ms(SHORTEST_LAZY_LOAD_MS))
    note_compiled_ptx(call, lacking);
}

static void library_module_found(struct call *call, CUmodule module, CUlibrary library) {
  lazy_load_record(call, library);
  if (module_program(module) != module_program(library) || module_of(library).lacking)
    module_keep(module, module_of(library));
}

// A library serves every context, but a module must be loaded into each: that is no repeat.
enum { LIBRARY_SEED = 1 };
static uint64_t context_seed(void) { return hash_pair((uintptr_t)context_current(), 0); }

static void image_loaded(struct call *call, const void *handle, const void *image, uint64_t seed) {
  unsigned architecture = current_architecture();
  struct module module = {hash_image(image, 1),
                          image_needs_compiling(image, architecture) ? architecture : 0};
  module_keep(handle, module);
  object_made(call, OBJECT_PROGRAM, handle);
  compilation_record(call, module.program && seed ? hash_pair(module.program, seed) : 0);
  if (module.lacking && call->ticks >= ticks_in_ms(SHORTEST_LAZY_LOAD_MS))
    note_compiled_ptx(call, module.lacking);
  size_t size = image_source_size(image);
  if (size) build_source_record(call, image, size, NULL);
}

static void file_loaded(struct call *call, const void *handle, const char *path, uint64_t seed) {
  module_keep(handle, (struct module){.program = hash_text(basename(path), 0)});
  object_made(call, OBJECT_PROGRAM, handle);
  compilation_record(call, hash_file(path, seed));
}

// The log is there only if the program has asked for it.
static void load_failed(const struct call *call, CUresult result, unsigned count,
                        const CUjit_option *options, void *const *values) {
  if (result != CUDA_ERROR_INVALID_PTX || !options || !values) return;
  const char *log = NULL;
  size_t size = 0;
  for (unsigned i = 0; i < count; i++) {
    if (options[i] == CU_JIT_ERROR_LOG_BUFFER) log = values[i];
    if (options[i] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES) size = (unsigned)(uintptr_t)values[i];
  }
  if (log && size) build_log_record(call, log, size);
}

CUresult on_cuModuleLoad(struct call *call, CUmodule *module, const char *path) {
  call_may_block(call, CAUSE_COMPILING);
  CUresult result = forward_cuModuleLoad(call, module, path);
  if (!result) file_loaded(call, *module, path, context_seed());
  return result;
}

CUresult on_cuModuleLoadData(struct call *call, CUmodule *module, const void *image) {
  call_may_block(call, CAUSE_COMPILING);
  CUresult result = forward_cuModuleLoadData(call, module, image);
  if (!result) image_loaded(call, *module, image, context_seed());
  return result;
}

CUresult on_cuModuleLoadFatBinary(struct call *call, CUmodule *module, const void *image) {
  return on_cuModuleLoadData(call, module, image);
}

CUresult on_cuModuleLoadDataEx(struct call *call, CUmodule *module, const void *image,
                               unsigned count, CUjit_option *options, void **values) {
  call_may_block(call, CAUSE_COMPILING);
  CUresult result = forward_cuModuleLoadDataEx(call, module, image, count, options, values);
  if (result)
    load_failed(call, result, count, options, values);
  else
    image_loaded(call, *module, image, hash_options(count, options, values, context_seed()));
  return result;
}

CUresult on_cuLibraryLoadData(struct call *call, CUlibrary *library, const void *image,
                              CUjit_option *options, void **values, unsigned count,
                              CUlibraryOption *settings, void **setting_values,
                              unsigned setting_count) {
  call_may_block(call, CAUSE_COMPILING);
  CUresult result = forward_cuLibraryLoadData(call, library, image, options, values, count,
                                              settings, setting_values, setting_count);
  if (result)
    load_failed(call, result, count, options, values);
  else
    image_loaded(call, *library, image, hash_options(count, options, values, LIBRARY_SEED));
  return result;
}

CUresult on_cuLibraryLoadFromFile(struct call *call, CUlibrary *library, const char *path,
                                  CUjit_option *options, void **values, unsigned count,
                                  CUlibraryOption *settings, void **setting_values,
                                  unsigned setting_count) {
  call_may_block(call, CAUSE_COMPILING);
  CUresult result = forward_cuLibraryLoadFromFile(call, library, path, options, values, count,
                                                  settings, setting_values, setting_count);
  if (!result)
    file_loaded(call, *library, path, hash_options(count, options, values, LIBRARY_SEED));
  return result;
}

// Other kernels may take the addresses of those that end here.
static void unloading(struct call *call, const void *handle) {
  call_may_block(call, CAUSE_WAITING);
  handle_cache_invalidate();
  object_released(OBJECT_PROGRAM, handle);
  free(shared_map_swap(&modules, (uintptr_t)handle, NULL));
}

ON_SUCCESS(cuLibraryGetModule, library_module_found(call, *pMod, library))

CUresult on_cuModuleUnload(struct call *call, CUmodule module) {
  unloading(call, module);
  return forward_cuModuleUnload(call, module);
}

CUresult on_cuLibraryUnload(struct call *call, CUlibrary library) {
  unloading(call, library);
  return forward_cuLibraryUnload(call, library);
}

// For each open link, the hash of all that has gone into it.
static PER_PROCESS struct shared_map links;

static uint64_t link_take(CUlinkState link) {
  return (uintptr_t)shared_map_swap(&links, (uintptr_t)link, NULL);
}

static uint64_t link_keep(CUlinkState link, uint64_t hash) {
  shared_map_swap(&links, (uintptr_t)link, (void *)hash);
  return hash;
}

CUresult on_cuLinkCreate_v2(struct call *call, unsigned count, CUjit_option *options, void **values,
                            CUlinkState *link) {
  CUresult result = forward_cuLinkCreate_v2(call, count, options, values, link);
  if (!result) link_keep(*link, hash_options(count, options, values, context_seed()));
  return result;
}

CUresult on_cuLinkAddData_v2(struct call *call, CUlinkState link, CUjitInputType type, void *data,
                             size_t bytes, const char *name, unsigned count, CUjit_option *options,
                             void **values) {
  call_may_block(call, CAUSE_COMPILING);
  CUresult result =
      forward_cuLinkAddData_v2(call, link, type, data, bytes, name, count, options, values);
  if (result) return result;
  uint64_t seed = hash_options(count, options, values, link_take(link));
  compilation_record(call, link_keep(link, hash_input(data, bytes, seed)));
  return result;
}

CUresult on_cuLinkAddFile_v2(struct call *call, CUlinkState link, CUjitInputType type,
                             const char *path, unsigned count, CUjit_option *options,
                             void **values) {
  call_may_block(call, CAUSE_COMPILING);
  CUresult result = forward_cuLinkAddFile_v2(call, link, type, path, count, options, values);
  if (result) return result;
  uint64_t seed = hash_options(count, options, values, link_take(link));
  compilation_record(call, link_keep(link, hash_file(path, seed)));
  return result;
}

CUresult on_cuLinkComplete(struct call *call, CUlinkState link, void **image, size_t *bytes) {
  call_may_block(call, CAUSE_COMPILING);
  CUresult result = forward_cuLinkComplete(call, link, image, bytes);
  if (result) return result;
  uint64_t inputs = link_take(link);
  compilation_record(call, inputs ? hash_pair(inputs, 0) : 0);
  return result;
}

CUresult on_cuLinkDestroy(struct call *call, CUlinkState link) {
  link_take(link);
  return forward_cuLinkDestroy(call, link);
}
