#include "tests/apis/level_zero/rig.h"
#include "tests/library/device_times/gpu.h"

static struct rig rig;
static ze_command_list_handle_t lists[QUEUES];
static ze_event_handle_t end;

void gpu_open(void) {
  rig = rig_open();
  end = rig_event(&rig, 0);
  for (int i = 0; i < QUEUES; i++)
    lists[i] = rig_immediate(&rig, QUEUE_IN_ORDER, ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS);
}

void *gpu_kernel(const char *name) { return rig_kernel(&rig, name); }

// A tick is 80 ns.
void gpu_launch(int queue, void *kernel, unsigned microseconds) {
  rig_launch(lists[queue], kernel, microseconds * 25 / 2 - 100, NULL);
}

void gpu_wait(int queue) { rig_finish(lists[queue], end); }
