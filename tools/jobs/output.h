// Writes the rows of `gputrace jobs`.
#pragma once

#include <stdio.h>

#include "tools/jobs/job.h"

struct job_list {
  LIST(struct job) jobs; // at least one
  size_t skipped_count;
};

void jobs_write_text(FILE *out, const struct job_list *list);
void jobs_write_json(FILE *out, const struct job_list *list);
void jobs_write_csv(FILE *out, const struct job_list *list);
