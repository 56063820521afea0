#pragma once

#include <sys/stat.h>

#include "report/support/hash.h"

// Stands for a file's contents, without reading them. A seed of 0 stands for unknown, and is passed
// on.
static inline uint64_t hash_file(const char *path, uint64_t seed) {
  struct stat file;
  if (!seed || stat(path, &file)) return 0;
  uint64_t identity[] = {file.st_dev, file.st_ino, file.st_size, file.st_mtim.tv_sec,
                         file.st_mtim.tv_nsec};
  return hash_bytes(identity, sizeof identity, seed);
}
