#include "tools/verb.h"

// In the order of the help. Each NAME is a NAME_verb, defined in its own file.
#define VERBS(VERB)                                                                                \
  VERB(run)                                                                                        \
  VERB(report)                                                                                     \
  VERB(diff)                                                                                       \
  VERB(check)                                                                                      \
  VERB(top)                                                                                        \
  VERB(jobs)                                                                                       \
  VERB(library)                                                                                    \
  VERB(devices)                                                                                    \
  VERB(latency)                                                                                    \
  /* the end of the list */

#define DECLARE(name) extern const struct verb name##_verb;
#define POINT_AT(name) &name##_verb,

VERBS(DECLARE)

const struct verb *const verbs[] = {VERBS(POINT_AT) NULL};
