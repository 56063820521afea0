#include "tools/top/lines.h"

#include <math.h>
#include <string.h>

#include "report/support/hash.h"
#include "report/support/map.h"
#include "report/support/words.h"
#include "report/symbols/short_name.h"
#include "tools/top/remarks.h"

enum { MOST_KERNELS = 5, LEAST_NAME_COLUMNS = 12 };

// The latest interval of a process; its whole life, until it has been seen twice.
struct interval {
  const struct process_row *now, *before;
  const struct report *recent; // may be NULL
  size_t devices;
  double ms;
};

struct hot_kernel {
  const char *name;
  double launches, time_ms;
};

static void add_line(struct lines *lines, enum line_style style, const char *const cells[6],
                     const char *name, size_t columns) {
  struct arena *arena = &lines->arena;
  const char *figures = arena_printf(arena, "%7s %9s %9s %9s %11s %6s  ", cells[0], cells[1],
                                     cells[2], cells[3], cells[4], cells[5]);
  size_t used = strlen(figures);
  size_t room = columns > used + LEAST_NAME_COLUMNS ? columns - used : LEAST_NAME_COLUMNS;
  // A command is known by its start; a kernel's name often differs from others only at its end.
  name =
      style == LINE_PLAIN ? shortened(arena, printable(arena, name), room) : printable(arena, name);
  struct line line = {style,
                      arena_printf(arena, "%s%.*s", figures, (int)text_fitting(name, room), name)};
  LIST_ADD(arena, lines->list, arena_copy(arena, &line, sizeof line));
}

static struct words rate_words(double count, const struct interval *interval) {
  double rate = count * 1e3 / interval->ms;
  struct words words = count_words(rate);
  if (rate > 0 && rate < 10) snprintf(words.text, sizeof words.text, "%.1f", rate);
  return words;
}

// Commands count when they are seen to finish, which can put more into an interval than it holds.
static struct words busy_words(double busy_ms, const struct interval *interval) {
  double percent = 100 * busy_ms / interval->ms / (double)interval->devices;
  return percent_words(percent > 100 ? 100 : percent);
}

static uint64_t kernel_key(const struct kernel_row *row) {
  return hash_text(row->name, hash_text(row->api, 0));
}

static int hottest_first(const void *first, const void *second) {
  const struct hot_kernel *a = first, *b = second;
  return descending(a->time_ms, b->time_ms) ?: descending(a->launches, b->launches);
}

static void add_kernels(struct lines *lines, const struct interval *interval, size_t most,
                        size_t columns) {
  struct map earlier = {0};
  for (size_t i = 0; i < interval->before->kernel_count; i++) {
    struct share *share = &interval->before->kernels[i];
    if (!map_put(&earlier, kernel_key(share->kernel), share)) out_of_memory();
  }
  LIST(struct hot_kernel) hot = {0};
  for (size_t i = 0; i < interval->now->kernel_count; i++) {
    static const struct share none;
    const struct share *now = &interval->now->kernels[i];
    const struct share *before = map_get(&earlier, kernel_key(now->kernel)) ?: &none;
    struct hot_kernel kernel = {now->kernel->name, (double)now->count - (double)before->count,
                                now->kernel->timed ? now->time_ms - before->time_ms : NAN};
    if (kernel.launches > 0 || kernel.time_ms > 0)
      LIST_ADD(&lines->arena, hot, arena_copy(&lines->arena, &kernel, sizeof kernel));
  }
  map_clear(&earlier);
  LIST_SORT(hot, hottest_first);
  if (hot.count > most) hot.count = most;
  LIST_EACH (kernel, hot)
    add_line(lines, LINE_PLAIN,
             (const char *[]){"", "", "", rate_words(kernel->launches, interval).text, "",
                              busy_words(kernel->time_ms, interval).text},
             arena_printf(&lines->arena, "  %s", short_name(&lines->arena, kernel->name, true)),
             columns);
}

static const char *process_name(struct arena *arena, const struct process_row *process) {
  // The program's directory would push its arguments off the screen.
  const char *command = process->command;
  const char *slash = memrchr(command, '/', strcspn(command, " "));
  const char *rank = process->rank < 0 ? "" : arena_printf(arena, "[rank %d] ", process->rank);
  const char *host =
      process->state == PROCESS_RUNNING ? "" : arena_printf(arena, "%s: ", process->host);
  return arena_printf(arena, "%s%s%s", rank, host, slash ? slash + 1 : command);
}

static void add_process(struct lines *lines, const struct interval *interval, size_t columns) {
  struct arena *arena = &lines->arena;
  const struct totals *now = &interval->now->totals, *before = &interval->before->totals;
  double launches = (double)now->kernels.submitted - (double)before->kernels.submitted;
  double bytes = (double)now->copies.bytes - (double)before->copies.bytes;
  double busy_ms =
      now->kernels.timed || !now->kernels.submitted ? now->busy_ms - before->busy_ms : NAN;
  add_line(lines, LINE_PROCESS,
           (const char *[]){
               arena_printf(arena, "%d", interval->now->pid),
               bytes_words((double)totals_live_bytes(now)).text,
               bytes_words((double)now->peak_bytes).text, rate_words(launches, interval).text,
               arena_printf(arena, "%s/s", bytes_words(bytes * 1e3 / interval->ms).text),
               busy_words(busy_ms, interval).text},
           process_name(arena, interval->now), columns);
}

static struct interval interval_of(const struct watched *watched) {
  static const struct process_row at_start;
  const struct report *report = watched->now.report;
  struct interval interval = {.now = report->processes.rows[0], .before = &at_start};
  interval.ms = interval.now->totals.wall_ms;
  if (watched->before.report) {
    interval.before = watched->before.report->processes.rows[0];
    interval.ms = watched->now.at_ms - watched->before.at_ms;
  }
  LIST_EACH (device, report->devices) interval.devices += device->timed_kernels > 0;
  if (!interval.devices) interval.devices = 1;
  return interval;
}

// An order that stays the same from second to second.
static int by_rank_and_pid(const void *first, const void *second) {
  const struct process_row *a = ((const struct interval *)first)->now;
  const struct process_row *b = ((const struct interval *)second)->now;
  return descending(b->rank, a->rank) ?: descending(b->pid, a->pid);
}

void lines_compose(struct lines *lines, const struct recent *recent, size_t columns, size_t rows) {
  struct arena *arena = &lines->arena;
  LIST(struct interval) intervals = {0};
  for (const struct watched *each = recent->watch.first; each; each = each->next) {
    struct interval interval = interval_of(each);
    interval.recent = recent_report(recent, each);
    LIST_ADD(arena, intervals, arena_copy(arena, &interval, sizeof interval));
  }
  LIST_SORT(intervals, by_rank_and_pid);
  add_line(lines, LINE_HEADING,
           (const char *[]){"PID", "MEMORY", "PEAK", "LAUNCH/S", "COPIED", "BUSY"}, "COMMAND",
           columns);
  if (!intervals.count) {
    static struct line none = {LINE_PLAIN, "No traced process is running."};
    LIST_ADD(arena, lines->list, &none);
    return;
  }
  remark_on_job(lines, recent->job, columns, rows / 3);
  size_t used = lines->list.count + intervals.count;
  size_t spare = rows > used ? (rows - used) / intervals.count : 0;
  LIST_EACH (interval, intervals) {
    add_process(lines, interval, columns);
    size_t before = lines->list.count;
    add_kernels(lines, interval, spare / 2 < MOST_KERNELS ? spare / 2 : MOST_KERNELS, columns);
    remark_on_process(lines, interval->recent, columns, spare - (lines->list.count - before));
  }
}
