// Programs that are short of something, or that need their process to be a certain way.
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <ucontext.h>

#include "tests/library/safety/scenarios.h"

static long status_figure(const char *format) {
  FILE *status = fopen("/proc/self/status", "r");
  long figure = -1;
  for (char line[256]; status && figure < 0 && fgets(line, sizeof line, status);)
    if (sscanf(line, format, &figure) != 1) figure = -1;
  if (status) fclose(status);
  return figure;
}

// The argument says whether before the first GPU call or after it.
static void locks_its_memory(void) {
  bool is_first = !strcmp(arguments[0], "before");
  if (!is_first) small_job(), usleep(100000);
  printf("%d\n", mlockall(MCL_CURRENT | MCL_FUTURE) ? errno : 0);
  printf("%d\n", status_figure("VmLck: %ld") > 2048);
  if (is_first) small_job();
}

// gcore writes all of it.
static void shows_its_address_space(void) {
  small_job();
  usleep(500000); // for background tasks to have run
  printf("%ld\n", status_figure("VmSize: %ld") >> 10);
}

static struct gpu *shared_gpu;

static void fiber_job(void) {
  gpu_free(shared_gpu, gpu_allocate(shared_gpu, 1000));
  gpu_launch(shared_gpu);
  gpu_wait(shared_gpu);
  __asm__ volatile(""); // no tail call
}

static void runs_on_a_fiber(void) {
  enum { GUARD = 64 << 10 };
  static ucontext_t home, fiber;
  size_t size = atol(arguments[0]);
  shared_gpu = gpu_open("bump");
  char *memory = mmap(NULL, 3 * GUARD, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  require(!mprotect(memory + GUARD, size, PROT_READ | PROT_WRITE) && !getcontext(&fiber));
  fiber.uc_stack = (stack_t){.ss_sp = memory + GUARD, .ss_size = size};
  fiber.uc_link = &home;
  makecontext(&fiber, fiber_job, 0);
  require(!swapcontext(&home, &fiber));
}

static void allocate_in_handler(int number) {
  require(gpu_allocate(shared_gpu, number) != NULL); // NOLINT(bugprone-signal-handler)
}

static void allocates_in_a_signal_handler(void) {
  static char other_stack[256 << 10];
  shared_gpu = gpu_open("bump");
  sigaltstack(&(stack_t){.ss_sp = other_stack, .ss_size = sizeof other_stack}, NULL);
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = allocate_in_handler, .sa_flags = SA_ONSTACK},
            NULL);
  require(!raise(SIGUSR1));
}

// GCC describes such a frame by an expression.
__attribute__((noinline)) static void allocate_from_realigned_frame(size_t size) {
  _Alignas(128) volatile char aligned[128], varying[size];
  aligned[0] = varying[0] = 1;
  require(gpu_allocate(shared_gpu, aligned[0] + varying[0]) != NULL);
}

static void realigns_its_stack(void) {
  shared_gpu = gpu_open("bump");
  allocate_from_realigned_frame(atol(arguments[0]));
  __asm__ volatile("");
}

// The argument is a library and a function of it, to be looked up first.
static void leaves_dlerror_unread(void) {
  if (arguments[0]) require(dlsym(dlopen(arguments[0], RTLD_NOW), arguments[1]) != NULL);
  struct gpu *gpu = gpu_open("bump");
  require(!dlopen("libmissing.so", RTLD_NOW));
  gpu_free(gpu, gpu_allocate(gpu, 64));
  gpu_launch(gpu);
  gpu_wait(gpu);
  puts(dlerror() ?: "wiped");
}

static void launch_new_kernels(struct gpu *gpu, int from, int to) {
  for (int i = from; i < to; i++) {
    char name[32];
    snprintf(name, sizeof name, "kernel_%d", i);
    gpu_use_kernel(gpu, name);
    gpu_launch(gpu);
  }
  gpu_wait(gpu);
}

static void runs_out_of_descriptors(void) {
  struct gpu *gpu = small_job();
  require(!setrlimit(RLIMIT_NOFILE, &(struct rlimit){64, 64}));
  while (open("/dev/null", O_RDONLY) >= 0) {
  }
  launch_new_kernels(gpu, 0, 2000);
  raise(SIGKILL);
}

// The limit on file size stands for a disk that is full for a while.
static void has_no_room_for_a_while(void) {
  struct rlimit before;
  struct gpu *gpu = small_job();
  require(!getrlimit(RLIMIT_FSIZE, &before));
  require(!setrlimit(RLIMIT_FSIZE, &(struct rlimit){140000, before.rlim_max}));
  launch_new_kernels(gpu, 0, 1000);
  require(!setrlimit(RLIMIT_FSIZE, &before));
  launch_new_kernels(gpu, 1000, 2000);
  require(write(STDOUT_FILENO, "\n", 1) == 1);
  getchar();
}

static void enters_namespaces(void) {
  small_job();
  printf("unshare: %d\n", unshare(CLONE_NEWUSER | CLONE_NEWNS) ? errno : 0);
  printf("setns: %d\n", setns(open("/proc/self/ns/mnt", O_RDONLY), CLONE_NEWNS) ? errno : 0);
  printf("bad flags: %d\n", unshare(-1) ? errno : 0);
  fflush(stdout);
  usleep(1000000);
  raise(SIGKILL);
}

static void waits_for_a_signal(void) {
  sigset_t wanted;
  sigemptyset(&wanted);
  sigaddset(&wanted, SIGUSR1);
  small_job();
  require(!sigprocmask(SIG_BLOCK, &wanted, NULL) && !kill(getpid(), SIGUSR1));
  usleep(50000);
  printf("%d\n", sigwaitinfo(&wanted, NULL));
}

static void show_exit_conditions(void) {
  sigset_t mask;
  volatile char deep[2 << 20];
  for (size_t i = sizeof deep; i; i -= 4096) deep[i - 1] = 1;
  pthread_sigmask(SIG_BLOCK, NULL, &mask);
  printf("SIGTERM blocked: %d\n", sigismember(&mask, SIGTERM));
}

static void exit_handler_runs_after_main_thread(void) {
  small_job();
  atexit(show_exit_conditions);
  pthread_exit(NULL);
}

// The drivers' objects are reachable from these.
static void *volatile kept[2];

static void keeps_all_it_makes(void) {
  struct gpu *gpu = kept[0] = gpu_open("bump");
  kept[1] = gpu_allocate(gpu, 1000);
  for (int i = 0; i < 3; i++) gpu_launch(gpu);
  gpu_wait(gpu);
}

static void idles(void) {
  small_job();
  require(write(STDOUT_FILENO, "\n", 1) == 1);
  getchar();
}

static void works_then_idles(void) {
  launch_new_kernels(gpu_open("bump"), 0, 2000);
  idles();
}

const struct scenario constraints[] = {SCENARIO(works_then_idles),
                                       SCENARIO(shows_its_address_space),
                                       SCENARIO(runs_on_a_fiber),
                                       SCENARIO(allocates_in_a_signal_handler),
                                       SCENARIO(realigns_its_stack),
                                       SCENARIO(leaves_dlerror_unread),
                                       SCENARIO(runs_out_of_descriptors),
                                       SCENARIO(has_no_room_for_a_while),
                                       SCENARIO(enters_namespaces),
                                       SCENARIO(waits_for_a_signal),
                                       SCENARIO(exit_handler_runs_after_main_thread),
                                       SCENARIO(idles),
                                       SCENARIO(locks_its_memory),
                                       SCENARIO(keeps_all_it_makes),
                                       {NULL, NULL}};
