#include "hooks/level_zero/list.h"

#include <stdlib.h>

#include "preload/record/gaps.h"
#include "preload/record/thread_record.h"
#include "preload/store/store.h"

PER_PROCESS struct registry level_zero_lists;

uint16_t next_queue_number(void) {
  static PER_PROCESS atomic_uint count;
  return count++;
}

OUT_OF_LINE bool list_record(struct list *list, const struct recorded *command) {
  struct recording *recording = &list->recording;
  if (recording->count == recording->capacity) {
    size_t capacity = 2 * recording->capacity + 4;
    struct recorded *commands = realloc(recording->commands, capacity * sizeof *commands);
    if (!commands) {
      gap_out_of_memory();
      return false;
    }
    recording->commands = commands;
    recording->capacity = capacity;
  }
  recording->commands[recording->count++] = *command;
  recording->timed += command->own_event != NULL;
  recording->has_work |= command->work != NULL;
  return true;
}

OUT_OF_LINE void synchronous_launch_record(struct call *call, profile_ref site) {
  waiting_record(call, call->ticks);
  if (site) ((struct profile_site *)store_record(site))->waiting_ticks += call->ticks;
}

void extras_count(const struct extras *extras) {
  const struct api *api = &level_zero_api;
  if (extras->operations) counter_add(api, COUNTER_QUEUE_OPERATIONS, extras->operations);
  if (extras->barriers) counter_add(api, COUNTER_QUEUED_BARRIERS, extras->barriers);
  if (extras->signals) counter_add(api, COUNTER_EVENT_SIGNALS, extras->signals);
}
