#pragma once

#include <stdbool.h>

// Whether this thread can call the dynamic loader. It cannot if another is in a library's
// constructor and waits there for this one.
bool loader_is_available(void);
