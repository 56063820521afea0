// A program with no GPU API of its own, whose first GPU call is made for a plugin.
#include <dlfcn.h>

int main(int argc, char **argv) { return argc < 2 || !dlopen(argv[1], RTLD_NOW); }
