// One run, reduced to a row of `gputrace jobs`.
#pragma once

#include "report/findings/findings.h"
#include "tools/jobs/scan.h"

// A longer text is cut, so that memory stays small whatever the profiles hold.
enum { JOB_TEXT_MOST = 512 };

struct job_texts {
  char command[JOB_TEXT_MOST + 1], finding[JOB_TEXT_MOST + 1], finding_message[JOB_TEXT_MOST + 1];
};

// What its profiles say. It holds no pointer, so one process can hand it to another.
struct job_figures {
  enum process_state state;
  enum bound bound;
  enum severity finding_severity;
  bool estimated; // idle_share is scaled up from a sample of the kernels
  uint64_t start_unix_ns, peak_bytes;
  size_t ranks, gpus;
  double wall_ms;    // in which at least one of its processes ran
  double idle_share; // 0 to 1, or NAN; of its GPUs or, where it used none, of its other devices
};

struct job {
  struct scanned_file **files;
  size_t file_count;
  const char *path; // the run's directory if it has one to itself, or else its first profile
  const char *command, *finding, *finding_message; // the last two are NULL if there is none
  struct job_figures figures;
};

// Reads a run's profiles, and marks those that cannot be read as `is_unreadable`.
void job_measure(const struct job *job, struct job_figures *figures, struct job_texts *texts);

double job_gpu_hours(const struct job *job);
double job_idle_gpu_hours(const struct job *job);

// For LIST_SORT: the most idle GPU time first.
int job_order(const void *first, const void *second);
