#include "tests/apis/cuda/random/routes.h"

#include <dlfcn.h>
#include <string.h>

#ifdef LINKED
#define ADDRESS(symbol) symbol
#else
#define ADDRESS(symbol) NULL
#endif
#define AS_ROW(name, suffix, version, twin)                                                        \
  {#name,   #name #suffix,         #name #suffix #twin,                                            \
   version, ADDRESS(name##suffix), ADDRESS(name##suffix##twin),                                    \
   0},

struct routed routed[FUNCTION_COUNT] = {DRIVER_FUNCTIONS(AS_ROW)};
bool per_thread;

static void *find(const char *route, const struct routed *row) {
  if (!strcmp(route, "linked")) return per_thread ? row->twin_address : row->address;
  void *driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL), *address = NULL;
  if (!strcmp(route, "dlsym")) return dlsym(driver, per_thread ? row->twin_symbol : row->symbol);

  // Like the runtime, it first looks up the look-up.
  __typeof__(&cuGetProcAddress) first = dlsym(driver, "cuGetProcAddress");
  bool is_first = !strcmp(route, "cuGetProcAddress");
  OK(first("cuGetProcAddress", &address, is_first ? 11030 : 12000, 0));
  cuuint64_t flags = per_thread ? CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM : 0;
  if (is_first)
    OK(((__typeof__(&cuGetProcAddress))address)(row->name, &address, row->version, flags));
  else
    OK(((__typeof__(&cuGetProcAddress_v2))address)(row->name, &address, row->version, flags, NULL));
  return address;
}

void routes_open(const char *route) {
  for (int i = 0; i < FUNCTION_COUNT; i++) {
    routed[i].address = find(route, &routed[i]);
    EXPECT(true, routed[i].address != NULL);
  }
}

void routes_print_calls(void) {
  for (int i = 0; i < FUNCTION_COUNT; i++) printf("%s %ld\n", routed[i].name, routed[i].calls);
}
