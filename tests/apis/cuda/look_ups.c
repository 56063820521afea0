// For each line "NAME VERSION FLAGS" of its input, prints where the look-up points: the module and
// the offset in it. look_ups v1|v2
#include <dlfcn.h>
#include <string.h>

#include "tests/apis/cuda/check.h"

typedef CUresult first_look_up(const char *, void **, int, cuuint64_t);

int main(int argc, char **argv) {
  EXPECT(2, argc);
  void *driver = dlopen("libcuda.so.1", RTLD_NOW);
  first_look_up *v1 = dlsym(driver, "cuGetProcAddress");
  __typeof__(&cuGetProcAddress_v2) v2 = dlsym(driver, "cuGetProcAddress_v2");
  char name[128];
  int version, flags;
  while (scanf("%127s %d %d", name, &version, &flags) == 3) {
    void *address = NULL;
    OK(strcmp(argv[1], "v1") ? v2(name, &address, version, flags, NULL)
                             : v1(name, &address, version, flags));
    Dl_info place = {.dli_fname = "none"};
    dladdr(address, &place);
    printf("%s %ld\n", place.dli_fname, (long)((char *)address - (char *)place.dli_fbase));
  }
}
