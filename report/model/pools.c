#include "report/model/source.h"

void merge_pools(struct source *source, enum profile_record_type type, profile_ref ref) {
  (void)source, (void)type, (void)ref;
}

void close_pools(struct source *source) { (void)source; }

void settle_pools(struct report *report) { (void)report; }
