// What an image holds, and hashes of what decides the result of a load or a link.
//
// Each hash takes a seed and passes on 0, which stands for unknown. They read the program's memory,
// so they are only for what the driver has accepted.
#pragma once

#include "hooks/common/file_hash.h"
#include "hooks/cuda/vendor.h"

uint64_t hash_image(const void *image, uint64_t seed); // PTX, a cubin or a fat binary
uint64_t hash_input(const void *data, size_t bytes, uint64_t seed);
uint64_t hash_options(unsigned count, const CUjit_option *options, void *const *values,
                      uint64_t seed);

// Of PTX text, or of a cubin that is small enough to compare; otherwise 0.
size_t image_source_size(const void *image);
// Whether it has PTX, and no machine code that a GPU of this architecture, such as 86, can run.
bool image_needs_compiling(const void *image, unsigned architecture);
