// Programs with children.
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/syscall.h>

#include "tests/library/safety/scenarios.h"

static void forks_children(void) {
  struct gpu *gpu = small_job();
  gpu_launch(gpu); // still pending in the children
  for (int way = 0; way < 3; way++) {
    pid_t child = fork();
    if (!child && way) small_job();
    if (!child) (way == 2 ? _exit : exit)(0);
    await_success(child);
  }
  gpu_wait(gpu);
}

static atomic_bool stop;

static void *allocate_from_new_stacks(void *unused) {
  struct gpu *gpu = gpu_open("bump");
  while (!stop) {
    gpu_free(gpu, gpu_allocate(gpu, 8));
    gpu_launch(gpu);
    gpu_wait(gpu);
  }
  return unused;
}

static void forks_while_threads_work(void) {
  pthread_t threads[2];
  gpu_open("bump");
  for (int i = 0; i < 2; i++) threads[i] = start_thread(allocate_from_new_stacks, NULL);
  for (int i = 0; i < 40; i++) {
    pid_t child = fork();
    if (!child) small_job(), exit(0);
    await_success(child);
  }
  stop = 1;
  for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
}

// The child lives until standard input closes.
static void leaves_a_child_behind(void) {
  small_job();
  if (fork()) raise(SIGKILL);
  require(write(STDOUT_FILENO, "\n", 1) == 1);
  getchar();
}

static void forks_64_at_once(void) {
  pid_t children[64];
  for (int i = 0; i < 64; i++)
    if (!(children[i] = fork())) small_job(), exit(0);
  for (int i = 0; i < 64; i++) await_success(children[i]);
}

static int work_and_end(void *unused) { _exit(!small_job() && !unused); }

// None of these ways runs the handlers of pthread_atfork.
static void forks_without_handlers(void) {
  static char stack[1 << 20];
  small_job();
  for (int way = 0; way < 4; way++) {
    pid_t child = way == 0   ? clone(work_and_end, stack + sizeof stack, SIGCHLD, NULL)
                  : way == 1 ? (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0)
                             : _Fork();
    if (!child && way < 3) small_job();
    if (!child) exit(0);
    await_success(child);
  }
}

static void *do_nothing(void *unused) { return unused; }

static void child_starts_a_thread(void) {
  small_job();
  pid_t child = fork();
  if (!child) small_job(), _exit(pthread_join(start_thread(do_nothing, NULL), NULL));
  await_success(child);
}

const struct scenario forks[] = {SCENARIO(forks_without_handlers),
                                 SCENARIO(child_starts_a_thread),
                                 SCENARIO(forks_children),
                                 SCENARIO(forks_while_threads_work),
                                 SCENARIO(leaves_a_child_behind),
                                 SCENARIO(forks_64_at_once),
                                 {NULL, NULL}};
