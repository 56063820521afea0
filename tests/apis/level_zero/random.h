// What the parts of the random program share.
#pragma once

#include <level_zero/ze_api.h>

// Every call that goes through OK is counted under its function's name.
void count_call(const char *text);
#define OK(call) (count_call(#call), check(call, #call))
#include "tests/apis/level_zero/rig.h"

// Regular lists use only the lasting blocks, and not the last kernel; the others come and go.
enum { DEVICES = 4, KERNELS = 4, BLOCKS = 12, LASTING_BLOCKS = 6 };

struct counters {
  size_t operations, barriers, signals;
};

extern struct rig rig;
extern ze_device_handle_t devices[DEVICES];
extern bool newer; // the loader has the functions that old headers lack

static inline uint32_t below(uint32_t limit) { return random() % limit; }

static inline void add_counters(struct counters *sum, struct counters more) {
  sum->operations += more.operations;
  sum->barriers += more.barriers;
  sum->signals += more.signals;
}

void open_resources(void);
void renew_resources(void);
void close_resources(void);

// Appends some command, and adds it to the counters.
void append_any(ze_command_list_handle_t list, bool lasting, struct counters *counters,
                SIGNAL_AND_WAITS);
