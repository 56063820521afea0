// Tasks that run in the background, on threads of our own. A thread starts with its first task,
// sleeps until one is due, takes no signals, and never keeps the process alive. Tasks run until the
// process begins to exit, and their calls to GPU APIs are not counted. A forked child inherits
// none.
#pragma once

#include <stdbool.h>

// Runs `task` every `period_ms`. Adding a task again changes its period. A task may call a driver.
// It shares the program's descriptors, so it must open no file.
void housekeeping_add(void (*task)(void), unsigned period_ms);

// The same on a thread that nothing holds up, for tasks that never block. It has descriptors of its
// own, so no standard error and no driver. Open and close them with syscall(), unseen by
// sanitizers. They are gone if thread_id() has changed.
void housekeeping_add_isolated(void (*task)(void), unsigned period_ms);

// Runs `task` once, after `delay_ms`, on a thread that may wait for a filesystem. It too has
// descriptors of its own, and goes on during exit. False if there can be no such thread.
bool housekeeping_schedule_io(void (*task)(void), unsigned delay_ms);

// At exit. Returns once no periodic task is running, or after a short wait for one that is stuck.
void housekeeping_stop(void);

// Around a call that needs the process to have no other thread. The first is false, and the second
// not needed, if there was none of ours.
bool housekeeping_end_threads(void);
void housekeeping_restart_threads(void);

// Around fork, so that the child inherits no lock that a task took in a driver or in libc.
void housekeeping_before_fork(void);
void housekeeping_after_fork(void);
