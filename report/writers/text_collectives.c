#include "report/writers/text.h"

void text_collectives(const struct page *page, const struct report *report, size_t limit) {
  (void)page, (void)report, (void)limit;
}
