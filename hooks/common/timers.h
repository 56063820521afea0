// Times a command by an event before it and one after it on its stream.
#pragma once

#include "hooks/common/stream_api.h"

struct timer;

// Just before the real call. NULL, with a gap, if the command cannot be timed.
struct timer *timer_start(const struct stream_api *api, void *stream);

// Just after a real call that succeeded. `ran_in_call` is for a blocking copy. If this returns
// false, the timer is gone. After a call that failed, use timer_discard.
bool timer_stop(struct timer *timer, const struct call *call, bool ran_in_call);
void timer_discard(struct timer *timer);

// Call before and after the real call of any command while another thread has a timer open. If that
// timer is on the same stream, this command may fall between its two events.
void timers_note_intruder(const struct stream_api *api, void *stream);

// Call after timer_stop has succeeded.
void timer_submit(struct timer *timer, const struct submission *submission);

// Call after the program has waited for the device.
void timers_after_wait(const struct stream_api *api);

// Before the real call that may destroy a context's events; with NULL, those of any context.
// `waits` says that the call would wait for the device anyway.
void timers_before_context_end(const struct stream_api *api, void *context, bool waits);

// For struct api's `collect`.
size_t timers_collect(const struct stream_api *api);
