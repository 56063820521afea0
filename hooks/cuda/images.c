#include "hooks/cuda/images.h"

#include <elf.h>
#include <string.h>

#include "report/support/hash.h"

// Libraries map hundreds of megabytes of binaries, of which the driver reads little. Hashing them
// would page them in.
enum { LARGEST_HASHED_BINARY = 4 << 20 };

#define WRAPPER_MAGIC "\xb1\x43\x62\x46" // FATBINC_MAGIC, in a header that comes only with nvcc
#define FAT_BINARY_MAGIC "\x50\xed\x55\xba"
struct fat_binary_header {
  char magic[4];
  uint16_t version, header_size;
  uint64_t contents_size;
};

// One cubin or PTX text in a fat binary, as cuobjdump lists them.
struct fat_binary_entry {
  uint16_t kind, version;
  uint32_t header_size;
  uint64_t contents_size;
  uint32_t unused[3], architecture;
};
enum { ENTRY_PTX = 1, ENTRY_CUBIN = 2 };

struct fat_binary_wrapper {
  char magic[4];
  uint32_t version;
  const void *fat_binary;
};

uint64_t hash_input(const void *data, size_t bytes, uint64_t seed) {
  return seed && bytes <= LARGEST_HASHED_BINARY ? hash_bytes(data, bytes, seed) : 0;
}

// Its two tables come last.
static size_t cubin_bytes(const void *image) {
  Elf64_Ehdr header;
  memcpy(&header, image, sizeof header);
  if (header.e_ident[EI_CLASS] != ELFCLASS64) return SIZE_MAX;
  size_t sections_end = header.e_shoff + (size_t)header.e_shnum * header.e_shentsize;
  size_t segments_end = header.e_phoff + (size_t)header.e_phnum * header.e_phentsize;
  return sections_end > segments_end ? sections_end : segments_end;
}

static bool image_is_ptx(const void *image) { return strstr(image, ".version"); }

uint64_t hash_image(const void *image, uint64_t seed) {
  // The runtime's wrapper around a program's own kernels, which no line of that program loads.
  if (!seed || !image || !strncmp(image, WRAPPER_MAGIC, 4)) return 0;
  if (!strncmp(image, ELFMAG, SELFMAG)) return hash_input(image, cubin_bytes(image), seed);
  if (!strncmp(image, FAT_BINARY_MAGIC, 4)) {
    struct fat_binary_header header;
    memcpy(&header, image, sizeof header);
    return hash_input(image, header.header_size + header.contents_size, seed);
  }
  // Any other binary format would be cut at its first zero byte, and so look like its neighbours.
  return image_is_ptx(image) ? hash_text(image, seed) : 0;
}

size_t image_source_size(const void *image) {
  if (!image) return 0;
  if (strncmp(image, ELFMAG, SELFMAG)) return image_is_ptx(image) ? strlen(image) : 0;
  return cubin_bytes(image) <= LARGEST_HASHED_BINARY ? cubin_bytes(image) : 0;
}

static bool fat_binary_needs_compiling(const char *image, unsigned architecture) {
  struct fat_binary_header header;
  struct fat_binary_entry entry;
  memcpy(&header, image, sizeof header);
  bool has_ptx = false;
  for (uint64_t at = 0; at + sizeof entry <= header.contents_size;) {
    memcpy(&entry, image + header.header_size + at, sizeof entry);
    if (entry.header_size < sizeof entry || entry.contents_size > header.contents_size)
      return false;
    // Machine code runs on later GPUs of the same major version.
    if (entry.kind == ENTRY_CUBIN && entry.architecture / 10 == architecture / 10 &&
        entry.architecture <= architecture)
      return false;
    has_ptx |= entry.kind == ENTRY_PTX;
    at += entry.header_size + entry.contents_size;
  }
  return has_ptx;
}

bool image_needs_compiling(const void *image, unsigned architecture) {
  if (image && !strncmp(image, WRAPPER_MAGIC, 4))
    image = ((const struct fat_binary_wrapper *)image)->fat_binary;
  if (!image || !architecture) return false;
  if (strncmp(image, FAT_BINARY_MAGIC, 4)) return image_is_ptx(image);
  return fat_binary_needs_compiling(image, architecture);
}

uint64_t hash_options(unsigned count, const CUjit_option *options, void *const *values,
                      uint64_t seed) {
  for (unsigned i = 0; seed && i < count; i++) {
    switch (options[i]) {
    case CU_JIT_WALL_TIME ... CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES: break; // what the driver reports
    case CU_JIT_GLOBAL_SYMBOL_NAMES:
    case CU_JIT_REFERENCED_KERNEL_NAMES:
    case CU_JIT_REFERENCED_VARIABLE_NAMES: return 0; // lists, which can change in place
    default: seed = hash_pair(hash_pair(seed, options[i]), (uint32_t)(uintptr_t)values[i]);
    }
  }
  return seed;
}
