// Prints events. Times are nanoseconds on the trace's axis, and names are JSON strings already.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "report/support/arena.h"

struct event_stream {
  FILE *out;
  bool has_events;
  int64_t pid;
  int64_t earliest_ns; // of all that were printed
  int64_t next_id;     // for tracks and processes that have no number of their own
};

struct slice {
  const char *name, *category;
  int64_t tid, start_ns, end_ns;
  uint64_t arrow; // an id that both ends of an arrow share; 0 for none
  bool arrow_ends;
  // At most one of these is shown, if it is not 0:
  int64_t status;
  uint64_t bytes;
  const char *shape; // members of a JSON object
};

const char *event_quoted(struct arena *arena, const char *text);

void event_slice(struct event_stream *stream, const struct slice *slice);
// A slice that need not nest with the others.
void event_free_slice(struct event_stream *stream, const struct slice *slice);
void event_bytes(struct event_stream *stream, const char *name, int64_t ns, uint64_t bytes);
void event_remark(struct event_stream *stream, const char *name, int64_t ns, const char *detail);

// `kind` is "process" or "thread". Viewers list them by `order`.
void event_label(struct event_stream *stream, const char *kind, int64_t tid, const char *name,
                 int64_t order);
