// Prints the nanoseconds that one Level Zero operation takes. Unless told otherwise it runs on the
// test driver beside it, in that driver's instant mode.
#include "tests/bench/call_cost.h"
#include "tests/apis/level_zero/rig.h"

static struct rig rig;

static void *work(void *unused) {
  ze_command_list_handle_t list = rig_immediate(&rig, 0, ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS);
  ze_kernel_handle_t kernel = rig_kernel(&rig, "bump");
  ze_event_handle_t event = rig_event(&rig, 0);
  void *memory = rig_memory(&rig, 4096);
  char data[64] = {0};
  for (long i = 1; i <= count; i++) {
    switch (operation) {
    case ARG: OK(zeKernelSetArgumentValue(kernel, 0, sizeof memory, &memory)); continue;
    case LAUNCH: rig_launch(list, kernel, 1, NULL); break;
    case COPY:
      OK(zeCommandListAppendMemoryCopy(list, memory, data, sizeof data, NULL, 0, NULL));
      break;
    default: OK(zeMemFree(rig.context, rig_memory(&rig, 4096))); continue;
    }
    if (i % COMMANDS_PER_WAIT == 0) rig_finish(list, event);
  }
  rig_finish(list, event);
  OK(zeMemFree(rig.context, memory));
  return unused;
}

int main(int argc, char **argv) {
  read_arguments(argc, argv);
  setenv("ZE_ENABLE_ALT_DRIVERS", TEST_DRIVER, 0);
  setenv("ZE_TEST_INSTANT", "1", 0);
  rig = rig_open();
  time_threads(work);
}
