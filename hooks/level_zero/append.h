// What goes around every call that appends to a list: choosing the event that times the command,
// and then counting it, or on a regular list recording it for later.
#pragma once

#include "hooks/level_zero/capture.h"

struct append {
  struct call *call;
  ze_command_list_handle_t handle;
  struct list *list;                // NULL if it is unknown
  ze_event_handle_t program_signal; // as the program gave it
  ze_event_handle_t signal;         // for the real call
  struct event *event;              // of program_signal
  struct own_event *own_event;      // if that is what `signal` is
  enum untimed untimed;
  struct timing timing;
  uint32_t further_launches;
  bool may_be_captured;
};

void append_begin(struct append *append, struct call *call, ze_command_list_handle_t list,
                  SIGNAL_AND_WAITS);

// For a kernel or transfer, one of these two follows. `work` may be NULL, and `bytes` a guess.
void append_time(struct append *append, const struct work *work, uint64_t bytes);
static inline void append_leave_untimed(struct append *append, enum untimed reason) {
  if (!append->untimed) append->untimed = reason;
}

// True if the call should be made again, without our event, which may be what the driver refused.
bool append_retreat(struct append *append, ze_result_t result);

// Makes the real call after append_time. It is for a handler whose parameters are `call`, `list`,
// the others given here, and SIGNAL_AND_WAITS.
#define APPEND_FORWARD(append, function, ...)                                                      \
  ({                                                                                               \
    type_of_##function *real = call->real;                                                         \
    ze_result_t status;                                                                            \
    call_start(call);                                                                              \
    do status = real(list, __VA_ARGS__, (append)->signal, wait_count, waits);                      \
    while (UNLIKELY(status) && append_retreat(append, status));                                    \
    call_end(call, status);                                                                        \
    status;                                                                                        \
  })

// One of these three ends an append, and returns what the program should get.
ze_result_t append_failed(struct append *append, ze_result_t result);
ze_result_t append_launch(struct append *append, struct work *kernel);
ze_result_t append_transfer(struct append *append, struct transfer *transfer);

// For each kernel but the last, where a call launches several untimed.
void append_further_launch(struct append *append, struct work *kernel);

// The same pair for a command that is neither kernel nor transfer.
enum operation {
  OPERATION_PLAIN,
  OPERATION_BARRIER,
  OPERATION_FULL_BARRIER, // it waits for all earlier commands of its list
  OPERATION_RESET,
  OPERATION_UNCOUNTED,
};
struct append operation_begin(struct call *call, ze_command_list_handle_t list, SIGNAL_AND_WAITS);
ze_result_t operation_end(struct append *append, ze_result_t result, enum operation operation);

// After the real call: the command went into a graph, and does not run now.
static inline bool append_was_captured(const struct append *append) {
  return UNLIKELY(append->may_be_captured) && list_is_capturing(append->list);
}

static inline struct gpu *append_gpu(const struct append *append) {
  return append->list ? append->list->gpu : NULL;
}
