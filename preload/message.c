#include "preload/message.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

static struct stat original;

void message_start(void) { (void)fstat(STDERR_FILENO, &original); }

static bool is_still_standard_error(void) {
  struct stat now;
  if (fstat(STDERR_FILENO, &now)) return false;
  return (now.st_dev == original.st_dev && now.st_ino == original.st_ino) || isatty(STDERR_FILENO);
}

bool message_wants_colour(void) {
  const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");
  return isatty(STDERR_FILENO) && !(no_colour && *no_colour) &&
         !(terminal && !strcmp(terminal, "dumb"));
}

// A closed pipe raises SIGPIPE, a file at its size limit SIGXFSZ, a background job's terminal
// SIGTTOU.
static void write_without_signals(const char *text) {
  sigset_t raised, mask, pending;
  sigemptyset(&raised);
  sigaddset(&raised, SIGPIPE);
  sigaddset(&raised, SIGXFSZ);
  sigaddset(&raised, SIGTTOU);
  pthread_sigmask(SIG_BLOCK, &raised, &mask);
  sigpending(&pending);
  if (write(STDERR_FILENO, text, strlen(text)) < 0 && (errno == EPIPE || errno == EFBIG)) {
    int ours = errno == EPIPE ? SIGPIPE : SIGXFSZ;
    sigemptyset(&raised);
    sigaddset(&raised, ours);
    if (!sigismember(&pending, ours)) sigtimedwait(&raised, NULL, &(struct timespec){0});
  }
  pthread_sigmask(SIG_SETMASK, &mask, NULL);
}

// For a pipe, poll promises room for only one page.
static bool has_room_for(size_t length) {
  enum { TIMEOUT_MS = 1000 }; // with a reader that has stopped
  int capacity = fcntl(STDERR_FILENO, F_GETPIPE_SZ), queued = 0;
  if (capacity < 0)
    return poll(&(struct pollfd){.fd = STDERR_FILENO, .events = POLLOUT}, 1, TIMEOUT_MS) != 0;
  for (int waited = 0; waited < TIMEOUT_MS; waited++) {
    ioctl(STDERR_FILENO, FIONREAD, &queued);
    if (!queued || queued + length + 2 * PIPE_BUF <= (size_t)capacity) return true;
    if (poll(&(struct pollfd){.fd = STDERR_FILENO}, 1, 1) > 0) break; // the reader has gone
  }
  return false;
}

void message_write(const char *text) {
  int cancel_state;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
  if (is_still_standard_error() && has_room_for(strlen(text))) write_without_signals(text);
  pthread_setcancelstate(cancel_state, NULL);
}

void message_warn(const char *format, ...) {
  char *text, *line;
  va_list arguments;
  va_start(arguments, format);
  int length = vasprintf(&text, format, arguments);
  va_end(arguments);
  if (length < 0) return;
  for (char *byte = text; *byte; byte++)
    if ((unsigned char)*byte < ' ' || *byte == '\x7f') *byte = '?';
  if (asprintf(&line, "gputrace: %s\n", text) >= 0) {
    message_write(line);
    free(line);
  }
  free(text);
}
