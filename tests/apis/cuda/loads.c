// Loads modules again and again: the same one, or one that differs each time in the way named.
#include <elf.h>
#include <stdbool.h>
#include <string.h>

#include "tests/apis/cuda/check.h"

enum { ROUNDS = 12 };

static void load_ptx(int text, int option, int context) {
  char source[64], log[ROUNDS][64];
  snprintf(source, sizeof source, ".version 7.0 // %d", text);
  // The log's place differs, and decides nothing.
  static int round;
  CUjit_option options[] = {CU_JIT_MAX_REGISTERS, CU_JIT_INFO_LOG_BUFFER};
  void *values[] = {(void *)(32L + option), log[round++]};
  CUcontext made;
  CUmodule module;
  if (context) OK(cuCtxCreate(&made, NULL, 0, 0));
  OK(cuModuleLoadDataEx(&module, source, 2, options, values));
}

// The byte that differs comes after many zero bytes.
static void load_cubin(int variant) {
  struct {
    Elf64_Ehdr header;
    Elf64_Shdr section;
  } cubin = {{.e_ident = ELFMAG "\2",
              .e_shoff = sizeof(Elf64_Ehdr),
              .e_shentsize = sizeof(Elf64_Shdr),
              .e_shnum = 1},
             {.sh_entsize = variant}};
  CUmodule module;
  OK(cuModuleLoadData(&module, &cubin));
}

static void load_fat_binary(int variant) {
  uint32_t image[] = {0xba55ed50, 16 << 16 | 1, 8, 0, 0, variant};
  CUlibrary library;
  OK(cuLibraryLoadData(&library, image, NULL, NULL, 0, NULL, NULL, 0));
}

// One entry of PTX, and one of machine code for this architecture. The device is an sm_86.
static void load_built_for(uint32_t architecture) {
  uint32_t image[] = {0xba55ed50, 16 << 16 | 1, 64, 0,  1, 32, 0, 0, 0, 0,
                      0,          50,           2,  32, 0, 0,  0, 0, 0, architecture};
  CUmodule module;
  OK(cuModuleLoadData(&module, image));
}

static void link_ptx(int variant) {
  CUlinkState link;
  void *image;
  size_t bytes;
  OK(cuLinkCreate(0, NULL, NULL, &link));
  OK(cuLinkAddData(link, CU_JIT_INPUT_PTX, &variant, sizeof variant, "part", 0, NULL, NULL));
  OK(cuLinkComplete(link, &image, &bytes));
  OK(cuLinkDestroy(link));
}

// loads ptx|option|context|cubin|fat_binary|link|file same|different, or loads built_for
// ARCHITECTURE
int main(int argc, char **argv) {
  EXPECT(3, argc);
  use_device(0);
  if (!strcmp(argv[1], "built_for")) return load_built_for(atoi(argv[2])), 0;
  for (int round = 0; round < ROUNDS; round++) {
    int variant = strcmp(argv[2], "same") ? round : 0;
    CUmodule module;
    if (!strcmp(argv[1], "ptx")) load_ptx(variant, 0, 0);
    if (!strcmp(argv[1], "option")) load_ptx(0, variant, 0);
    if (!strcmp(argv[1], "context")) load_ptx(0, 0, variant);
    if (!strcmp(argv[1], "cubin")) load_cubin(variant);
    if (!strcmp(argv[1], "fat_binary")) load_fat_binary(variant);
    if (!strcmp(argv[1], "link")) link_ptx(variant);
    if (strcmp(argv[1], "file")) continue;
    if (variant || !round) {
      FILE *file = fopen("kernel.ptx", "a");
      fputc('x', file);
      fclose(file);
    }
    OK(cuModuleLoad(&module, "kernel.ptx"));
  }
}
