// One run, reduced to a row of `gputrace jobs`.
#pragma once

#include "report/findings/findings.h"
#include "tools/jobs/scan.h"

// A double that was not measured is NAN, and a text is NULL.
struct job {
  struct scanned_file *const *files;
  size_t file_count;
  uid_t owner;
  const char *command;
  const char *path; // the run's directory if it has one to itself, or else its first profile
  enum process_state state;
  uint64_t start_unix_ns;
  double wall_ms; // in which at least one of its processes ran
  size_t ranks, gpus;
  double idle_share; // 0 to 1; of its GPUs or, where it used none, of its other devices
  bool estimated;    // it is scaled up from a sample of the kernels
  uint64_t peak_bytes;
  const char *bound;
  struct {
    const char *rule, *message;
    enum severity severity;
  } finding;
};

// Reads a run's profiles, and leaves those that could be read at the front of `files`. The job
// lives in the scan's arena. NULL if none could be read.
struct job *job_read(struct scan *scan, struct scanned_file **files, size_t count);

double job_gpu_hours(const struct job *job);
double job_idle_gpu_hours(const struct job *job);

// For LIST_SORT: the most idle GPU time first.
int job_order(const void *first, const void *second);
