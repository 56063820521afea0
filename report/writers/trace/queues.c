#include "report/writers/trace/queues.h"

#include <stdlib.h>
#include <string.h>

enum { BACKLOG_ROOM = 32768 };

struct queued_command {
  struct traced_queue *queue;
  struct slice slice;
};

static struct lane *add_lane(struct backlog *backlog, struct traced_queue *queue) {
  size_t index = queue->lane_count++;
  struct lane *lane = &queue->lanes[index];
  lane->tid = backlog->stream->next_id++;
  const char *name =
      index ? arena_printf(backlog->arena, "%s, overlap %zu", queue->name, index) : queue->name;
  event_label(backlog->stream, "thread", lane->tid, event_quoted(backlog->arena, name),
              queue->order * QUEUE_LANES + (int64_t)index);
  return lane;
}

static struct lane *lane_for(struct backlog *backlog, struct traced_queue *queue,
                             int64_t start_ns) {
  struct lane *soonest = queue->lanes;
  for (struct lane *lane = queue->lanes; lane < queue->lanes + queue->lane_count; lane++) {
    if (lane->end_ns <= start_ns) return lane;
    if (lane->end_ns < soonest->end_ns) soonest = lane;
  }
  return queue->lane_count < QUEUE_LANES ? add_lane(backlog, queue) : soonest;
}

static int earliest_first(const void *first, const void *second) {
  const struct slice *a = &((const struct queued_command *)first)->slice;
  const struct slice *b = &((const struct queued_command *)second)->slice;
  if (a->start_ns != b->start_ns) return a->start_ns < b->start_ns ? -1 : 1;
  return (a->end_ns > b->end_ns) - (a->end_ns < b->end_ns);
}

static void print_earliest(struct backlog *backlog, size_t count) {
  struct queued_command *commands = backlog->commands;
  qsort(commands, backlog->count, sizeof *commands, earliest_first);
  for (struct queued_command *command = commands; command < commands + count; command++) {
    struct lane *lane = lane_for(backlog, command->queue, command->slice.start_ns);
    lane->end_ns = command->slice.end_ns;
    command->slice.tid = lane->tid;
    event_slice(backlog->stream, &command->slice);
  }
  backlog->count -= count;
  memmove(commands, commands + count, backlog->count * sizeof *commands);
}

void backlog_add(struct backlog *backlog, struct traced_queue *queue, const struct slice *slice) {
  if (!backlog->commands)
    backlog->commands = allocated(malloc(BACKLOG_ROOM * sizeof *backlog->commands));
  if (backlog->count == BACKLOG_ROOM) print_earliest(backlog, BACKLOG_ROOM / 2);
  backlog->commands[backlog->count++] = (struct queued_command){queue, *slice};
}

void backlog_flush(struct backlog *backlog) {
  if (backlog->commands) print_earliest(backlog, backlog->count);
  free(backlog->commands);
  backlog->commands = NULL;
}
