// The workers are processes, because the report's code is not written for threads: it escapes from
// a failed allocation, and from a slow demangling, by a long jump.
#include "tools/jobs/list.h"

#include <errno.h>
#include <sched.h>
#include <string.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

#include "report/format/reader.h"
#include "tools/verb.h"

enum { WORKERS_MOST = 4, FILES_FOR_A_WORKER = 256 };

struct worker {
  pid_t pid;
  FILE *results; // for each of its jobs: the figures, three texts, and a flag for each file
};

static void work(const struct job_list *runs, size_t first, size_t stride, FILE *results) {
  for (size_t i = first; i < runs->jobs.count && !ferror(results); i += stride) {
    const struct job *job = runs->jobs.rows[i];
    struct job_figures figures;
    struct job_texts texts;
    job_measure(job, &figures, &texts);
    fwrite(&figures, sizeof figures, 1, results);
    fprintf(results, "%s%c%s%c%s%c", texts.command, 0, texts.finding, 0, texts.finding_message, 0);
    for (size_t file = 0; file < job->file_count; file++)
      fputc(job->files[file]->is_unreadable, results);
  }
}

static struct worker start_worker(const struct job_list *runs, size_t first, size_t stride) {
  int ends[2];
  pid_t pid = pipe(ends) ? -1 : fork();
  if (pid < 0) fail("cannot start a process to read the profiles: %s", strerror(errno));
  close(ends[pid ? 1 : 0]);
  if (pid) return (struct worker){pid, allocated(fdopen(ends[0], "r"))};
  FILE *results = allocated(fdopen(ends[1], "w"));
  work(runs, first, stride, results);
  _exit(fclose(results) ? STATUS_BAD_INPUT : STATUS_FINE);
}

static size_t worker_count(const struct scan *scan) {
  cpu_set_t usable;
  size_t most = WORKERS_MOST, count = 1;
  if (!sched_getaffinity(0, sizeof usable, &usable)) most = MIN(most, (size_t)CPU_COUNT(&usable));
  while (count < most && count * FILES_FOR_A_WORKER < scan->files.count) count++;
  return count;
}

// NULL for an empty one.
static const char *receive_text(struct arena *arena, FILE *results) {
  char text[JOB_TEXT_MOST];
  size_t length = 0;
  for (int byte; (byte = getc_unlocked(results)) > 0 && length < sizeof text;)
    text[length++] = (char)byte;
  return length ? arena_copy(arena, text, length) : NULL;
}

// A worker says only that it failed, so the file is opened again for the reason.
static void skip_file(struct scan *scan, const char *path) {
  struct profile profile;
  bool opens_now = profile_open(&profile, path);
  if (opens_now) profile_close(&profile);
  scan_skip(scan, path, opens_now ? "it changed while it was read" : profile.error);
}

// Leaves the job with the files that could be read.
static void receive(struct scan *scan, struct job *job, FILE *results) {
  bool is_whole = fread(&job->figures, sizeof job->figures, 1, results);
  job->command = receive_text(&scan->arena, results) ?: "";
  job->finding = receive_text(&scan->arena, results);
  job->finding_message = receive_text(&scan->arena, results);
  const char *directory = scan_own_directory(job->files, job->file_count);
  size_t kept = 0;
  for (size_t i = 0; i < job->file_count; i++) {
    int is_unreadable = getc_unlocked(results);
    if (!is_whole || is_unreadable == EOF)
      fail("a process that read the profiles ended early, at or after %s", job->files[i]->path);
    if (is_unreadable)
      skip_file(scan, job->files[i]->path);
    else
      job->files[kept++] = job->files[i];
  }
  job->file_count = kept;
  job->path = directory ?: job->files[0]->path;
}

static struct job_list one_job_a_run(struct scan *scan) {
  struct job_list runs = {0};
  struct job *job = NULL;
  for (size_t i = 0; i < scan->files.count; i++) {
    struct scanned_file **file = &scan->files.rows[i];
    if (!job || (*file)->member.run_index != job->files[0]->member.run_index) {
      job = arena_alloc(&scan->arena, sizeof *job);
      job->files = file;
      LIST_ADD(&scan->arena, runs.jobs, job);
    }
    job->file_count++;
  }
  return runs;
}

struct job_list job_list_read(struct scan *scan) {
  struct job_list runs = one_job_a_run(scan), list = {0};
  struct worker workers[WORKERS_MOST];
  size_t count = worker_count(scan);
  for (size_t i = 0; i < count; i++) workers[i] = start_worker(&runs, i, count);
  for (size_t i = 0; i < runs.jobs.count; i++) {
    struct job *job = runs.jobs.rows[i];
    receive(scan, job, workers[i % count].results);
    if (job->file_count) LIST_ADD(&scan->arena, list.jobs, job);
  }
  for (size_t i = 0; i < count; i++) {
    fclose(workers[i].results);
    waitpid(workers[i].pid, NULL, 0);
  }
  list.skipped_count = scan->skipped_count;
  LIST_SORT(list.jobs, job_order);
  return list;
}
