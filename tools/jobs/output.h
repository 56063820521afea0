// Writes the rows of `gputrace jobs`.
#pragma once

#include <stdio.h>

#include "tools/jobs/list.h"

// The list has at least one job.
void jobs_write_text(FILE *out, const struct job_list *list);
void jobs_write_json(FILE *out, const struct job_list *list);
void jobs_write_csv(FILE *out, const struct job_list *list);
