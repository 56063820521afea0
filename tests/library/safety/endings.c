// Ways for a program to end.
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/time.h>

#include "report/format/profile.h"
#include "tests/library/safety/scenarios.h"

static void returns(void) { small_job(); }
static void killed(void) { small_job(), raise(SIGKILL); }
static void faults(void) { small_job(), raise(SIGSEGV); }
static void aborts(void) { small_job(), abort(); }
static void exits_at_once(void) { small_job(), _exit(7); }
static void execs(void) {
  small_job(), execl("/proc/self/exe", program_invocation_name, "returns", NULL);
}

static void *outlive_main(void *unused) {
  usleep(100000);
  small_job();
  return unused;
}

static void main_thread_exits_first(void) {
  small_job();
  start_thread(outlive_main, NULL);
  pthread_exit(NULL);
}

// What has begun and what has returned, in a file that the test reads after the kill.
enum { ALLOCATIONS, FREES, LAUNCHES, WAITS, OPERATIONS };
static struct { _Atomic uint64_t begun, returned; } * progress, own_progress[OPERATIONS];

#define COUNTED(operation, call)                                                                   \
  do {                                                                                             \
    progress[operation].begun++;                                                                   \
    call;                                                                                          \
    progress[operation].returned++;                                                                \
  } while (0)

static void *work_for_ever(void *unused) {
  struct gpu *gpu = gpu_open("bump");
  for (unsigned round = 0;; round++) {
    void *memory;
    COUNTED(ALLOCATIONS, memory = gpu_allocate(gpu, 64));
    COUNTED(LAUNCHES, gpu_launch(gpu));
    if (round % 8 == 0) COUNTED(WAITS, gpu_wait(gpu));
    COUNTED(FREES, gpu_free(gpu, memory));
    pthread_testcancel();
  }
  return unused;
}

static void works_until_killed(void) {
  progress = mmap(NULL, sizeof own_progress, PROT_READ | PROT_WRITE, MAP_SHARED,
                  open(arguments[0], O_RDWR), 0);
  gpu_open("bump");
  for (int i = 0; i < 2; i++) start_thread(work_for_ever, NULL);
  require(write(STDOUT_FILENO, "\n", 1) == 1);
  work_for_ever(NULL);
}

static void exits_while_threads_work(void) {
  progress = own_progress;
  small_job();
  for (int i = 0; i < 3; i++) start_thread(work_for_ever, NULL);
  while (progress[FREES].returned < 1000) usleep(100);
}

static void cancels_threads(void) {
  progress = own_progress;
  for (int i = 0; i < 20; i++) {
    pthread_t thread = start_thread(work_for_ever, NULL);
    usleep(i * 50);
    require(!pthread_cancel(thread) && !pthread_join(thread, NULL));
  }
  small_job();
}

// Not allowed, but common; the signal can land inside any of our locks.
static void exit_now(int number) { exit(number); } // NOLINT(bugprone-signal-handler)

static void exits_from_a_signal_handler(void) {
  struct gpu *gpu = small_job();
  signal(SIGALRM, exit_now);
  setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 5000}, NULL);
  for (;;) gpu_launch(gpu), gpu_wait(gpu);
}

static char *find_own_profile(void) {
  FILE *maps = fopen("/proc/self/maps", "r");
  char line[4096];
  while (fgets(line, sizeof line, maps))
    if (strstr(line, ".gputrace\n") && strstr(line, " 00000000 "))
      return (char *)strtoul(line, NULL, 16);
  abort();
}

// Forbids a page of the profile that a long name must cross, and prints where that page is.
static void dies_inside_a_record(void) {
  static char name[12 << 10];
  struct gpu *gpu = small_job();
  char *profile = find_own_profile();
  size_t page = (((struct profile_header *)profile)->used / 4096 + 2) * 4096;
  printf("%zu\n", page);
  require(!fflush(stdout) && !mprotect(profile + page, 4096, PROT_READ));
  gpu_use_kernel(gpu, memset(name, 'k', sizeof name - 1));
  gpu_launch(gpu);
}

const struct scenario endings[] = {SCENARIO(dies_inside_a_record),
                                   SCENARIO(returns),
                                   SCENARIO(killed),
                                   SCENARIO(faults),
                                   SCENARIO(aborts),
                                   SCENARIO(exits_at_once),
                                   SCENARIO(execs),
                                   SCENARIO(main_thread_exits_first),
                                   SCENARIO(works_until_killed),
                                   SCENARIO(exits_while_threads_work),
                                   SCENARIO(cancels_threads),
                                   SCENARIO(exits_from_a_signal_handler),
                                   {NULL, NULL}};
