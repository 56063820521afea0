// gputrace run
#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/wait.h>
#include <unistd.h>

#include "preload/options.h"
#include "report/model/merge.h"
#include "report/writers/text.h"
#include "tools/clock.h"
#include "tools/duration.h"
#include "tools/load.h"
#include "tools/run/child.h"
#include "tools/run/library.h"
#include "tools/run/obstacle.h"
#include "tools/run/window.h"
#include "tools/verb.h"

enum { FLAG_ROOM = 48, STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127 };

static struct arena arena;
static struct flag flags[FLAG_ROOM]; // one for each of option_rows, and then own_flags
static struct run_window window;

static void set_variable(const char *variable, const char *value) {
  if (setenv(variable, value, 1)) out_of_memory();
}

static void take_option(const struct flag *flag, const char *value) {
  const struct option_row *row = &option_rows[flag - flags];
  struct options ignored;
  if (!row->parse(value, &ignored)) fail("--%s is %s, not '%s'", row->flag, row->expected, value);
  set_variable(row->variable, value);
}

static void take_no_device_time(const struct flag *flag, const char *value) {
  (void)flag, (void)value;
  set_variable("GPUTRACE_DEVICE_TIME", "off");
}

static void take_delay(const struct flag *flag, const char *value) {
  window.delay_ms = duration_ms(flag->name, value);
}

static void take_duration(const struct flag *flag, const char *value) {
  window.length_ms = window_length_ms(flag->name, value);
}

static const struct flag own_flags[] = {
    {.name = "no-device-time",
     .implied_value = "off",
     .help = "the same as --device-time off",
     .take = take_no_device_time},
    {.name = "delay",
     .argument = "DURATION",
     .help = "leave this much of the run's start out of the report, such as 30s or 5m",
     .take = take_delay},
    {.name = "duration",
     .argument = "DURATION",
     .help = "report only this much, from the delay on; the program still runs to its end",
     .take = take_duration},
};

static void prepare(void) {
  assert(option_row_count + sizeof own_flags / sizeof *own_flags < FLAG_ROOM);
  memcpy(flags + option_row_count, own_flags, sizeof own_flags);
  for (size_t i = 0; i < option_row_count; i++) {
    const struct option_row *row = &option_rows[i];
    flags[i] = (struct flag){.name = row->flag,
                             .letter = row->letter,
                             .argument = row->argument,
                             .implied_value = row->implied_value,
                             .help = row->help,
                             .take = take_option};
  }
}

// The library warns of bad values, as it does without this command.
static struct options read_options(void) {
  struct options chosen = option_defaults;
  for (size_t i = 0; i < option_row_count; i++) {
    const char *value = getenv(option_rows[i].variable);
    if (value && *value) option_rows[i].parse(value, &chosen);
  }
  return chosen;
}

// So that processes which start elsewhere write to the same place.
static const char *absolute(const char *directory) {
  if (*directory == '/') return directory;
  char *here = getcwd(NULL, 0);
  if (!here) return directory;
  directory = strcmp(directory, ".") ? arena_printf(&arena, "%s/%s", here, directory)
                                     : arena_printf(&arena, "%s", here);
  free(here);
  return directory;
}

// Tries the nearest directory that exists: a program that uses no GPU should leave nothing.
static bool can_hold_profiles(const char *directory) {
  enum { SMALL_PROFILE = 64 << 10 };
  char *existing = arena_printf(&arena, "%s", absolute(directory));
  while (access(existing, F_OK) && errno == ENOENT && existing[1]) existing = dirname(existing);
  if (access(existing, R_OK)) return false; // they could be written, but not listed
  char *trial = arena_printf(&arena, "%s/.gputrace-XXXXXX", existing);
  int descriptor = mkostemp(trial, O_CLOEXEC);
  if (descriptor < 0) return false;
  unlink(trial);
  sighandler_t callers_handler = signal(SIGXFSZ, SIG_IGN);
  bool has_room = !posix_fallocate(descriptor, 0, SMALL_PROFILE);
  signal(SIGXFSZ, callers_handler);
  close(descriptor);
  return has_room;
}

static uint64_t new_run(void) {
  uint64_t run = 0;
  while (!run)
    if (getrandom(&run, sizeof run, 0) < 0) fail("cannot name the run: %s", strerror(errno));
  set_variable(RUN_VARIABLE, arena_printf(&arena, "%" PRIx64, run));
  return run;
}

static void explain_absence(const char *program) {
  const char *obstacle = preload_obstacle(&arena, program);
  if (obstacle)
    notice("nothing to show: %s %s", program, obstacle);
  else
    notice("nothing to show: %s made no GPU call, or only listed devices", program);
}

// What was probably meant by a word that names no program.
static const char *likely_mistake(const char *word, const struct options *chosen) {
  uint64_t size;
  if (chosen->timeline_bytes && size_parse(word, &size))
    return arena_printf(&arena, "; did you mean --timeline=%s?", word);
  if (word[strcspn(word, "=/")] == '=') return "; set variables before gputrace run";
  if (!strchr(word, '/') && !access(word, X_OK))
    return arena_printf(&arena, "; did you mean ./%s?", word);
  return "";
}

static void print_report(struct report *report, const char *directory) {
  static char buffer[64 << 10];
  setvbuf(stderr, buffer, _IOFBF, sizeof buffer);
  text_write(stderr, report, wants_colour(stderr));
  bool is_one_rank = report_is_of_one_rank(report);
  fputs(is_one_rank ? "\nTo see all the ranks together, once they have ended:\n"
                    : "\nTo see this again, or in another format:\n",
        stderr);
  if (report->processes.count == 1 && !is_one_rank)
    fprintf(stderr, "  gputrace report %s\n",
            shell_quoted(&arena, report->processes.rows[0]->path));
  else if (!strcmp(directory, "."))
    fputs("  gputrace report\n", stderr);
  else
    fprintf(stderr, "  (cd %s && gputrace report)\n", shell_quoted(&arena, directory));
  fflush(stderr);
}

static void tell_of_signal(const char *program, int status) {
  if (WIFSIGNALED(status))
    notice("%s was ended by signal %d (%s)", program, WTERMSIG(status),
           strsignal(WTERMSIG(status)));
}

static void report_on(const char *program, const char *directory, uint64_t run, int status) {
  tell_of_signal(program, status);
  struct report *report = report_load_run(directory, run);
  if (report)
    print_report(report, directory);
  else
    explain_absence(program);
  report_destroy(report);
}

// We exit with our own status here, so the program's is printed.
static void refuse_window(const char *why, const char *program, const char *directory, int status) {
  tell_of_signal(program, status);
  if (WIFEXITED(status) && WEXITSTATUS(status))
    notice("%s exited with status %d", program, WEXITSTATUS(status));
  fail("%s; any profiles of the whole run are in %s", why, absolute(directory));
}

static int run(int count, char **command) {
  if (!count) fail("run needs a program; see gputrace run --help");
  struct options chosen = read_options();
  const char *directory = arena_printf(&arena, "%s", chosen.directory ?: ".");
  set_variable("GPUTRACE_DIR", absolute(directory));
  // Someone is watching this run, so CUPTI may start even in a program that has its own.
  set_variable("GPUTRACE_LAUNCHED", "1");
  // Where no profile can be kept, each process's own summary is all that there will be.
  bool reports = chosen.summary && can_hold_profiles(directory);
  if (reports) set_variable("GPUTRACE_SUMMARY", "off");
  bool has_window = run_window_is_wanted(&window);
  if (has_window && !can_hold_profiles(directory))
    fail("a window is made from profiles, and none can be kept in %s", directory);
  library_preload(&arena);
  uint64_t this_run = window.run = new_run();
  window.directory = directory;
  window.launched_ms = clock_ms(CLOCK_MONOTONIC);

  int status, error = child_run(command, &status, has_window ? run_window_advance : NULL, &window);
  if (error) {
    notice("cannot run %s: %s%s", command[0], strerror(error),
           error == ENOENT ? likely_mistake(command[0], &chosen) : "");
    return error == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
  }
  // Whatever becomes of the report, the status is the program's.
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);
  const char *no_window = has_window ? run_window_finish(&window) : NULL;
  if (no_window) refuse_window(no_window, command[0], directory, status);
  if (reports) report_on(command[0], directory, this_run, status);
  child_exit_alike(status);
}

const struct verb run_verb = {
    .name = "run",
    .operands = "[--] PROGRAM [ARGUMENT...]",
    .summary = "trace a program and print its report",
    .description =
        "Traces the program and its children. However it ends, prints one merged report of just "
        "those processes to standard error, and then ends as the program did.\n"
        "With --delay or --duration, the report and the saved profiles are of that window alone, "
        "and those of the whole run stay beside them as NAME.whole. If the program ends too early "
        "for the window, the status is 2.\n"
        "Each other flag sets one of the library's variables, which work without this command too.",
    .flags = flags,
    .run = run,
    .prepare = prepare,
    .operands_end_flags = true,
};
