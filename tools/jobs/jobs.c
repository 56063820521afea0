// gputrace jobs
#include <stdlib.h>

#include "report/format/profile.h"
#include "report/support/words.h"
#include "tools/jobs/output.h"
#include "tools/verb.h"

static void (*write_jobs)(FILE *out, const struct job_list *list) = jobs_write_text;

static void take_format(const struct flag *flag, const char *value) {
  (void)flag;
  write_jobs = !strcmp(value, "json")  ? jobs_write_json
               : !strcmp(value, "csv") ? jobs_write_csv
                                       : jobs_write_text;
}

static int run(int count, char **paths) {
  const char *variable = getenv("GPUTRACE_DIR"), *usual = variable && *variable ? variable : ".";
  struct scan scan = {0};
  for (int i = 0; i < count; i++) scan_path(&scan, paths[i]);
  if (!count) scan_path(&scan, usual);
  scan_finish(&scan);

  struct job_list list = job_list_read(&scan);
  if (scan.skipped_count)
    notice("skipped %s unreadable file%s%s %s", count_words((double)scan.skipped_count).text,
           plural((double)scan.skipped_count), scan.skipped_count > 1 ? ", such as" : ":",
           scan.first_skipped);
  if (!list.jobs.count && !scan.skipped_count)
    fail("there is no profile (*%s) in or below %s", PROFILE_SUFFIX,
         count > 1 ? "these paths"
         : count   ? *paths
                   : usual);
  if (list.jobs.count) write_jobs(stdout, &list);
  arena_clear(&scan.arena);
  return list.jobs.count ? STATUS_FINE : STATUS_BAD_INPUT;
}

static const struct flag flags[] = {
    {.name = "format",
     .letter = 'f',
     .argument = "FORMAT",
     .take = take_format,
     .choices = "text json csv",
     .help = "what to write (text unless given)"},
    {0},
};

const struct verb jobs_verb = {
    .name = "jobs",
    .operands = "[PATH...]",
    .summary = "list many runs, the most idle GPU time first",
    .description =
        "Prints one row for each run whose profiles are named, or lie at any depth below a "
        "directory that is named. With no PATH it searches GPUTRACE_DIR, or else this directory.\n"
        "A run's GPU-hours are the GPUs that it used times its duration, and its idle share is "
        "the part of them in which none of its kernels ran. Its user is the owner of its profiles.",
    .flags = flags,
    .run = run,
};
