// host local|deepbind PLUGIN...: a program with no OpenCL of its own that runs plugins in turn.
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv) {
  for (int i = 2; i < argc; i++) {
    void *plugin =
        dlopen(argv[i], RTLD_NOW | RTLD_LOCAL | (strcmp(argv[1], "deepbind") ? 0 : RTLD_DEEPBIND));
    int (*run)(const char *) = plugin ? dlsym(plugin, "client_run") : NULL;
    if (!run) return puts(dlerror()), 1;
    if (run("libOpenCL.so.1")) return 1;
  }
}
