// All that depends on CPython's version. tests/apis/python/layout.c checks it against the real
// headers.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// How to tell where the frames of one native call of the evaluation loop end and the next call's
// begin.
enum python_entry {
  ENTRY_EVERY_FRAME, // each frame has its own call, and keeps an index rather than a pointer
  ENTRY_FLAG,        // the call's first frame is flagged
  ENTRY_SHIM,        // a frame that runs no code comes before the first
};

// Offsets in bytes, unless the name says otherwise.
struct python_layout {
  unsigned minor_version;
  enum python_entry entry;
  bool has_column_tables; // the format of line tables
  uint16_t finalizing;    // in the runtime's state; 0 where the runtime publishes this offset
  struct {
    uint16_t frame;
    bool has_cframe; // `frame` then points to a _PyCFrame, which points to the frame
    uint16_t cframe_frame;
    uint16_t owner; // its pthread_t
  } thread;
  struct {
    uint16_t previous, code, instruction, is_entry, owner;
  } frame;
  struct {
    uint16_t size; // where the instructions start, if they are in the object
    uint16_t first_line, file, name, line_table, first_traceable;
  } code;
  struct {
    uint16_t ascii, other; // where the characters start
  } string;
};

// The same in all versions.
enum {
  OBJECT_TYPE = 8,
  OBJECT_LENGTH = 16,
  TYPE_BASIC_SIZE = 32,
  BYTES_DATA = 32,
  STRING_STATE = 32,
  STRING_WIDTH_SHIFT = 2,
  STRING_WIDTH_MASK = 7,
  STRING_IS_COMPACT = 1 << 5,
  STRING_IS_ASCII = 1 << 6,
  INSTRUCTION_SIZE = 2,
  OWNER_GENERATOR = 1,
  OWNER_FIRST_SHIM = 3,
  REFERENCE_TAGS = 3,
};

// How the runtime's state starts from 3.13 on.
struct python_published {
  char cookie[8];
  uint64_t version, is_free_threaded, runtime_size, finalizing;
};

#define PYTHON_COOKIE "xdebugpy"
#define PYTHON_VERSIONS "3.10 to 3.14"

#define FIELD(type, object, offset) (*(type const *)((const char *)(object) + (offset)))

// NULL for a version that is not known.
const struct python_layout *python_layout_of(unsigned minor_version);
