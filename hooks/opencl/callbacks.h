// A driver may run the program's callback inside one of its calls. What the callback does is the
// program's doing, and must not pass for the driver's: a relay says so around it.
#pragma once

#include "hooks/opencl/opencl.h"

// Passed to the driver in place of the program's data, and freed once it has been called.
struct relay;

// NULL if there is no callback or no memory; then pass the program's own.
struct relay *relay_new(void *callback, void *data);

// Whether the program has set a callback on the event that has not been called yet.
bool callback_is_due(cl_event event);

// The same for the destructor callbacks of all memory objects and contexts.
bool destructors_are_due(void);

typedef void program_callback(cl_program program, void *data);
typedef void svm_free_callback(cl_command_queue queue, cl_uint count, void *pointers[], void *data);

program_callback relay_program;
svm_free_callback relay_svm_free;
