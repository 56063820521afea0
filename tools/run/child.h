// Runs the traced program as if nothing stood between it and its caller.
#pragma once

// Does what is due while the program runs. Returns the milliseconds until it is to be called again,
// or less than 0 for never.
typedef double child_timer(void *data);

// Returns 0 and its wait status once it has ended, or the errno for which it could not start.
// Signals that other processes send here meanwhile are passed on to it. `timer` may be NULL.
int child_run(char **command, int *status, child_timer *timer, void *data);

// Exits with the same status, or dies of the same signal.
_Noreturn void child_imitate_end(int status);
