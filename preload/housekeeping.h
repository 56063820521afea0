// Tasks that run in the background, on threads of our own. A thread starts with its first task,
// sleeps until one is due, takes no signals, and never keeps the process alive. Tasks run until the
// process begins to exit, and their calls to GPU APIs are not counted. A forked child inherits
// none.
#pragma once

#include <stdbool.h>

// Runs `task` every `period_ms`. Adding a task again changes its period. A task may call a driver.
// It shares the program's descriptors, so it must open no file.
void housekeeping_add(void (*task)(void), unsigned period_ms);

// The same, on a thread that runs only tasks that never block. That thread has its own descriptor
// table, so a task cannot use standard error or a driver. Open and close descriptors with
// syscall(), which sanitizers do not see. They are gone if thread_id() has changed.
void housekeeping_add_isolated(void (*task)(void), unsigned period_ms);

// Runs `task` once, after `delay_ms`, on a thread that may wait for a filesystem. That thread also
// has its own descriptor table, and keeps running during exit. False if it cannot be started.
bool housekeeping_schedule_io(void (*task)(void), unsigned delay_ms);

// At exit. Returns once no periodic task is running, or after a short wait for one that is stuck.
void housekeeping_stop(void);

// Bracket a call that needs a single-threaded process. If we had no thread,
// housekeeping_end_threads returns false and there is nothing to restart.
bool housekeeping_end_threads(void);
void housekeeping_restart_threads(void);

// Around fork, so that the child inherits no lock that a task took in a driver or in libc.
void housekeeping_before_fork(void);
void housekeeping_after_fork(void);
