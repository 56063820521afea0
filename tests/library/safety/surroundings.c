// Programs that look at their process, or change it. What they print must not change under
// gputrace.
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <sys/stat.h>

#include "tests/library/safety/scenarios.h"

static int entries_in(const char *path) {
  DIR *directory = opendir(path);
  int count = 0;
  while (directory && readdir(directory)) count++;
  if (directory) closedir(directory);
  return count - 2;
}

static void shows_its_process(void) {
  struct gpu *gpu = small_job();
  sigset_t mask;
  sigprocmask(SIG_SETMASK, NULL, &mask);
  for (int number = 1; number < NSIG; number++) {
    struct sigaction action;
    if (!sigaction(number, NULL, &action))
      printf("%d%d", action.sa_handler != SIG_DFL, sigismember(&mask, number));
  }
  printf("\n%d descriptors, next %d\n", entries_in("/proc/self/fd"), dup(STDOUT_FILENO));
  errno = EDOM;
  gpu_free(gpu, gpu_allocate(gpu, 1));
  gpu_launch(gpu);
  gpu_wait(gpu);
  printf("errno %d, random %d\n", errno, rand());
  fprintf(stderr, "dlerror %s\n", dlerror() ?: "none"); // a loader may leave one of its own
}

static void counts_threads(void) {
  if (*arguments) small_job();
  printf("%d\n", entries_in("/proc/self/task"));
}

// Code with no unwind information makes an unwinder test addresses, as some do with a pipe.
void *call_without_unwind_information(void *(*function)(struct gpu *, size_t), struct gpu *gpu);

static void closes_all_descriptors(void) {
  struct gpu *gpu = small_job();
  closefrom(3);
  int files[4];
  for (int i = 0; i < 4; i++)
    require(write(files[i] = open(".", O_TMPFILE | O_RDWR, 0600), "mine", 4) == 4);
  call_without_unwind_information(gpu_allocate, gpu);
  for (int i = 0; i < 4; i++) printf("%ld\n", (long)lseek(files[i], 0, SEEK_END));
}

static void reuses_standard_error(void) {
  small_job();
  close(STDERR_FILENO);
  require(open("data", O_CREAT | O_WRONLY, 0600) == STDERR_FILENO);
}

static void changes_directory(void) {
  require(!mkdir("elsewhere", 0700) && !chdir("elsewhere"));
  small_job();
}

static void sets_a_decimal_comma(void) {
  require(setlocale(LC_ALL, "") != NULL);
  gpu_allocate(small_job(), 1536);
  printf("%.1f\n", 1.5);
}

static void *work_and_exit(void *gpu) {
  gpu_use_kernel(gpu, arguments[0]);
  gpu_allocate(gpu, 1000);
  gpu_launch(gpu);
  gpu_wait(gpu);
  exit(0);
}

static void *open_work_and_exit(void *unused) { return work_and_exit(gpu_open("bump")) ?: unused; }

static void runs_on_a_16_kib_stack(void) {
  pthread_attr_t attributes;
  pthread_t thread;
  gpu_open("bump"); // loaders need more than that to start
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 16 << 10);
  require(!pthread_create(&thread, &attributes, open_work_and_exit, NULL));
  pthread_join(thread, NULL);
}

// Each plugin in turn is loaded, run and unloaded, so that the next takes its addresses.
static void runs_plugins(void) {
  struct gpu *gpu = gpu_open("bump");
  for (char **path = arguments; *path; path++) {
    void *plugin = dlopen(*path, RTLD_NOW);
    require(plugin != NULL);
    ((void (*)(struct gpu *))dlsym(plugin, "plugin_run"))(gpu);
    dlclose(plugin);
  }
}

// Prints a line once it has begun, and goes on when it reads one.
static void pauses_then_needs_more_room(void) {
  struct gpu *gpu = small_job();
  require(write(STDOUT_FILENO, "\n", 1) == 1);
  getchar();
  for (int i = 0; i < 2000; i++) {
    char name[32];
    snprintf(name, sizeof name, "kernel_%d", i);
    gpu_use_kernel(gpu, name);
    gpu_launch(gpu);
  }
  gpu_wait(gpu);
}

const struct scenario surroundings[] = {
    SCENARIO(shows_its_process),           SCENARIO(counts_threads),
    SCENARIO(closes_all_descriptors),      SCENARIO(reuses_standard_error),
    SCENARIO(changes_directory),           SCENARIO(sets_a_decimal_comma),
    SCENARIO(runs_on_a_16_kib_stack),      SCENARIO(runs_plugins),
    SCENARIO(pauses_then_needs_more_room), {NULL, NULL}};
