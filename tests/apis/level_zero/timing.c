// Cases of device time. Each launch takes 125 ticks unless it says otherwise.
#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/apis/level_zero/cases.h"

static void ten(void) {
  launch_many(list, 10);
  rig_finish(list, end);
}

// 2^20 ticks each: 20 of them go round a 23-bit clock more than twice.
static void long_kernels(void) {
  for (int i = 0; i < 20; i++) rig_launch(list, kernel, (1U << 20) - 100, NULL);
  rig_finish(list, end);
}

static void long_pause(void) {
  ten();
  usleep(800000);
  ten();
}

static ze_event_handle_t stamped_event(void) {
  return rig_event(&rig, ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP);
}

static void own_events(void) {
  ze_event_handle_t stamped = stamped_event();
  ze_event_handle_t gate = rig_event(&rig, 0), plain = rig_event(&rig, 0);
  ze_kernel_timestamp_result_t stamp;
  OK(zeCommandListAppendLaunchKernel(list, kernel, &(ze_group_count_t){25, 1, 1}, stamped, 1,
                                     &gate));
  rig_launch(list, kernel, 25, plain);
  printf("%d %d %d\n", zeEventQueryStatus(stamped), zeEventQueryKernelTimestamp(stamped, &stamp),
         zeEventHostSynchronize(plain, 1000));
  OK(zeEventHostSignal(gate));
  OK(zeEventHostSynchronize(plain, FOREVER));
  OK(zeEventQueryKernelTimestamp(stamped, &stamp));
  printf("%d %d %lu\n", zeEventQueryStatus(stamped), zeEventQueryStatus(plain),
         stamp.global.kernelEnd - stamp.global.kernelStart);
}

static void pool_flags(void) {
  ze_event_pool_flags_t flags;
  OK(NEWER_CALL(zeEventPoolGetFlags, rig_pool(&rig, 0, NULL), &flags));
  printf("%u\n", flags);
}

static void unseen_event(void) {
  rig_launch(list, kernel, 25, rig_event_in(rig_pool(&rig, 0, NULL), 0));
  rig_finish(list, end);
}

static void hidden_timestamps(void) {
  rig_launch(list, kernel, 25,
             rig_event_in(rig_pool(&rig, ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP, NULL), 0));
  rig_finish(list, end);
}

static void ipc_event(void) {
  ze_command_list_handle_t lists[] = {list, immediate(QUEUE_IN_ORDER)};
  for (int i = 0; i < 2; i++) {
    ze_event_handle_t event = rig_event(&rig, ZE_EVENT_POOL_FLAG_IPC);
    rig_launch(lists[i], kernel, 25, event);
    OK(zeEventHostSynchronize(event, FOREVER));
  }
}

static void reuse_counter_event(uint32_t flags) {
  ze_command_list_handle_t in_order = immediate(QUEUE_IN_ORDER);
  ze_event_handle_t event =
      rig_event_in(rig_pool(&rig, ZE_EVENT_POOL_FLAG_HOST_VISIBLE | flags,
                            &(struct flags_desc){.stype = COUNTER_POOL_STYPE}),
                   0);
  for (int i = 0; i < 10; i++) rig_launch(in_order, kernel, 25, event);
  OK(zeEventHostSynchronize(event, FOREVER));
}

static void counter_event(void) { reuse_counter_event(0); }
static void stamped_counter_event(void) {
  reuse_counter_event(ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP);
}

// The event is reset by the list itself, before or after its launch.
static void run_with_reset(uint32_t flags, bool reset_first) {
  ze_command_list_handle_t regular = rig_regular(&rig, flags);
  ze_command_queue_handle_t queue = rig_queue(&rig);
  if (reset_first) OK(zeCommandListAppendEventReset(regular, end));
  rig_launch(regular, kernel, 25, end);
  if (!reset_first) OK(zeCommandListAppendEventReset(regular, end));
  OK(zeCommandListClose(regular));
  for (int i = 0; i < 10; i++) {
    OK(zeCommandQueueExecuteCommandLists(queue, 1, &regular, NULL));
    OK(zeCommandQueueSynchronize(queue, FOREVER));
  }
}

static void reset_before(void) { run_with_reset(0, true); }
static void reset_after(void) { run_with_reset(0, false); }
static void stamped_reset_after(void) {
  end = stamped_event();
  reset_after();
}
static void reset_after_in_order(void) { run_with_reset(LIST_IN_ORDER, false); }

// While the reset waits its turn, the event still shows the first launch.
static void stale_event(void) {
  ze_event_handle_t event = stamped_event(), gate = rig_event(&rig, 0);
  rig_launch(list, kernel, 25, event);
  OK(zeEventHostSynchronize(event, FOREVER));
  OK(zeCommandListAppendWaitOnEvents(list, 1, &gate));
  OK(zeCommandListAppendEventReset(list, event));
  rig_launch(list, kernel, 900, event);
  launch_many(list, 64);
  OK(zeEventHostSignal(gate));
  rig_finish(list, end);
  OK(zeEventHostReset(event));
}

static ze_command_list_handle_t recorded(uint32_t flags, int launches) {
  ze_command_list_handle_t regular = rig_regular(&rig, flags);
  launch_many(regular, launches);
  OK(zeCommandListClose(regular));
  return regular;
}

static void overlapping_runs(void) {
  ze_command_list_handle_t regular = recorded(0, 2);
  ze_command_queue_handle_t queue = rig_queue(&rig);
  for (int i = 0; i < 5; i++) {
    OK(zeCommandQueueExecuteCommandLists(queue, 1, &regular, NULL));
    if (i >= 3) OK(zeCommandQueueSynchronize(queue, FOREVER));
  }
}

static void not_executed(void) { OK(zeCommandListDestroy(recorded(0, 3))); }

static void cloned(void) {
  ze_command_list_handle_t lists[2] = {recorded(LIST_CLONEABLE, 5)};
  OK(NEWER_CALL(zeCommandListCreateCloneExp, lists[0], &lists[1]));
  OK(NEWER_CALL(zeCommandListImmediateAppendCommandListsWithParameters, list, 2, lists, NULL, NULL,
                0, NULL));
  OK(NEWER_CALL(zeDeviceSynchronize, rig.device));
}

static void captured(void) {
  void *graph;
  OK(NEWER_CALL(zeCommandListBeginGraphCaptureExt, list, NULL));
  launch_many(list, 3);
  OK(NEWER_CALL(zeCommandListEndGraphCaptureExt, list, NULL, &graph));
  OK(NEWER_CALL(zeCommandListAppendGraphExt, list, graph, NULL, NULL, 0, NULL));
  ten();
}

static void several_indirect(void) {
  ze_kernel_handle_t kernels[] = {kernel, kernel, kernel};
  ze_group_count_t groups[] = {{1, 1, 1}, {1, 1, 1}, {1, 1, 1}};
  OK(zeCommandListAppendLaunchMultipleKernelsIndirect(list, 3, kernels, &(uint32_t){3}, groups, end,
                                                      0, NULL));
  OK(zeEventHostSynchronize(end, FOREVER));
}

static void failed_launch(void) {
  printf("%#x\n",
         zeCommandListAppendLaunchKernel(list, kernel, &(ze_group_count_t){0}, NULL, 0, NULL));
  ten();
}

// The wait is on another list, which only depends on the launches.
static void killed_after_wait(void) {
  ze_command_list_handle_t other = immediate(0);
  ze_event_handle_t link = rig_event(&rig, 0);
  launch_many(list, 9);
  rig_launch(list, kernel, 25, link);
  OK(zeCommandListAppendWaitOnEvents(other, 1, &link));
  rig_finish(other, end);
  raise(SIGKILL);
}

static void killed_without_wait(void) {
  launch_many(list, 1000);
  raise(SIGKILL);
}

static void killed_while_asleep(void) {
  launch_many(list, 10);
  usleep(700000);
  raise(SIGKILL);
}

static void exit_without_wait(void) { launch_many(list, 10); }

static void exit_while_blocked(void) {
  launch_many(list, 4);
  OK(zeCommandListAppendWaitOnEvents(list, 1, &end));
  launch_many(list, 6);
}

static void context_ends_first(void) {
  launch_many(list, 10);
  rig_close(&rig);
}

static void pool_ends_first(void) {
  ze_event_pool_handle_t pool =
      rig_pool(&rig, ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP | ZE_EVENT_POOL_FLAG_HOST_VISIBLE, NULL);
  for (int i = 0; i < 10; i++) rig_launch(list, kernel, 25, rig_event_in(pool, i));
  OK(zeEventPoolDestroy(pool));
}

static void list_ends_first(void) {
  ze_command_list_handle_t brief = immediate(0);
  launch_many(brief, 10);
  OK(zeCommandListDestroy(brief));
  ten();
}

static void polled_in_order(void) {
  ze_command_list_handle_t in_order = immediate(QUEUE_IN_ORDER);
  launch_many(in_order, 99);
  rig_launch(in_order, kernel, 25, end);
  while (zeEventQueryStatus(end) == ZE_RESULT_NOT_READY) continue;
}

// Only the first launch is waited for, and the second never runs.
static void untimed_and_blocked(void) {
  ze_event_handle_t first = rig_event(&rig, ZE_EVENT_POOL_FLAG_IPC);
  rig_launch(list, kernel, 25, first);
  OK(zeCommandListAppendWaitOnEvents(list, 1, &end));
  rig_launch(list, kernel, 25, rig_event(&rig, ZE_EVENT_POOL_FLAG_IPC));
  OK(zeEventHostSynchronize(first, FOREVER));
}

static void thousand(void) {
  launch_many(list, 1000);
  OK(zeCommandListAppendBarrier(list, end, 0, NULL));
  launch_many(immediate(0), 7);
  OK(zeEventHostSynchronize(end, FOREVER));
}

static void forks(void) {
  launch_many(list, 4);
  pid_t child = fork();
  if (!child) {
    rig_launch(immediate(0), rig_kernel(&rig, "child"), 25, NULL);
    launch_many(list, 2);
    exit(0);
  }
  int status;
  waitpid(child, &status, 0);
  printf("%d\n", status);
  launch_many(list, 6);
  rig_finish(list, end);
}

static void *thread_work(void *event) {
  ze_command_list_handle_t own = immediate(0);
  ze_event_handle_t link = rig_event(&rig, 0);
  for (int i = 0; i < 250; i++) {
    launch_many(own, 9);
    rig_launch(own, kernel, 25, link);
    OK(zeCommandListAppendWaitOnEvents(own, 1, &link));
    rig_finish(own, event);
    OK(zeEventHostReset(link));
    if (i % 50) continue;
    OK(zeCommandListDestroy(own));
    own = immediate(0);
  }
  return NULL;
}

static void threads(void) {
  pthread_t thread[4];
  pthread_attr_t small;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, 16384);
  for (int i = 0; i < 4; i++)
    if (pthread_create(&thread[i], &small, thread_work, rig_event(&rig, 0))) abort();
  for (int i = 0; i < 4; i++) pthread_join(thread[i], NULL);
}

static long peak_kib(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

// Never waits. Prints how much the process grew after its start.
static void millions(void) {
  launch_many(list, 100000);
  long early = peak_kib();
  launch_many(list, 2900000);
  printf("%ld\n", peak_kib() - early);
}

static void many_unready(void) { launch_many(list, 70000); }

int main(int argc, char **argv) {
  static const struct test_case cases[] = {CASE(ten),
                                           CASE(long_kernels),
                                           CASE(long_pause),
                                           CASE(own_events),
                                           CASE(pool_flags),
                                           CASE(unseen_event),
                                           CASE(ipc_event),
                                           CASE(counter_event),
                                           CASE(stamped_counter_event),
                                           CASE(reset_before),
                                           CASE(reset_after),
                                           CASE(stamped_reset_after),
                                           CASE(hidden_timestamps),
                                           CASE(killed_while_asleep),
                                           CASE(reset_after_in_order),
                                           CASE(stale_event),
                                           CASE(overlapping_runs),
                                           CASE(not_executed),
                                           CASE(cloned),
                                           CASE(captured),
                                           CASE(several_indirect),
                                           CASE(failed_launch),
                                           CASE(killed_after_wait),
                                           CASE(killed_without_wait),
                                           CASE(exit_without_wait),
                                           CASE(exit_while_blocked),
                                           CASE(context_ends_first),
                                           CASE(pool_ends_first),
                                           CASE(list_ends_first),
                                           CASE(polled_in_order),
                                           CASE(untimed_and_blocked),
                                           CASE(thousand),
                                           CASE(forks),
                                           CASE(threads),
                                           CASE(millions),
                                           CASE(many_unready)};
  return RUN_CASE(argc, argv, cases);
}
