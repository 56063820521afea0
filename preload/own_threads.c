#include "preload/own_threads.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "preload/route/linker.h"

// From Linux 5.9, and so not in older headers.
enum { CLOSE_RANGE_CALL = 436, CLOSE_RANGE_UNSHARES = 1 << 1 };

static int add_tls_size(struct dl_phdr_info *module, size_t size, void *total) {
  (void)size;
  for (size_t i = 0; i < module->dlpi_phnum; i++)
    if (module->dlpi_phdr[i].p_type == PT_TLS)
      *(size_t *)total += module->dlpi_phdr[i].p_memsz + module->dlpi_phdr[i].p_align;
  return 0;
}

int own_thread_create(void *(*run)(void *), void *argument, size_t stack_bytes,
                      const sigset_t *blocked) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  if (stack_bytes) {
    // glibc takes the thread-local variables of every module out of the stack.
    linker_each_module(add_tls_size, &stack_bytes);
    pthread_attr_setstacksize(&attributes, stack_bytes);
  }
  sigset_t mask;
  pthread_t thread;
  pthread_sigmask(SIG_SETMASK, blocked, &mask);
  int error = pthread_create(&thread, &attributes, run, argument);
  pthread_sigmask(SIG_SETMASK, &mask, NULL);
  pthread_attr_destroy(&attributes);
  return error;
}

void own_thread_signals(sigset_t *blocked) {
  static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
  sigset_t now;
  pthread_sigmask(SIG_BLOCK, NULL, &now);
  sigfillset(blocked);
  for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
    if (!sigismember(&now, faults[i])) sigdelset(blocked, faults[i]);
}

static PER_THREAD bool is_own;

bool own_thread_is_current(void) { return is_own; }

void own_thread_settle(const char *name) {
  is_own = true;
  prctl(PR_SET_NAME, name);
  int policy = sched_getscheduler(0);
  if (policy == SCHED_FIFO || policy == SCHED_RR)
    sched_setscheduler(0, SCHED_OTHER, &(struct sched_param){0});
}

// Not through libc, where a sanitizer or another preload would take these for the program's.
static void close_each_descriptor(void) {
  syscall(SYS_close, 0); // in case no number is free
  long directory = syscall(SYS_openat, AT_FDCWD, "/proc/thread-self/fd", O_RDONLY | O_DIRECTORY);
  if (directory < 0) {
    for (long number = sysconf(_SC_OPEN_MAX); number--;) syscall(SYS_close, number);
    return;
  }
  _Alignas(struct dirent64) char entries[4096];
  for (long size; (size = syscall(SYS_getdents64, directory, entries, sizeof entries)) > 0;) {
    for (long at = 0; at < size; at += ((struct dirent64 *)(entries + at))->d_reclen) {
      long number = strtol(((struct dirent64 *)(entries + at))->d_name, NULL, 10);
      if (number != directory) syscall(SYS_close, number);
    }
  }
  syscall(SYS_close, directory);
}

static PER_THREAD bool has_own_descriptors;

void own_thread_isolate_descriptors(void) {
  has_own_descriptors = !syscall(CLOSE_RANGE_CALL, 0, ~0U, CLOSE_RANGE_UNSHARES);
  if (!has_own_descriptors && (has_own_descriptors = !syscall(SYS_unshare, CLONE_FILES)))
    close_each_descriptor();
}

bool own_thread_has_own_descriptors(void) { return has_own_descriptors; }

// This opens no file, which would shift the program's descriptor numbers.
bool only_own_threads_remain(size_t own_count) {
  enum { LINKS_OF_ANY_DIRECTORY = 2 };
  char byte;
  struct stat tasks;
  bool main_ended = readlink("/proc/self/exe", &byte, 1) < 0 && errno == ENOENT;
  // The main thread is listed until the process ends.
  return main_ended && !stat("/proc/self/task", &tasks) &&
         tasks.st_nlink <= LINKS_OF_ANY_DIRECTORY + 1 + own_count;
}
