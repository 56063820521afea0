// The report as text for a person.
#pragma once

#include "report/model/report.h"
#include "report/writers/page.h"

void text_write(FILE *out, struct report *report, bool colour);

// About one screen of it.
void text_write_brief(FILE *out, struct report *report, bool colour);

// The split of the host's time.
void text_time(const struct page *page, const struct report *report);
void text_time_briefly(const struct page *page, const struct report *report);

// The sections that are tables. Each prints at most `limit` rows, and nothing if it has none.
void text_in_progress(const struct page *page, const struct report *report, size_t limit);
void text_threads(const struct page *page, const struct report *report, size_t limit);
void text_host_lines(const struct page *page, const struct report *report, size_t limit);
void text_device_lines(const struct page *page, const struct report *report, size_t limit);
void text_idle_lines(const struct page *page, const struct report *report, size_t limit);
void text_peak(const struct page *page, const struct report *report, size_t limit);
void text_live(const struct page *page, const struct report *report, size_t limit);
void text_kernels(const struct page *page, const struct report *report, size_t limit);
void text_transfers(const struct page *page, const struct report *report, size_t limit);
void text_calls(const struct page *page, const struct report *report, size_t limit);
void text_ranges(const struct page *page, const struct report *report, size_t limit);
void text_groups(const struct page *page, const struct report *report, size_t limit);
void text_apis(const struct page *page, const struct report *report, size_t limit);
void text_devices(const struct page *page, const struct report *report, size_t limit);
void text_ranks(const struct page *page, const struct report *report, size_t limit); // in jobs
void text_processes(const struct page *page, const struct report *report, size_t limit);
void text_pools(const struct page *page, const struct report *report, size_t limit);
void text_steps(const struct page *page, const struct report *report, size_t limit);
void text_host_samples(const struct page *page, const struct report *report, size_t limit);
void text_collectives(const struct page *page, const struct report *report, size_t limit);
void text_objects(const struct page *page, const struct report *report, size_t limit);
