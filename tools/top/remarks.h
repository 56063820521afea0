// The lines of `top` that are sentences: verdicts, threads, and what is wrong with a job.
#pragma once

#include "tools/top/lines.h"

// Each adds at most `most` lines.
void remark_on_process(struct lines *lines, const struct report *report, size_t columns,
                       size_t most);
void remark_on_job(struct lines *lines, const struct report *job, size_t columns, size_t most);
