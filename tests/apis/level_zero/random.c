// A random, valid program: random SEED STEPS [SORTS OF EVENT]. It prints, as JSON, the calls that
// it made and the counters that only it can know. The driver's tally has the rest.
#include "tests/apis/level_zero/random.h"

static struct {
  const char *name;
  size_t length, count;
} calls[128];

void count_call(const char *text) {
  if (!strncmp(text, "NEWER_CALL(", strlen("NEWER_CALL("))) text += strlen("NEWER_CALL(");
  size_t length = strcspn(text, "(,"), i = 0;
  while (calls[i].name && (calls[i].length != length || strncmp(calls[i].name, text, length))) i++;
  calls[i] = (__typeof__(*calls)){text, length, calls[i].count + 1};
}

enum { LANES = 5, BATCHES = 3, EVENTS = 40 };
enum event_sort { PLAIN, TIMESTAMPED, COUNTER_POOLED, COUNTER_ALONE, EVENT_SORTS };

static struct lane {
  ze_command_list_handle_t list;
  ze_device_handle_t device;
  ze_event_handle_t end;
  bool in_order;
} lanes[LANES];

static struct batch {
  ze_command_list_handle_t list;
  ze_command_queue_handle_t queue;
  ze_device_handle_t device;
  ze_fence_handle_t fence;
  ze_event_handle_t event;
  struct counters each_run;
  struct lane *lane; // that it last ran from, if not from its queue
  bool running;
} batches[BATCHES];

static struct event {
  ze_event_handle_t handle;
  enum event_sort sort;
  bool signalled, awaited;
} events[EVENTS];

static ze_event_pool_handle_t pools[COUNTER_ALONE], helper_pool;
static ze_result_t (*zexCounterBasedEventCreate2)(void *, void *, void *, void *);
static struct counters totals;
static size_t host_waits;
static int sorts;

static struct rig on_any_device(void) {
  struct rig other = rig;
  other.device = devices[below(DEVICES)];
  return other;
}

static void open_lane(struct lane *lane) {
  struct rig where = on_any_device();
  lane->device = where.device;
  lane->in_order = newer && below(2);
  lane->list = rig_immediate(&where, lane->in_order ? QUEUE_IN_ORDER : 0,
                             below(5) ? ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS
                                      : ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS);
}

static void finish_lane(struct lane *lane) {
  host_waits++;
  if (newer && below(2)) {
    OK(NEWER_CALL(zeCommandListHostSynchronize, lane->list, FOREVER));
    return;
  }
  rig_finish(lane->list, lane->end);
  add_counters(&totals, (struct counters){.operations = 1, .barriers = 1, .signals = 1});
}

static void open_event(struct event *event) {
  *event = (struct event){.sort = (event - events) % (newer ? sorts : COUNTER_POOLED)};
  struct flags_desc desc = {0x3001C, .flags = COUNTER_IMMEDIATE | COUNTER_HOST_VISIBLE};
  if (event->sort == COUNTER_ALONE)
    OK(zexCounterBasedEventCreate2(rig.context, rig.device, &desc, &event->handle));
  else
    event->handle = rig_event_in(pools[event->sort], event - events);
}

static void append_to_lane(struct lane *lane) {
  struct event *signal = &events[below(EVENTS)], *wait = &events[below(EVENTS)];
  bool usable = signal->sort >= COUNTER_POOLED ? lane->in_order : !signal->signalled;
  if (!usable || below(2)) signal = NULL;
  bool waits = wait->signalled && wait != signal && !below(3);
  wait->awaited |= waits;
  append_any(lane->list, false, &totals, signal ? signal->handle : NULL, waits,
             waits ? &wait->handle : NULL);
  if (signal) signal->signalled = true;
}

static void wait_for_event(struct event *event) {
  if (!event->signalled) return;
  OK(zeEventHostSynchronize(event->handle, FOREVER));
  host_waits++;
  if (event->awaited || event->sort >= COUNTER_POOLED) return;
  OK(zeEventHostReset(event->handle));
  event->signalled = false;
}

static void finish_batch(struct batch *batch) {
  if (!batch->running) return;
  if (batch->lane) {
    finish_lane(batch->lane);
  } else {
    if (below(2))
      OK(zeFenceHostSynchronize(batch->fence, FOREVER));
    else
      OK(zeCommandQueueSynchronize(batch->queue, FOREVER));
    host_waits++;
    OK(zeFenceReset(batch->fence));
  }
  OK(zeEventHostReset(batch->event));
  batch->running = false;
}

static void run_batch(struct batch *batch) {
  finish_batch(batch);
  batch->lane = &lanes[below(LANES)];
  if (!newer || batch->lane->device != batch->device) batch->lane = NULL;
  if (batch->lane)
    OK(NEWER_CALL(zeCommandListImmediateAppendCommandListsExp, batch->lane->list, 1, &batch->list,
                  NULL, 0, NULL));
  else
    OK(zeCommandQueueExecuteCommandLists(batch->queue, 1, &batch->list, batch->fence));
  add_counters(&totals, batch->each_run);
  batch->running = true;
}

static void record_batch(struct batch *batch) {
  finish_batch(batch);
  OK(zeCommandListReset(batch->list));
  batch->each_run = (struct counters){0};
  for (uint32_t count = 1 + below(12), signaller = below(count); count--;)
    append_any(batch->list, true, &batch->each_run, count == signaller ? batch->event : NULL, 0,
               NULL);
  OK(zeCommandListClose(batch->list));
  run_batch(batch);
}

static void finish_all(void) {
  for (int i = 0; i < BATCHES; i++) finish_batch(&batches[i]);
  for (int i = 0; i < LANES; i++) finish_lane(&lanes[i]);
}

// Ends things and makes others, which often get the same addresses.
static void renew(void) {
  finish_all();
  for (struct event *event = events; event < events + EVENTS; event++) {
    if (!event->signalled) continue;
    OK(zeEventDestroy(event->handle));
    open_event(event);
  }
  struct lane *lane = &lanes[below(LANES)];
  OK(zeCommandListDestroy(lane->list));
  open_lane(lane);
  renew_resources();
}

static void open_all(void) {
  open_resources();
  ze_event_pool_flags_t visible = ZE_EVENT_POOL_FLAG_HOST_VISIBLE;
  helper_pool = rig_pool(&rig, visible, NULL);
  pools[PLAIN] = rig_pool(&rig, visible, NULL);
  pools[TIMESTAMPED] = rig_pool(&rig, visible | ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP, NULL);
  pools[COUNTER_POOLED] =
      rig_pool(&rig, visible, &(struct flags_desc){.stype = COUNTER_POOL_STYPE});
  OK(zeDriverGetExtensionFunctionAddress(rig.driver, "zexCounterBasedEventCreate2",
                                         (void **)&zexCounterBasedEventCreate2));
  for (int i = 0; i < EVENTS; i++) open_event(&events[i]);
  for (int i = 0; i < LANES; i++) {
    lanes[i].end = rig_event_in(helper_pool, i);
    open_lane(&lanes[i]);
  }
  for (struct batch *batch = batches; batch < batches + BATCHES; batch++) {
    struct rig where = on_any_device();
    batch->list = rig_regular(&where, newer && below(2) ? LIST_IN_ORDER : 0);
    batch->device = where.device;
    batch->queue = rig_queue(&where);
    OK(zeFenceCreate(batch->queue, DESC(fence_desc, FENCE_DESC), &batch->fence));
    batch->event = rig_event_in(helper_pool, LANES + (batch - batches));
    record_batch(batch);
  }
}

static void close_all(void) {
  finish_all();
  for (struct batch *batch = batches; batch < batches + BATCHES; batch++) {
    OK(zeCommandListDestroy(batch->list));
    OK(zeFenceDestroy(batch->fence));
    OK(zeCommandQueueDestroy(batch->queue));
    OK(zeEventDestroy(batch->event));
  }
  for (int i = 0; i < LANES; i++) {
    OK(zeCommandListDestroy(lanes[i].list));
    OK(zeEventDestroy(lanes[i].end));
  }
  for (int i = 0; i < EVENTS; i++) OK(zeEventDestroy(events[i].handle));
  for (int i = 0; i < COUNTER_ALONE; i++) OK(zeEventPoolDestroy(pools[i]));
  OK(zeEventPoolDestroy(helper_pool));
  close_resources();
}

int main(int argc, char **argv) {
  sorts = argc > 3 ? atoi(argv[3]) : EVENT_SORTS;
  if (argc < 3 || sorts < 1 || sorts > EVENT_SORTS) return 2;
  srandom(atoi(argv[1]));
  open_all();
  for (int steps = atoi(argv[2]); steps--;) {
    uint32_t choice = below(100);
    if (choice < 75)
      append_to_lane(&lanes[below(LANES)]);
    else if (choice < 85)
      wait_for_event(&events[below(EVENTS)]);
    else if (choice < 88)
      finish_lane(&lanes[below(LANES)]);
    else if (choice < 96)
      run_batch(&batches[below(BATCHES)]);
    else if (choice < 98)
      record_batch(&batches[below(BATCHES)]);
    else
      renew();
  }
  close_all();
  printf("{\"queue_operations\": %zu, \"barrier_waits\": %zu, \"event_signals\": %zu, "
         "\"host_waits\": %zu, \"calls\": {",
         totals.operations, totals.barriers + host_waits, totals.signals, host_waits);
  for (int i = 0; calls[i].name; i++)
    printf("%s\"%.*s\": %zu", i ? ", " : "", (int)calls[i].length, calls[i].name, calls[i].count);
  puts("}}");
}
