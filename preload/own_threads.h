// Starts threads that the program should not notice.
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>

// The thread is detached and has the signals of `blocked` blocked. A stack size of 0 is the
// program's default. Returns 0 or an errno value.
int own_thread_create(void *(*run)(void *), void *argument, size_t stack_bytes,
                      const sigset_t *blocked);

// Fills in all signals except those for a thread's own fault, which kill the process if blocked.
void own_thread_signals(sigset_t *blocked);

// These are for the calling thread.

// Names the thread, and gives up any real-time priority that it inherited.
void own_thread_settle(const char *name);

bool own_thread_is_current(void); // true after own_thread_settle

// Gives the thread its own, empty descriptor table. What it then opens does not shift the program's
// numbers, count against the program's limit, or get closed by the program.
void own_thread_isolate_descriptors(void);
// False where isolating was not allowed, as in a container on a kernel older than 5.9.
bool own_thread_has_own_descriptors(void);

// Whether the main thread has ended, and no more than `own_count` others are left.
bool only_own_threads_remain(size_t own_count);
