// plain_chase STRIDE RANGE... prints the nanoseconds of one load for each range, by a chase that
// shares no code with the probe's.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { SAMPLES = 1001, LOADS = 2000, MOST_WARM_LOADS = 2000000 };

static double now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static int ascending(const void *first, const void *second) {
  double a = *(const double *)first, b = *(const double *)second;
  return (a > b) - (a < b);
}

static uint64_t *link_at(char *memory, uint64_t offset) { return (uint64_t *)(memory + offset); }

// Sattolo's shuffle, which leaves one cycle.
static void lay_chain(char *memory, uint64_t links, uint64_t stride) {
  for (uint64_t i = 0; i < links; i++) *link_at(memory, i * stride) = i * stride;
  for (uint64_t i = links - 1; i > 0; i--) {
    uint64_t other = (uint64_t)lrand48() % i * stride, kept = *link_at(memory, i * stride);
    *link_at(memory, i * stride) = *link_at(memory, other);
    *link_at(memory, other) = kept;
  }
}

static double median_load_ns(char *memory, uint64_t links) {
  uint64_t at = 0;
  for (uint64_t i = 0; i < links && i < MOST_WARM_LOADS; i++) at = *link_at(memory, at);
  double samples[SAMPLES];
  for (int sample = 0; sample < SAMPLES; sample++) {
    double start = now_ns();
    for (int i = 0; i < LOADS; i++) at = *link_at(memory, at);
    __asm__ volatile("" : "+r"(at)); // the loads must be made, and by now
    samples[sample] = (now_ns() - start) / LOADS;
  }
  qsort(samples, SAMPLES, sizeof *samples, ascending);
  return samples[SAMPLES / 2];
}

int main(int count, char **arguments) {
  for (int i = 2; i < count; i++) {
    uint64_t stride = strtoull(arguments[1], NULL, 10), range = strtoull(arguments[i], NULL, 10);
    char *memory = aligned_alloc(4096, range);
    if (!memory) return 1;
    lay_chain(memory, range / stride, stride);
    printf("%.3f\n", median_load_ns(memory, range / stride));
    free(memory);
  }
}
