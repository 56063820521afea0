// Turns a finished scan into jobs, on several processors.
#pragma once

#include "tools/jobs/job.h"

struct job_list {
  LIST(struct job) jobs; // in job_order
  size_t skipped_count;
};

// The jobs live in the scan's arena. Profiles that cannot be read are counted in the scan.
struct job_list job_list_read(struct scan *scan);
