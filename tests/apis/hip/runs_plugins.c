// Loads, runs and unloads each plugin in turn, so that the next takes its addresses.
#include <dlfcn.h>
#include <stdio.h>

#include "tests/drivers/hip/runtime.h"

int main(int count, char **paths) {
  void *memory;
  if (hipMalloc(&memory, 1) || hipFree(memory)) return 1;
  for (int i = 1; i < count; i++) {
    void *plugin = dlopen(paths[i], RTLD_NOW);
    if (!plugin) return 1;
    printf("%p\n", ((const void *(*)(void))dlsym(plugin, "plugin_run"))());
    dlclose(plugin);
  }
}
