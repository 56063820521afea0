// gputrace top
#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "report/format/reader.h"
#include "tools/top/lines.h"
#include "tools/top/screen.h"
#include "tools/verb.h"

enum { PLAIN_COLUMNS = 160 };

static bool once;

static void take_once(const struct flag *flag, const char *value) {
  (void)flag, (void)value;
  once = true;
}

static void check_path(const char *path) {
  struct stat status;
  struct profile profile;
  if (stat(path, &status)) fail("%s: %s", path, strerror(errno));
  if (S_ISDIR(status.st_mode)) {
    if (access(path, R_OK | X_OK)) fail("%s: %s", path, strerror(errno));
    return;
  }
  if (!profile_open_header(&profile, path)) fail("%s: %s", path, profile.error);
  profile_close(&profile);
}

// Rates need two readings.
static void print_once(struct recent *recent) {
  recent_refresh(recent);
  if (recent->watch.first) {
    poll(NULL, 0, TOP_PERIOD_MS);
    recent_refresh(recent);
  }
  struct lines lines = {0};
  lines_compose(&lines, recent, PLAIN_COLUMNS, SIZE_MAX);
  LIST_EACH (line, lines.list) puts(line->text);
  arena_clear(&lines.arena);
}

static int run_top(int count, char **operands) {
  for (int i = 0; i < count; i++) check_path(operands[i]);
  struct recent recent = {.watch = {.paths = operands, .path_count = count}};
  if (once || !isatty(STDOUT_FILENO) || !screen_show(&recent)) print_once(&recent);
  recent_clear(&recent);
  return STATUS_FINE;
}

const struct verb top_verb = {
    .name = "top",
    .operands = "[PATH...]",
    .summary = "watch running programs",
    .description =
        "Shows each of your running traced processes, every second: its memory now and at its "
        "peak, its launches and bytes copied a second, the share of the time that its kernels kept "
        "a device busy, its hottest kernels, what has bound it in the last few seconds, and the "
        "call and line that each thread is in. For the ranks of a job it also names a slow rank or "
        "a hang. It only reads their profiles. Press q to quit.\n"
        "With PATH, a profile or a directory of them, it shows just those, other hosts' too.",
    .flags =
        (const struct flag[]){{.name = "once",
                               .help = "print one second's figures as plain text, as in a pipe",
                               .take = take_once},
                              {0}},
    .run = run_top,
};
