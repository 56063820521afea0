#include "report/writers/text.h"

void text_pools(const struct page *page, const struct report *report, size_t limit) {
  (void)page, (void)report, (void)limit;
}

void text_steps(const struct page *page, const struct report *report, size_t limit) {
  (void)page, (void)report, (void)limit;
}
