// Has Python's symbols and the version in IMPOSTOR_VERSION, but none of its layout.

#include <stdlib.h>

char _PyRuntime[64], PyCode_Type[64], PyType_Type[64];

const char *Py_GetVersion(void) { return getenv("IMPOSTOR_VERSION"); }
void PyGILState_GetThisThreadState(void) { abort(); }
void _PyEval_EvalFrameDefault(void) { abort(); }
