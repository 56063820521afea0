// The driver's objects that the program holds: events, kernels, queues and the like. Report only
// the program's own references, never those that gputrace takes. A NULL or unknown handle changes
// nothing. None of these functions takes a lock on its usual path.
#pragma once

#include "preload/record/call.h"
#include "report/format/evidence.h"

// After the real call has succeeded. The program holds one reference. A map's handle is the pointer
// that it returned, which several maps may share.
void object_made(const struct call *call, enum object_kind kind, const void *handle);

// After the real call has succeeded.
void object_retained(enum object_kind kind, const void *handle);

// Before the real call, since the driver may give the address to another thread at once.
void object_released(enum object_kind kind, const void *handle);
