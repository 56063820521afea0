// Programs that a tracer can make spin, block or hang on Intel's driver.
#include "tests/apis/level_zero/cases.h"

static void *extension(const char *name) {
  void *function;
  OK(zeDriverGetExtensionFunctionAddress(rig.driver, name, &function));
  return function;
}

static void regular_list_waits(void) {
  ze_command_list_handle_t regular = rig_regular(&rig, 0);
  ze_command_queue_handle_t queue = rig_queue(&rig);
  rig_launch(immediate(QUEUE_IN_ORDER), kernel, 25, end);
  OK(zeCommandListAppendWaitOnEvents(regular, 1, &end));
  launch_many(regular, 9);
  OK(zeCommandListClose(regular));
  OK(zeCommandQueueExecuteCommandLists(queue, 1, &regular, NULL));
  OK(zeCommandQueueSynchronize(queue, FOREVER));
}

static void event_has_an_address(void) {
  ze_result_t (*address_of)(ze_event_handle_t, uint64_t *, uint64_t *) =
      extension("zexEventGetDeviceAddress");
  OK(address_of(end, &(uint64_t){0}, &(uint64_t){0}));
  launch_many(list, 10);
  rig_finish(list, end);
}

static void long_in_order(void) {
  ze_command_list_handle_t in_order = immediate(QUEUE_IN_ORDER);
  launch_many(in_order, 200);
  rig_finish(in_order, end);
}

static void context_ends_while_stuck(void) {
  ze_command_list_handle_t in_order = immediate(QUEUE_IN_ORDER);
  launch_many(in_order, 4);
  OK(zeCommandListAppendWaitOnEvents(in_order, 1, &end));
  launch_many(in_order, 6);
  rig_close(&rig);
}

// With a lag of 2, each run's kernels are over when the next begins, but its last wait is not.
static void runs_again_at_once(void) {
  ze_command_list_handle_t regular = rig_regular(&rig, LIST_IN_ORDER);
  ze_command_queue_handle_t queue = rig_queue(&rig);
  launch_many(regular, 2);
  OK(zeCommandListClose(regular));
  for (int i = 0; i < 5; i++) {
    OK(zeCommandQueueExecuteCommandLists(queue, 1, &regular, NULL));
    if (i) OK(zeCommandQueueSynchronize(queue, 1000000000));
  }
}

static void paused_capture(void) {
  ze_result_t (*pause)(void *) = extension("zeGraphPauseCaptureExt");
  OK(NEWER_CALL(zeCommandListBeginGraphCaptureExt, list, NULL));
  launch_many(list, 3);
  printf("%#x\n", NEWER_CALL(zeCommandListIsGraphCaptureEnabledExt, list));
  OK(pause(list));
  printf("%#x\n", NEWER_CALL(zeCommandListIsGraphCaptureEnabledExt, list));
  launch_many(list, 10);
  rig_finish(list, end);
}

static void capture_ends_in_error(void) {
  void *graph;
  OK(NEWER_CALL(zeCommandListBeginGraphCaptureExt, list, NULL));
  launch_many(list, 3);
  printf("%#x\n", NEWER_CALL(zeCommandListEndGraphCaptureExt, list, "invalid", &graph));
  launch_many(list, 10);
  rig_finish(list, end);
}

int main(int argc, char **argv) {
  static const struct test_case cases[] = {
      CASE(regular_list_waits),       CASE(event_has_an_address), CASE(long_in_order),
      CASE(context_ends_while_stuck), CASE(runs_again_at_once),   CASE(paused_capture),
      CASE(capture_ends_in_error)};
  return RUN_CASE(argc, argv, cases);
}
