// host PLUGIN... opens each privately, then has each work, twice over.
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv) {
  for (int i = 0; i < 2 * (argc - 1); i++) {
    int plugin = 1 + i % (argc - 1);
    void (*work)(const char *) = dlsym(dlopen(argv[plugin], RTLD_NOW | RTLD_LOCAL), "work");
    work(argv[plugin]);
  }
}
