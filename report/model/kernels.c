// What is worked out for each kernel once all profiles are in: its quantiles and its short name.
#include "report/model/histogram.h"
#include "report/model/source.h"
#include "report/symbols/short_name.h"

static double quantile_ms(const struct kernel_row *kernel, double quantile) {
  double ms = histogram_quantile_ms(kernel->durations, quantile);
  if (isnan(ms)) return kernel->first_ms;
  return clamped(ms, kernel->min_ms, kernel->max_ms);
}

static int longest_first(const void *first, const void *second) {
  const struct variant_row *a = first, *b = second;
  return descending(a->time_ms, b->time_ms) ?: descending((double)a->count, (double)b->count);
}

static uint64_t name_key(const struct kernel_row *kernel) {
  return hash_text(kernel->short_name, ID(kernel->api));
}

// Counts the kernel among those of its short name, and returns their number so far.
static uintptr_t count_name(struct map *names, const struct kernel_row *kernel) {
  uintptr_t count = ID(map_get(names, name_key(kernel))) + 1;
  index_put(names, name_key(kernel), (void *)count);
  return count;
}

// Names that are alike get more detail, and then a number.
static void give_short_names(struct report *report) {
  struct map names = {0};
  LIST_EACH (kernel, report->kernels) {
    kernel->short_name = short_name(&report->arena, kernel->name, false);
    count_name(&names, kernel);
  }
  LIST_EACH (kernel, report->kernels)
    if (ID(map_get(&names, name_key(kernel))) > 1)
      kernel->short_name = short_name(&report->arena, kernel->name, true);
  map_clear(&names);
  LIST_EACH (kernel, report->kernels) {
    size_t number = count_name(&names, kernel);
    if (number > 1)
      kernel->short_name = arena_printf(&report->arena, "%s #%zu", kernel->short_name, number);
  }
  map_clear(&names);
}

void settle_kernels(struct report *report) {
  LIST_EACH (kernel, report->kernels) {
    kernel->median_ms = quantile_ms(kernel, 0.5);
    kernel->p95_ms = quantile_ms(kernel, 0.95);
    // A window keeps only the bounds of the whole run.
    if (report->window_start_ms > 0) kernel->min_ms = kernel->max_ms = NAN;
    LIST_SORT(kernel->variants, longest_first);
    const struct site_row *site = kernel->variants.count ? kernel->variants.rows[0]->site : NULL;
    if (site) kernel->operator_name = site->stack->operator_name;
  }
  give_short_names(report);
}
