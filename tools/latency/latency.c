// gputrace latency
#include "report/support/words.h"
#include "tools/latency/levels.h"
#include "tools/latency/measure.h"
#include "tools/latency/plan.h"
#include "tools/latency/writers.h"
#include "tools/verb.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { DEFAULT_REPEATS = 25, SMALL_RANGE_BYTES = 16 << 20 };

static struct request request;
static struct sweep sweep = {.pattern = PATTERN_RANDOM, .repeats = DEFAULT_REPEATS};
static void (*write_sweep)(FILE *out, struct sweep *sweep) = sweep_write_text;

// Replaces the line of progress, on a terminal.
static void show_progress(const char *text) {
  static int shown;
  if (!isatty(STDERR_FILENO)) return;
  fprintf(stderr, "\r%*s\r%s", shown, "", text);
  shown = (int)strlen(text);
}

_Noreturn static void fail_on_device(const char *doing) {
  show_progress("");
  fail("%s:%u, %s: %s", sweep.device->api, sweep.device->number, doing, device_failure());
}

// A small range gets an allocation of its own, so that an unlucky address spoils one point at most:
// on AMD's processors, two pages that meet at a high power of two evict each other from L1.
static uint64_t allocation_for(const struct curve *curve, const struct point *point) {
  if (point->range_bytes <= SMALL_RANGE_BYTES) return point->range_bytes;
  return curve->points.rows[curve->points.count - 1]->range_bytes;
}

static void measure_curve(struct chaser *chaser, const struct curve *curve) {
  static size_t done;
  size_t total = 0;
  LIST_EACH (each, sweep.curves) total += each->points.count;

  uint64_t held_bytes = 0;
  LIST_EACH (point, curve->points) {
    const char *doing =
        arena_printf(&sweep.arena, "measuring %s of %s memory",
                     bytes_words(point->range_bytes).text, chase_memory_names[curve->memory]);
    show_progress(arena_printf(&sweep.arena, "[%zu/%zu] %s", ++done, total, doing));
    if (point->range_bytes > held_bytes) {
      if (held_bytes) chaser->release(chaser);
      held_bytes = allocation_for(curve, point);
      if (!chaser->allocate(chaser, curve->memory, held_bytes)) fail_on_device(doing);
    }
    if (!point_measure(chaser, &sweep, curve, point)) fail_on_device(doing);
  }
  chaser->release(chaser);
}

// Levels show best where each link has a cache line to itself and no line is left out.
static void find_levels(uint64_t line_bytes) {
  struct curve *best[CHASE_MEMORY_COUNT] = {0};
  LIST_EACH (curve, sweep.curves) {
    if (!best[curve->memory] || best[curve->memory]->stride_bytes < line_bytes)
      best[curve->memory] = curve;
  }
  for (unsigned memory = 0; memory < CHASE_MEMORY_COUNT; memory++)
    if (best[memory]) levels_find(&sweep.arena, best[memory], &sweep.device->description);
}

static int run(int count, char **operands) {
  (void)count, (void)operands;
  static struct inventory inventory;
  inventory_take(&inventory);
  sweep.device = request_device(&request, &inventory);
  struct chaser *chaser = chaser_open(sweep.device);
  if (!chaser) fail_on_device("preparing the kernel");
  sweep_plan(&sweep, &request, chaser);
  LIST_EACH (curve, sweep.curves) measure_curve(chaser, curve);
  show_progress("");
  find_levels(chaser->line_bytes);
  chaser->close(chaser);
  write_sweep(stdout, &sweep);
  return STATUS_FINE;
}

static void take_device(const struct flag *flag, const char *value) {
  (void)flag;
  request.device = value;
}

static void take_memory(const struct flag *flag, const char *value) {
  (void)flag;
  request_add_memories(&request, value);
}

static void take_range(const struct flag *flag, const char *value) {
  request.range = span_parse(flag->name, value);
}

static void take_stride(const struct flag *flag, const char *value) {
  request.stride = span_parse(flag->name, value);
}

static void take_pattern(const struct flag *flag, const char *value) {
  (void)flag;
  sweep.pattern = strcmp(value, pattern_name(PATTERN_STRIDE)) ? PATTERN_RANDOM : PATTERN_STRIDE;
}

static void take_repeat(const struct flag *flag, const char *value) {
  char *end;
  long repeats = strtol(value, &end, 10);
  if (end[strspn(end, " \t\r\n")] || repeats < 1 || repeats > MOST_REPEATS)
    fail("--%s takes a number from 1 to %d, not '%s'", flag->name, MOST_REPEATS, value);
  sweep.repeats = (unsigned)repeats;
}

static void take_format(const struct flag *flag, const char *value) {
  (void)flag;
  write_sweep = !strcmp(value, "json")   ? sweep_write_json
                : !strcmp(value, "csv")  ? sweep_write_csv
                : !strcmp(value, "html") ? sweep_write_html
                                         : sweep_write_text;
}

static const struct flag flags[] = {
    {"device", 0, "API:N", "as `gputrace devices` names it (default: the first GPU)",
     .take = take_device},
    {"memory", 0, "KIND,...",
     "device (the default), pinned, managed, managed_prefetched, system, or all that it has",
     .take = take_memory},
    {"range", 0, "LO:HI", "the bytes that a chain spans (default: 4K:1G)", .take = take_range},
    {"stride", 0, "LO:HI", "the bytes from link to link, doubling (default: one cache line)",
     .take = take_stride},
    {"pattern", 0, "PATTERN", "the order of the links (default: random)", take_pattern,
     .choices = "random stride"},
    {"repeat", 0, "N", "samples for each point (default: 25)", .take = take_repeat},
    {"format", 'f', "FORMAT", "how to print the curve (default: text)", take_format,
     .choices = "text json csv html"},
    {0},
};

const struct verb latency_verb = {
    .name = "latency",
    .summary = "measure the memory latency of a device",
    .description =
        "One thread of the device follows a chain of dependent loads, over a sweep of ranges and "
        "strides. The plateaus of the curve are its caches and its memory.\n"
        "The random pattern is one cycle through all links, which defeats prefetchers; the stride "
        "pattern takes them in order. The probe never asks for more than half of the free memory.",
    .flags = flags,
    .run = run,
};
