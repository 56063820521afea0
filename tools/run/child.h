// Runs the traced program as if nothing stood between it and its caller.
#pragma once

// Does what is due while the program runs. Returns the milliseconds until it is to be called again,
// or less than 0 for never.
typedef double child_timer(void *data);

// Returns 0 and sets the wait status once the program has ended, or returns the errno for which it
// could not start. Signals that other processes send us meanwhile are passed on to the program.
// `timer` may be NULL.
int child_run(char **command, int *status, child_timer *timer, void *data);

// Exits with the same status, or dies of the same signal.
_Noreturn void child_exit_alike(int status);
