// A program with no GPU API that asks the dynamic linker things whose answer depends on the asker.
// Built as a plugin too, which only the program's RUNPATH finds.
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>

static void show(void *handle, const char *name) {
  errno = EDOM;
  void *found = dlsym(handle, name);
  int error = errno;
  printf("%s: %s, errno %d, %s\n", name, found ? "found" : "missing", error,
         dlerror() ?: "no error");
}

#ifdef IS_PLUGIN
void plugin_run(void) {
  show(RTLD_DEFAULT, "plugin_run");
  show(RTLD_DEFAULT, "clGetPlatformIDs");
  show(RTLD_NEXT, "clGetPlatformIDs");
}
#else
extern int clGetPlatformIDs(unsigned room, void *platforms, unsigned *count) __attribute__((weak));

int main(int argc, char **argv) {
  if (argc > 1) {
    unsigned count = 9;
    printf("%s %d", argv[1], clGetPlatformIDs ? clGetPlatformIDs(0, NULL, &count) : -1001);
    return 0;
  }
  const char *names[] = {"clGetPlatformIDs", "cuInit", "cudaMalloc", "zeInit",
                         "cuptiSubscribe",   "puts",   "clNothing",  ""};
  void *libc = dlopen("libc.so.6", RTLD_NOW), *plugin = dlopen("liblook_ups_plugin.so", RTLD_NOW);
  for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
    show(RTLD_DEFAULT, names[i]);
    show(RTLD_NEXT, names[i]);
    show(libc, names[i]);
  }
  if (!plugin) return 1;
  if (dlsym(plugin, "missing")) return 1; // the next look-up must clear this error
  show(plugin, "clFinish");
  show(RTLD_DEFAULT, "clFinish");
  ((void (*)(void))dlsym(plugin, "plugin_run"))();
}
#endif
