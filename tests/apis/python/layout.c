// Compares the table of layouts with the headers of the Python that this is compiled against.

#define Py_BUILD_CORE
#include <Python.h>
#include <frameobject.h>
#include <internal/pycore_runtime.h>
#include <stddef.h>
#if PY_MINOR_VERSION >= 14
#include <internal/pycore_interpframe.h>
#elif PY_MINOR_VERSION >= 11
#include <internal/pycore_frame.h>
#endif

#include "preload/python/layouts.h"

static int differences;

static void compare(const char *name, size_t ours, size_t theirs) {
  if (ours != theirs) differences += printf("%s is %zu, not %zu\n", name, theirs, ours) > 0;
}

#define SAME(ours, theirs) compare(#ours, ours, theirs)
#define AT(ours, type, member) SAME(ours, offsetof(type, member))

static uint8_t state_of(PyASCIIObject string) { return FIELD(uint8_t, &string, STRING_STATE); }
#define STATE(...) state_of((PyASCIIObject){.state = {__VA_ARGS__}})

static void compare_objects(const struct python_layout *layout) {
  AT(OBJECT_TYPE, PyObject, ob_type);
  AT(OBJECT_LENGTH, PyVarObject, ob_size);
  AT(OBJECT_LENGTH, PyASCIIObject, length);
  AT(TYPE_BASIC_SIZE, PyTypeObject, tp_basicsize);
  AT(BYTES_DATA, PyBytesObject, ob_sval);
  SAME(STRING_WIDTH_MASK << STRING_WIDTH_SHIFT, STATE(.kind = 7));
  SAME(STRING_IS_COMPACT, STATE(.compact = 1));
  SAME(STRING_IS_ASCII, STATE(.ascii = 1));
  SAME(layout->string.ascii, sizeof(PyASCIIObject));
  SAME(layout->string.other, sizeof(PyCompactUnicodeObject));
  AT(layout->string.other, PyUnicodeObject, data);
  SAME(INSTRUCTION_SIZE, sizeof(_Py_CODEUNIT));
  AT(layout->code.first_line, PyCodeObject, co_firstlineno);
  AT(layout->code.file, PyCodeObject, co_filename);
  AT(layout->code.line_table, PyCodeObject, co_linetable);
  AT(layout->thread.owner, PyThreadState, thread_id);
}

static void compare_runtime(const struct python_layout *layout) {
#if PY_MINOR_VERSION >= 13
  SAME(layout->finalizing, 0);
  SAME(strcmp(PYTHON_COOKIE, _Py_Debug_Cookie), 0);
  AT(offsetof(struct python_published, cookie), _PyRuntimeState, debug_offsets.cookie);
  AT(offsetof(struct python_published, is_free_threaded), _PyRuntimeState,
     debug_offsets.free_threaded);
  AT(offsetof(struct python_published, finalizing), _PyRuntimeState,
     debug_offsets.runtime_state.finalizing);
  AT(layout->thread.frame, PyThreadState, current_frame);
#else
  AT(layout->finalizing, _PyRuntimeState, _finalizing);
#endif
}

#if PY_MINOR_VERSION == 10
static void compare_frames(const struct python_layout *layout) {
  AT(layout->thread.frame, PyThreadState, frame);
  AT(layout->frame.previous, PyFrameObject, f_back);
  AT(layout->frame.code, PyFrameObject, f_code);
  AT(layout->frame.instruction, PyFrameObject, f_lasti);
  AT(layout->code.name, PyCodeObject, co_name);
  SAME(layout->code.size, sizeof(PyCodeObject));
}
#else
static void compare_frames(const struct python_layout *layout) {
  AT(layout->frame.previous, _PyInterpreterFrame, previous);
  AT(layout->frame.owner, _PyInterpreterFrame, owner);
  SAME(OWNER_GENERATOR, FRAME_OWNED_BY_GENERATOR);
  SAME(OWNER_FIRST_SHIM, FRAME_OWNED_BY_FRAME_OBJECT + 1);
  AT(layout->code.name, PyCodeObject, co_qualname);
  AT(layout->code.size, PyCodeObject, co_code_adaptive);
  AT(layout->code.first_traceable, PyCodeObject, _co_firsttraceable);
#if PY_MINOR_VERSION >= 13
  AT(layout->frame.code, _PyInterpreterFrame, f_executable);
  AT(layout->frame.instruction, _PyInterpreterFrame, instr_ptr);
#else
  AT(layout->frame.code, _PyInterpreterFrame, f_code);
  AT(layout->frame.instruction, _PyInterpreterFrame, prev_instr);
  AT(layout->thread.frame, PyThreadState, cframe);
  AT(layout->thread.cframe_frame, _PyCFrame, current_frame);
#endif
#if PY_MINOR_VERSION == 11
  AT(layout->frame.is_entry, _PyInterpreterFrame, is_entry);
#elif PY_MINOR_VERSION >= 14
  SAME(REFERENCE_TAGS, Py_TAG_BITS);
#endif
}
#endif

int main(void) {
  const struct python_layout *layout = python_layout_of(PY_MINOR_VERSION);
  if (!layout) return puts("no layout"), 1;
  compare_objects(layout);
  compare_runtime(layout);
  compare_frames(layout);
  return differences;
}
