// Reaches Level Zero without linking it, as SYCL does: by_dlsym absent|list|allocate|BARE_LOADER.
#include "tests/apis/level_zero/rig.h"

// A weak reference finds our export, even where the loader lacks the function.
int resume_capture(void *graph) __asm__("zeGraphResumeCaptureExt") __attribute__((weak));

static void *loader;
#define CALL(name, ...) OK(((__typeof__(name) *)dlsym(loader, #name))(__VA_ARGS__))

static void print_whether_found(void *handle) {
  const char *names[] = {"zeInit", "zeInitDrivers", "zexCounterBasedEventCreate2"};
  for (int i = 0; i < 3; i++) {
    bool found = dlsym(handle, names[i]);
    printf("%s %d %d\n", names[i], found, dlerror() != NULL);
  }
}

static int call_what_is_lacking(const char *path) {
  loader = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  CALL(zeContextGetStatus, NULL);
  if (resume_capture) fprintf(stderr, "lacking: %#x\n", resume_capture(NULL));
  return 0;
}

int main(int argc, char **argv) {
  if (argc != 2) return 2;
  print_whether_found(RTLD_DEFAULT);
  if (!strcmp(argv[1], "absent")) return 0;
  if (*argv[1] == '/') return call_what_is_lacking(argv[1]);
  loader = dlopen("libze_loader.so.1", RTLD_NOW | RTLD_LOCAL);
  print_whether_found(loader);
  struct rig rig;
  CALL(zeInit, 0);
  CALL(zeDriverGet, &(uint32_t){1}, &rig.driver);
  CALL(zeDeviceGet, rig.driver, &(uint32_t){1}, &rig.device);
  CALL(zeDeviceGetProperties, rig.device, DESC(device_properties, DEVICE_PROPERTIES));
  if (!strcmp(argv[1], "list")) return 0;
  void *memory;
  ze_command_list_handle_t list;
  CALL(zeContextCreate, rig.driver, DESC(context_desc, CONTEXT_DESC), &rig.context);
  CALL(zeMemAllocDevice, rig.context, DESC(device_mem_alloc_desc, DEVICE_MEM_ALLOC_DESC), 4096, 0,
       rig.device, &memory);
  CALL(zeCommandListCreateImmediate, rig.context, rig.device,
       DESC(command_queue_desc, COMMAND_QUEUE_DESC), &list);
  CALL(zeCommandListAppendMemoryFill, list, memory, "x", 1, 4096, NULL, 0, NULL);
  return dlclose(loader);
}
