// The operations of planted.c, in Level Zero.
#pragma once

#include "tests/apis/level_zero/rig.h"

typedef void *memory;
typedef ze_event_handle_t event;
typedef ze_command_list_handle_t queue_object;
enum { SHAPED_ITEMS = 1 << 16 };

static struct rig rig;
static ze_command_list_handle_t list;
static ze_kernel_handle_t kernel, worker;
static ze_module_handle_t module;
static ze_event_pool_handle_t events;
static ze_event_handle_t done;

#define ALLOCATION(to, size)                                                                       \
  zeMemAllocDevice(rig.context, DESC(device_mem_alloc_desc, DEVICE_MEM_ALLOC_DESC), size, 0,       \
                   rig.device, &(to))
#define TRY_ALLOCATE(to, size) (!ALLOCATION(to, size))
#define ALLOCATE(to, size) OK(ALLOCATION(to, size))
#define FREE(buffer) OK(zeMemFree(rig.context, buffer))
#define PINNED(to, size)                                                                           \
  OK(zeMemAllocHost(rig.context, DESC(host_mem_alloc_desc, HOST_MEM_ALLOC_DESC), size, 0, &(to)))
#define FREE_PINNED(buffer) FREE(buffer)
#define UPLOAD(to, at, from, size)                                                                 \
  OK(zeCommandListAppendMemoryCopy(list, (char *)(to) + (at), from, size, NULL, 0, NULL))
#define LAUNCH()                                                                                   \
  OK(zeCommandListAppendLaunchKernel(list, kernel, &(ze_group_count_t){1, 1, 1}, NULL, 0, NULL))
#define WAIT()                                                                                     \
  (OK(zeCommandListAppendBarrier(list, done, 0, NULL)), OK(zeEventHostSynchronize(done, FOREVER)), \
   OK(zeEventHostReset(done)))
#define TRY_CALL(valid)                                                                            \
  zeEventPoolCreate(rig.context, DESC(event_pool_desc, EVENT_POOL_DESC, .count = (valid)), 0,      \
                    NULL, &(ze_event_pool_handle_t){0})
#define COPY(to, from, size) UPLOAD(to, 0, from, size)
#define DOWNLOAD(to, from, size) (COPY(to, from, size), WAIT())
#define SHAPED(groups, size)                                                                       \
  (OK(zeKernelSetGroupSize(worker, size, 1, 1)),                                                   \
   OK(zeCommandListAppendLaunchKernel(list, worker, &(ze_group_count_t){groups, 1, 1}, NULL, 0,    \
                                      NULL)))
#define WORK(us) SHAPED((us)*25 / 2, 64) // the test driver's clock runs at 12.5 MHz
#define ENDLESS() WORK(60000000)
#define MAKE_EVENT(to)                                                                             \
  OK(zeEventCreate(events, DESC(event_desc, EVENT_DESC, .index = next_event++), &(to)))
#define RELEASE_EVENT(made) OK(zeEventDestroy(made))
#define MAKE_QUEUE(to)                                                                             \
  OK(zeCommandListCreate(rig.context, rig.device, DESC(command_list_desc, COMMAND_LIST_DESC),      \
                         &(to)))
#define RELEASE_QUEUE(made) OK(zeCommandListDestroy(made))
#define SOURCE "tock %d"
#define BAD_SOURCE "bad"
#define TRY_BUILD(text)                                                                            \
  zeModuleCreate(rig.context, rig.device,                                                          \
                 DESC(module_desc, MODULE_DESC, .inputSize = strlen(text),                         \
                      .pInputModule = (const uint8_t *)(text)),                                    \
                 &module, NULL)
#define BUILD(text) OK(TRY_BUILD(text))
#define RELEASE_BUILD() OK(zeModuleDestroy(module))
#define CHOOSE(gpu)                                                                                \
  (rig = rig_open(), rig.device = (gpu) ? rig.second_device : rig.device,                          \
   OK(zeCommandListCreateImmediate(                                                                \
       rig.context, rig.device,                                                                    \
       DESC(command_queue_desc, COMMAND_QUEUE_DESC, .mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS),   \
       &list)))

static uint32_t next_event;

static inline void set_up(void) {
  rig.module = rig_module(&rig, "kernels", NULL);
  kernel = rig_kernel(&rig, "tick");
  worker = rig_kernel(&rig, "work");
  done = rig_event(&rig, 0);
  OK(zeEventPoolCreate(rig.context, DESC(event_pool_desc, EVENT_POOL_DESC, .count = 4096), 0, NULL,
                       &events));
}

static inline void open_device(void) {
  CHOOSE(0);
  set_up();
}
