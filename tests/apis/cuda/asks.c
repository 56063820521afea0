// asks LIBRARY|- SYMBOL... prints which symbols dlsym finds, in that library or in the process.
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv) {
  void *library = strcmp(argv[1], "-") ? dlopen(argv[1], RTLD_NOW) : RTLD_DEFAULT;
  for (int i = 2; i < argc; i++) {
    int found = dlsym(library, argv[i]) != NULL;
    printf("%s %d %d\n", argv[i], found, dlerror() != NULL);
  }
}
