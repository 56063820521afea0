// cuGetProcAddress, through which every runtime reaches the driver, cudaGetDriverEntryPoint
// included.
//
// One name has several signatures, so a wrapper is chosen by the address that the driver gave: it
// is that of the exported symbol with the same signature.
#include "hooks/cuda/lookups.h"

#include <fnmatch.h>
#include <string.h>

#include "hooks/cuda/driver.h"
#include "preload/record/gaps.h"
#include "preload/route/linker.h"

void lookup_missed(const char *name) {
  gap_record("cuda_unknown_function",
             "the driver handed out a version of %s that gputrace does not know, so any calls of "
             "it are not counted; build gputrace with headers as new as the driver",
             name);
}

bool lookup_would_count(const char *name) {
  // Every function of the build's headers that matches one of these is wrapped.
  static const char *const counted[] = {
      "cuMem*Alloc",  "cuMemAlloc*", "cuMem*AllocAsync", "cuMemCreate*",          "cuMemFree*",
      "cuMemcpy*",    "cuMemset*",   "cuMem*Prefetch*",  "cu[A-Z]*Array*Create*", "cuArray*Create*",
      "cu[A-Z]*Cpy*", "cuLaunch*",   "cuGraphLaunch*"};
  for (size_t i = 0; i < sizeof counted / sizeof *counted; i++)
    if (!fnmatch(counted[i], name, 0)) return true;
  return false;
}

static bool goes_by(const struct function *function, const char *name) {
  return !strcmp(function->name, name) || !strcmp(function->symbol, name);
}

static bool is_watched(const char *name) {
  for (size_t i = 0; i < cuda_driver_library.count; i++)
    if (goes_by(&cuda_driver_library.functions[i], name)) return true;
  return false;
}

// Several symbols can share an address. Of those, the table's last has the newest signature, and a
// twin serves only if it was asked for.
static struct function *exported_as(const char *name, void *address, bool per_thread) {
  const struct link_map *module = linker_module_at(address);
  struct function *found = NULL;
  for (size_t i = 0; i < cuda_driver_library.count; i++) {
    struct function *each = &cuda_driver_library.functions[i];
    if (!goes_by(each, name) || linker_find_from(module, each->symbol, NULL) != address) continue;
    if (!found || per_thread || !(each->flags & FUNCTION_PER_THREAD_STREAM)) found = each;
  }
  return found;
}

// cuGraphInstantiate has come to mean cuGraphInstantiateWithFlags.
static struct function *exported_as_longer(const char *name, void *address) {
  const struct link_map *module = linker_module_at(address);
  for (size_t i = 0; i < cuda_driver_library.count; i++) {
    struct function *each = &cuda_driver_library.functions[i];
    if (!strncmp(each->name, name, strlen(name)) &&
        linker_find_from(module, each->symbol, NULL) == address)
      return each;
  }
  return NULL;
}

static void *substitute(const char *name, void *address, cuuint64_t flags) {
  // A driver whose own references can be interposed hands out our exports.
  if (linker_is_ours(address)) return address;
  if (!is_watched(name)) {
    if (lookup_would_count(name)) lookup_missed(name);
    return address;
  }
  bool per_thread = flags & CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM;
  struct function *function =
      exported_as(name, address, per_thread) ?: exported_as_longer(name, address);
  if (function) return function_substitute(function, address);
  lookup_missed(name);
  return address;
}

CUresult on_cuGetProcAddress(struct call *call, const char *name, void **address, int version,
                             cuuint64_t flags) {
  CUresult result = forward_cuGetProcAddress(call, name, address, version, flags);
  if (!result && name && address && *address) *address = substitute(name, *address, flags);
  return result;
}

CUresult on_cuGetProcAddress_v2(struct call *call, const char *name, void **address, int version,
                                cuuint64_t flags, CUdriverProcAddressQueryResult *status) {
  CUresult result = forward_cuGetProcAddress_v2(call, name, address, version, flags, status);
  if (!result && name && address && *address) *address = substitute(name, *address, flags);
  return result;
}

// A look-up picks a wrapper by the version of its typedef, so the two must have the same type.
#include "cuda_typedefs.inc"
