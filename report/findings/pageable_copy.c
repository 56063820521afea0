// Copies that the driver must stage, because the host's side is not pinned.
#include "report/findings/advice.h"
#include "report/findings/cost.h"
#include "report/findings/rules.h"
#include "report/support/words.h"

enum { LARGE = 1 << 20, LARGE_IF_ASYNCHRONOUS = 64 << 10, LEAST_BYTES = 8 << 20 };

// Of the order at which a driver fills its staging buffer: 10 GB/s.
static const double staged_bytes_per_ms = 1e7;

static bool is_asynchronous(const struct suspect *suspect) {
  // An asynchronous copy that had to stage its memory is marked as blocking, so check the name too.
  return !(((const struct site_row *)suspect->row)->traits & SITE_BLOCKING) ||
         strstr(suspect->function, "Async");
}

static bool judge(const struct report *report, struct suspect *suspect) {
  struct finding *finding = &suspect->finding;
  // Pinned memory is commonly about twice as fast, and an asynchronous copy of it frees the host.
  double gain_ms = gain_without_ms(report, CAUSE_COPYING, &suspect->times);
  double most = is_asynchronous(suspect) ? 1 : 0.7;
  if (mean_bytes(finding) < (is_asynchronous(suspect) ? LARGE_IF_ASYNCHRONOUS : LARGE) ||
      per_process(report, finding->bytes) < LEAST_BYTES ||
      !judge_saving(report, finding, 0.3 * gain_ms, most * gain_ms,
                    finding->bytes / staged_bytes_per_ms))
    return false;
  // Pinning memory for a single copy costs about what it saves.
  if (per_process(report, finding->count) <= 1) finding->severity = SEVERITY_NOTE;
  return true;
}

static void describe(struct report *report, struct suspect *suspect) {
  struct finding *finding = &suspect->finding;
  const struct site_row *site = suspect->row;
  finding->message = arena_printf(
      &report->arena, "%s moved %s %s pageable host memory in %s call%s, which took %s%s.",
      suspect->function, bytes_words(finding->bytes).text,
      site->direction == WORK_DEVICE_TO_HOST ? "to" : "from", count_words(finding->count).text,
      plural(finding->count),
      time_words(larger(suspect->times.own_ms, suspect->times.device_ms)).text,
      is_asynchronous(suspect) ? "; such a copy can hold up the host although it is asynchronous"
                               : "; the driver copies such memory twice");
  finding->advice = advice_for(report, ADVICE_PINNING, suspect->function, finding->stack);
}

void find_pageable_copy(struct report *report) {
  struct suspects suspects = {report, "pageable_copy", judge, .describe = describe};
  LIST_EACH (site, report->sites)
    if (site->kind == SITE_TRANSFER &&
        (site->traits & (SITE_PAGEABLE | SITE_SMALL)) == SITE_PAGEABLE)
      suspects_add_site(&suspects, site);
  suspects_report(&suspects);
}
