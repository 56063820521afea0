// The size of an array, as CUDA and HIP have them.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// An extent of 0 stands for a dimension that the array lacks.
struct array_shape {
  uint64_t width, height, depth;
  unsigned levels; // of a mipmapped array
  bool has_layers; // then they are its depth, which every level has whole
  unsigned block;  // width and height are rounded up to a multiple of this
};

static inline uint64_t array_extent_at(uint64_t extent, unsigned level, unsigned block) {
  uint64_t halved = extent >> level ? extent >> level : 1;
  return (halved + block - 1) / block * block;
}

static inline uint64_t array_elements(struct array_shape shape) {
  // The driver makes at least one level, and none past that of a single element.
  uint64_t longest = shape.width | shape.height | (shape.has_layers ? 0 : shape.depth);
  uint64_t elements = 0;
  for (unsigned level = 0; longest && (!level || level < shape.levels); level++, longest >>= 1)
    elements += array_extent_at(shape.width, level, shape.block) *
                array_extent_at(shape.height, level, shape.block) *
                array_extent_at(shape.depth, shape.has_layers ? 0 : level, 1);
  return elements;
}
