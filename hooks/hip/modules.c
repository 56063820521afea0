// The calls that load, link and unload code.
#include <elf.h>
#include <string.h>

#include "hooks/common/file_hash.h"
#include "hooks/hip/kernels.h"
#include "preload/record/objects.h"

// Libraries map hundreds of megabytes of code, and hashing it all would page it in.
enum { HASHED_BYTES = 4 << 20 };

static uint64_t word_at(const char *at, size_t bytes) {
  uint64_t word = 0;
  memcpy(&word, at, bytes);
  return word;
}

static bool begins_with(const char *image, const char *magic) {
  return !strncmp(image, magic, strlen(magic));
}

// A bundle lists its code objects, each by offset, size and the length of a name that follows.
static size_t bundle_size(const char *list) {
  size_t size = 0;
  const char *entry = list + 8;
  for (uint64_t left = word_at(list, 8); left--; entry += 24 + word_at(entry + 16, 8)) {
    size_t end = word_at(entry, 8) + word_at(entry + 8, 8);
    if (end > size) size = end;
  }
  return size;
}

// Of an image that the runtime has accepted; 0 if it is unknown.
static size_t size_of(const char *image) {
  static const char bundle[] = "__CLANG_OFFLOAD_BUNDLE__";
  if (begins_with(image, bundle)) return bundle_size(image + strlen(bundle));
  // The header of a compressed bundle holds a hash of its contents.
  if (begins_with(image, "CCOB")) return 32;
  // A code object ends with its table of sections.
  return begins_with(image, ELFMAG) ? word_at(image + offsetof(Elf64_Ehdr, e_shoff), 8) : 0;
}

// Each device needs a load of its own, which is no repeat.
static uint64_t device_seed(const struct call *call) {
  return hash_pair(hip_gpu_of(call, NULL)->ordinal, 1);
}

static void module_made(struct call *call, void *module, uint64_t program, uint64_t source) {
  hip_module_set_program(module, program);
  compilation_record(call, source);
  object_made(call, OBJECT_PROGRAM, module);
}

static int image_loaded(struct call *call, void **module, const void *image, int status) {
  if (status) return status;
  size_t size = size_of(image);
  uint64_t program = size && size <= HASHED_BYTES ? hash_bytes(image, size, 0) : 0;
  module_made(call, *module, program, program ? hash_pair(program, device_seed(call)) : 0);
  return status;
}

static int file_loaded(struct call *call, void **module, const char *path, int status) {
  if (!status)
    module_made(call, *module, hash_text(basename(path), 0), hash_file(path, device_seed(call)));
  return status;
}

int on_hipModuleLoad(struct call *call, void **module, const char *path) {
  call_may_block(call, CAUSE_COMPILING);
  return file_loaded(call, module, path, forward_hipModuleLoad(call, module, path));
}

int on_hipModuleLoadData(struct call *call, void **module, const void *image) {
  call_may_block(call, CAUSE_COMPILING);
  return image_loaded(call, module, image, forward_hipModuleLoadData(call, module, image));
}

int on_hipModuleLoadDataEx(struct call *call, void **module, const void *image, unsigned count,
                           void *keys, void *values) {
  call_may_block(call, CAUSE_COMPILING);
  return image_loaded(call, module, image,
                      forward_hipModuleLoadDataEx(call, module, image, count, keys, values));
}

int on_hipLibraryLoadData(struct call *call, void **library, const void *image, void *keys,
                          void *values, unsigned count, void *settings, void *setting_values,
                          unsigned setting_count) {
  call_may_block(call, CAUSE_COMPILING);
  return image_loaded(call, library, image,
                      forward_hipLibraryLoadData(call, library, image, keys, values, count,
                                                 settings, setting_values, setting_count));
}

int on_hipLibraryLoadFromFile(struct call *call, void **library, const char *path, void *keys,
                              void *values, unsigned count, void *settings, void *setting_values,
                              unsigned setting_count) {
  call_may_block(call, CAUSE_COMPILING);
  return file_loaded(call, library, path,
                     forward_hipLibraryLoadFromFile(call, library, path, keys, values, count,
                                                    settings, setting_values, setting_count));
}

int on_hipLinkComplete(struct call *call, void *link, void **image, size_t *bytes) {
  call_may_block(call, CAUSE_COMPILING);
  int status = forward_hipLinkComplete(call, link, image, bytes);
  if (!status) compilation_record(call, 0);
  return status;
}

// Other kernels may take the addresses of those that end here.
int on_hipModuleUnload(struct call *call, void *module) {
  object_released(OBJECT_PROGRAM, module);
  hip_module_set_program(module, 0);
  handle_cache_invalidate();
  return forward_hipModuleUnload(call, module);
}
