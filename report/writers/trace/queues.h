// Lays commands out on their queues' tracks. Viewers drop slices that overlap on one track, so a
// queue whose commands run at the same time gets extra tracks.
#pragma once

#include "report/writers/trace/events.h"

enum { QUEUE_LANES = 64 };

struct traced_queue {
  const char *name; // not yet quoted
  int64_t order;
  size_t lane_count;
  struct lane {
    int64_t tid, end_ns;
  } lanes[QUEUE_LANES];
};

// Commands that wait to be put in order: threads collect them in batches of their own.
struct backlog {
  struct event_stream *stream;
  struct arena *arena;
  size_t count;
  struct queued_command *commands;
};

// The slice's tid is chosen here.
void backlog_add(struct backlog *backlog, struct traced_queue *queue, const struct slice *slice);
void backlog_flush(struct backlog *backlog);
