#include "preload/record/thread_evidence.h"

#include <stdlib.h>

SLOW_PATH struct thread_evidence *thread_evidence_add(struct thread *thread) {
  return thread->evidence = calloc(1, sizeof *thread->evidence);
}
