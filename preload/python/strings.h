// Reads Python's strings in place.
#pragma once

#include <string.h>

#include "preload/python/layouts.h"

struct python_string {
  const void *bytes;
  size_t length;   // in characters, of the whole string
  uint16_t size;   // in bytes, of the part that is used
  uint16_t offset; // of the bytes in their object; 0 if stored separately, as for a subclass
  uint8_t form;    // the bits of its state that say how it is laid out
};

enum {
  STRING_FORM = STRING_WIDTH_MASK << STRING_WIDTH_SHIFT | STRING_IS_COMPACT | STRING_IS_ASCII,
};

// The first 4,096 characters are used.
struct python_string python_string(const struct python_layout *layout, const void *object);

// `copy` may come from an object that is gone, if its bytes were copied.
static inline bool python_string_equals(const struct python_layout *layout, const void *object,
                                        const struct python_string *copy) {
  if (FIELD(size_t, object, OBJECT_LENGTH) != copy->length ||
      (FIELD(uint8_t, object, STRING_STATE) & STRING_FORM) != copy->form)
    return false;
  const void *bytes = copy->offset ? (const char *)object + copy->offset
                                   : FIELD(void *, object, layout->string.other);
  return !memcmp(bytes, copy->bytes, copy->size);
}

static inline size_t python_string_room(struct python_string string) { return 2 * string.size + 1; }

// Writes the string as UTF-8 with a final 0, and returns the end. A path that was not UTF-8 gets
// its original bytes back.
char *python_string_encode(struct python_string string, char *text);
