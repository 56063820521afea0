// How long each kernel takes, and the tally of their runs.
#include "tests/drivers/hsa/driver.h"

#include <pthread.h>

static struct kernel {
  uint64_t object, ns, runs, total_ns;
  char *name;
  struct kernel *next;
} * kernels;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static uint64_t ns_in(const char *name) {
  for (char *end; (name = strchr(name, '_')); name++) {
    uint64_t us = strtoul(name + 1, &end, 10);
    if (!strncmp(end, "us", 2)) return 1000 * us;
  }
  return 1;
}

void kernel_add(uint64_t object, const char *name) {
  struct kernel *kernel = malloc(sizeof *kernel);
  pthread_mutex_lock(&lock);
  *kernel = (struct kernel){object, ns_in(name), 0, 0, strndup(name, strcspn(name, ".")), kernels};
  kernels = kernel;
  pthread_mutex_unlock(&lock);
}

uint64_t kernel_run(const hsa_kernel_dispatch_packet_t *packet) {
  pthread_mutex_lock(&lock);
  struct kernel *kernel = kernels;
  while (kernel && kernel->object != packet->kernel_object) kernel = kernel->next;
  if (!kernel) abort();
  uint64_t blocks = packet->grid_size_x / packet->workgroup_size_x;
  uint64_t ns = kernel->ns * (strstr(kernel->name, "_per_block") ? blocks : 1);
  kernel->runs++;
  kernel->total_ns += ns;
  pthread_mutex_unlock(&lock);
  return ns;
}

__attribute__((destructor)) static void write_tally(void) {
  const char *path = getenv("TEST_HSA_TALLY"), *separator = "";
  FILE *file = path && kernels ? fopen(path, "w") : NULL;
  if (!file) return;
  fputs("[", file);
  for (const struct kernel *each = kernels; each; each = each->next) {
    if (!each->runs) continue;
    fprintf(file, "%s{\"name\": \"%s\", \"count\": %lu, \"time_ms\": %f}", separator, each->name,
            each->runs, (double)each->total_ns / 1e6);
    separator = ", ";
  }
  fputs("]\n", file);
  fclose(file);
}
