#include "tools/run/child.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static const int forwarded[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM};

// A terminal signals the whole foreground group, so the child has its own copy; but a hang-up goes
// to the session's leader alone.
static bool needs_forwarding(const siginfo_t *signal, pid_t child) {
  if (signal->si_code == SI_KERNEL)
    return signal->si_signo == SIGALRM || (signal->si_signo == SIGHUP && getsid(0) == getpid());
  return signal->si_pid != child;
}

static int wait_forwarding(pid_t child, const sigset_t *awaited, child_timer *timer, void *data) {
  int status = 0;
  while (!waitpid(child, &status, WNOHANG)) {
    siginfo_t signal;
    double ms = timer ? timer(data) : -1;
    struct timespec timeout = {(time_t)(ms / 1e3), (long)(fmod(ms, 1e3) * 1e6)};
    int number = sigtimedwait(awaited, &signal, ms < 0 ? NULL : &timeout);
    if (number > 0 && number != SIGCHLD && needs_forwarding(&signal, child)) kill(child, number);
  }
  // What ended the child must not cut its report short.
  while (sigtimedwait(awaited, NULL, &(struct timespec){0}) > 0) continue;
  return status;
}

int child_run(char **command, int *status, child_timer *timer, void *data) {
  sigset_t awaited, callers_mask;
  sigemptyset(&awaited);
  sigaddset(&awaited, SIGCHLD);
  for (size_t i = 0; i < sizeof forwarded / sizeof *forwarded; i++)
    sigaddset(&awaited, forwarded[i]);
  int failure[2], error = 0;
  if (pipe2(failure, O_CLOEXEC)) return errno;
  sigprocmask(SIG_BLOCK, &awaited, &callers_mask);
  // If it is ignored, there is no status to wait for.
  sighandler_t callers_handler = signal(SIGCHLD, SIG_DFL);

  pid_t child = fork();
  if (!child) {
    signal(SIGCHLD, callers_handler);
    sigprocmask(SIG_SETMASK, &callers_mask, NULL);
    execvp(command[0], command);
    _exit(write(failure[1], &errno, sizeof errno) < 0);
  }
  if (child < 0) error = errno;
  close(failure[1]);
  if (child > 0 && read(failure[0], &error, sizeof error) != sizeof error) error = 0;
  close(failure[0]);
  if (child > 0) *status = wait_forwarding(child, &awaited, timer, data);
  sigprocmask(SIG_SETMASK, &callers_mask, NULL);
  return error;
}

void child_exit_alike(int status) {
  if (!WIFSIGNALED(status)) exit(WEXITSTATUS(status));
  int number = WTERMSIG(status);
  prctl(PR_SET_DUMPABLE, 0); // a core of ours would replace the program's
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, number);
  signal(number, SIG_DFL);
  sigprocmask(SIG_UNBLOCK, &only, NULL);
  raise(number);
  exit(128 + number);
}
