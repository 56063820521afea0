#include "report/model/source.h"

void merge_evidence(struct source *source, enum profile_record_type type, profile_ref ref) {
  (void)source, (void)type, (void)ref;
}

void close_evidence(struct source *source) { (void)source; }

void settle_evidence(struct report *report) { (void)report; }
