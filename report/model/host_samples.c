#include "report/model/source.h"

void merge_host_samples(struct source *source, enum profile_record_type type, profile_ref ref) {
  (void)source, (void)type, (void)ref;
}

void close_host_samples(struct source *source) { (void)source; }

void settle_host_samples(struct report *report) { (void)report; }
