// First, since it decides what cuda.h declares.
#include "hooks/cuda/driver.h"

#include "hooks/cuda/cupti/loading.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "preload/options.h"
#include "preload/record/gaps.h"
#include "preload/route/linker.h"

// Newest first. Each is also the library's symbol version, under which step_aside.c exports.
static const struct release {
  const char *soname;
  int oldest_driver;
} releases[] = {{"libcupti.so.13", 13000}, {"libcupti.so.12", 12000}, {"libcupti.so.11.8", 11000}};

enum { RELEASE_COUNT = sizeof releases / sizeof *releases, DEADLOCKING_VERSION = 130000 };

// The fields that we read lie at the same offsets from 11.8 on, and a minor release only appends.
static bool version_is_known(uint32_t version) {
  return (version >= 18 && version <= 28) || version / 10000 == 13;
}

struct module_search {
  const char *part;
  char *path;
};

static int match_module(struct dl_phdr_info *module, size_t size, void *data) {
  (void)size;
  struct module_search *search = data;
  const char *found = strstr(module->dlpi_name, search->part);
  if (!found) return 0;
  bool names_folder = search->part[strlen(search->part) - 1] == '/';
  if (!names_folder && strchr(found + 1, '/')) return 0;
  search->path = strdup(module->dlpi_name);
  return 1;
}

// The path, to be freed, of the first loaded module that lies below a folder ("NAME/") or whose
// file's name starts in a certain way ("/NAME"). NULL if there is none.
static char *loaded_module(const char *part) {
  struct module_search search = {part, NULL};
  linker_each_module(match_module, &search);
  return search.path;
}

// `folder` ends with a slash; with an empty `root` too, the loader searches as it does by itself.
static void *open_below(const char *root, const char *folder, int driver_version) {
  void *handle = NULL;
  for (size_t i = 0; i < RELEASE_COUNT && !handle; i++) {
    char *path;
    if (driver_version < releases[i].oldest_driver) continue;
    if (asprintf(&path, "%s%s%s", root, folder, releases[i].soname) < 0) continue;
    handle = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    free(path);
  }
  return handle;
}

bool cupti_is_loaded(void) {
  char *path = loaded_module("/libcupti");
  bool found = path;
  free(path);
  return found;
}

// Two copies of CUPTI cannot both attach to the driver.
static void *open_loaded(void) {
  char *path = loaded_module("/libcupti");
  void *handle = path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
  free(path);
  return handle;
}

// A later `import torch` is given whichever library of that soname is loaded by then, and may fail
// on any but that of its own wheels. So these go before the system's.
static void *open_from_wheels(const char *packages, int driver_version) {
  char *root = loaded_module(packages);
  if (!root) return NULL;
  strstr(root, packages)[strlen(packages)] = 0;
  void *handle = open_below(root, "nvidia/cu13/lib/", driver_version);
  if (!handle) handle = open_below(root, "nvidia/cuda_cupti/lib/", driver_version);
  free(root);
  return handle;
}

static void *open_beside_runtime(int driver_version) {
  char *root = loaded_module("/libcudart");
  if (!root) return NULL;
  strrchr(root, '/')[1] = 0;
  void *handle = open_below(root, "", driver_version);
  free(root);
  return handle;
}

static void *open_from_toolkit(const char *root, int driver_version) {
  if (!root || !*root) return NULL;
  void *handle = open_below(root, "/lib64/", driver_version);
  return handle ? handle : open_below(root, "/extras/CUPTI/lib64/", driver_version);
}

static void *open_any(int driver_version) {
  void *handle = open_loaded();
  if (!handle) handle = open_from_wheels("/site-packages/", driver_version);
  if (!handle) handle = open_from_wheels("/dist-packages/", driver_version);
  if (!handle) handle = open_beside_runtime(driver_version);
  if (!handle) handle = open_below("", "", driver_version);
  if (!handle) handle = open_from_toolkit(secure_getenv("CUDA_HOME"), driver_version);
  if (!handle) handle = open_from_toolkit("/usr/local/cuda", driver_version);
  return handle;
}

static bool bind_functions(struct cupti *cupti, void *handle) {
  bool complete = true;
#define BIND(function) complete &= (cupti->function = dlsym_untraced(handle, #function)) != NULL;
  CUPTI_FUNCTIONS(BIND)
#undef BIND
  return complete;
}

// On a libcuda that is not NVIDIA's, any call of CUPTI 13.2 recurses until the stack ends. So that
// release is told by its symbols, and NVIDIA's driver by those of its debugger.
static bool would_crash(void *handle) {
  return dlsym_untraced(handle, "cuptiActivityGetStructSize") &&
         !dlsym_untraced(handle, "cuptiActivityGetNextRecord_v2") &&
         !library_symbol(&cuda_driver_library, "cudbgGetAPIVersion");
}

bool cupti_load(struct cupti *cupti, int driver_version) {
  *cupti = (struct cupti){0};
  void *handle = open_any(driver_version);
  bool complete = handle && bind_functions(cupti, handle);
  // From 13.2 on, even this call attaches to the driver, and can fail.
  bool answers = cupti->cuptiGetVersion && !would_crash(handle) &&
                 cupti->cuptiGetVersion(&cupti->version) == CUPTI_SUCCESS;
  dlerror(); // the program must not find our failed attempts there
  if (!handle)
    gap_record("cupti_missing",
               BY_EVENTS "no libcupti was found for this CUDA %d driver; install CUPTI (it "
                         "comes with the CUDA toolkit, and as NVIDIA's nvidia-cuda-cupti "
                         "wheels) and put its folder on LD_LIBRARY_PATH",
               driver_version / 1000);
  else if (!answers)
    gap_record("cupti_failed", BY_EVENTS "CUPTI does not start; " USE_ANOTHER_CUPTI);
  else if (!complete || !version_is_known(cupti->version))
    gap_record("cupti_unknown_version",
               BY_EVENTS "the CUPTI in use has API version %u, and this gputrace reads those "
                         "of CUDA 11.8 to 13; update gputrace, or use one of those",
               cupti->version);
  else if (cupti->version == DEADLOCKING_VERSION && options.device_time != DEVICE_TIME_EXACT)
    gap_record("cupti_unsafe_version",
               BY_EVENTS "the CUPTI of CUDA 13.0.0 can deadlock; install a later one");
  else
    return true;
  return false;
}
