#include "tests/drivers/pytorch/mock/mock.h"

static _Atomic size_t reports;

void report_memory(void *address, int64_t change, size_t allocated, size_t reserved,
                   struct torch_device device) {
  reports++;
}

void report_out_of_memory(int64_t bytes, size_t allocated, size_t reserved,
                          struct torch_device device) {
  reports++;
}

size_t reports_seen(void) { return reports; }
