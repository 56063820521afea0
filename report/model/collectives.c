#include "report/model/source.h"

void merge_collectives(struct source *source, enum profile_record_type type, profile_ref ref) {
  (void)source, (void)type, (void)ref;
}

void close_collectives(struct source *source) { (void)source; }

void settle_collectives(struct report *report) { (void)report; }
