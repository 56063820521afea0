// The start of a process, and its forks.

#include "preload/process.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "preload/clock.h"
#include "preload/environment.h"
#include "preload/exit.h"
#include "preload/housekeeping.h"
#include "preload/message.h"
#include "preload/record/thread.h"
#include "preload/route/function.h"
#include "preload/route/linker.h"
#include "preload/store/store.h"

extern char per_process_begin[] __asm__("__start_gputrace_per_process");
extern char per_process_end[] __asm__("__stop_gputrace_per_process");

EXPORTED const char gputrace_version[] = GPUTRACE_VERSION;

struct wiped_in_child {
  _Atomic uint32_t mark;
  struct lock resetting;
};

// Used until the wipe-on-fork page exists, or if there can be none.
static struct wiped_in_child never_wiped = {.mark = 1};
static struct wiped_in_child *wiped = &never_wiped;
const _Atomic uint32_t *process_mark = &never_wiped.mark;

unsigned process_generation;
static bool traced;

int thread_id(void) { return (int)syscall(SYS_gettid); }

static void reset_in_child(void) {
  int saved_errno = errno;
  lock_take(&wiped->resetting);
  if (!wiped->mark) {
    housekeeping_after_fork();
    store_abandon();
    thread_forget();
    memset(per_process_begin, 0, (size_t)(per_process_end - per_process_begin));
    process_generation++;
    clock_start();
    wiped->mark = 1;
  }
  lock_drop(&wiped->resetting);
  errno = saved_errno;
}

static PER_THREAD unsigned generation_before_fork;

static void before_fork(void) {
  if (!process_is_current()) reset_in_child();
  generation_before_fork = process_generation;
  housekeeping_before_fork();
  linker_before_fork();
}

static void after_fork_in_parent(void) {
  linker_after_fork();
  housekeeping_after_fork();
}

static void after_fork_in_child(void) {
  if (process_generation != generation_before_fork) return; // an earlier handler made a GPU call
  *wiped = (struct wiped_in_child){0}; // an old kernel or an emulator has not done this
  reset_in_child();
}

static void make_wiped_page(void) {
  struct wiped_in_child *page =
      mmap(NULL, sizeof *page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (page == MAP_FAILED) return;
  madvise(page, sizeof *page, MADV_WIPEONFORK);
  page->mark = 1;
  wiped = page;
  process_mark = &page->mark;
}

static bool is_first_in_global_scope(void) {
  void *global_scope = dlopen(NULL, RTLD_LAZY);
  const void *found = dlsym_untraced(global_scope, "gputrace_version");
  if (!found) dlerror();
  return linker_is_ours(found);
}

static bool has_room_for_every_api(void) {
  if (apis_end - apis_begin <= API_LIMIT) return true;
  message_start();
  message_warn("this build has more APIs than API_LIMIT allows; nothing is traced");
  return false;
}

static void start(void) {
  int saved_errno = errno;
  traced = is_first_in_global_scope() && has_room_for_every_api();
  if (traced) {
    make_wiped_page();
    clock_start();
    message_start();
    environment_read();
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
    exit_watch_process();
    const char *path = linker_our_path();
    API_FOR_EACH (api)
      if ((*api)->on_load) (*api)->on_load(path);
  }
  errno = saved_errno;
}

// The constructors of the program's libraries run before ours, and may call a GPU API.
bool process_is_traced(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, start);
  if (UNLIKELY(!process_is_current())) reset_in_child();
  return traced;
}

__attribute__((constructor)) static void on_load(void) { process_is_traced(); }
