// What the Level Zero test programs share.
#pragma once

#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/apis/level_zero/newer.h"

#ifndef OK
#define OK(call) check(call, #call)
#endif

static inline void check(ze_result_t result, const char *what) {
  if (!result) return;
  printf("%s: %#x\n", what, result);
  exit(1);
}

// A function that old headers and loaders lack. Its type follows from the arguments, so they must
// have the types of its parameters.
#define NEWER_CALL(name, ...) ((ze_result_t(*)())dlsym(RTLD_DEFAULT, #name))(__VA_ARGS__)
#define LOADER_HAS(name) (dlsym(RTLD_DEFAULT, #name) != NULL)

#define DESC(type, STYPE, ...) (&(ze_##type##_t){.stype = ZE_STRUCTURE_TYPE_##STYPE, __VA_ARGS__})
#define FOREVER UINT64_MAX

struct rig {
  ze_driver_handle_t driver;
  ze_device_handle_t device, second_device;
  ze_context_handle_t context;
  ze_module_handle_t module;
};

static inline ze_module_handle_t rig_module(const struct rig *rig, const char *text,
                                            const char *flags) {
  ze_module_handle_t module;
  OK(zeModuleCreate(rig->context, rig->device,
                    DESC(module_desc, MODULE_DESC, .inputSize = strlen(text),
                         .pInputModule = (const uint8_t *)text, .pBuildFlags = flags),
                    &module, NULL));
  return module;
}

static inline struct rig rig_open(void) {
  struct rig rig = {0};
  ze_device_handle_t devices[2] = {0};
  OK(zeInit(0));
  OK(zeDriverGet(&(uint32_t){1}, &rig.driver));
  OK(zeDeviceGet(rig.driver, &(uint32_t){2}, devices));
  rig.device = devices[0];
  rig.second_device = devices[1];
  OK(zeContextCreate(rig.driver, DESC(context_desc, CONTEXT_DESC), &rig.context));
  rig.module = rig_module(&rig, "module", NULL);
  return rig;
}

static inline void rig_close(const struct rig *rig) {
  OK(zeModuleDestroy(rig->module));
  OK(zeContextDestroy(rig->context));
}

static inline ze_kernel_handle_t rig_kernel(const struct rig *rig, const char *name) {
  ze_kernel_handle_t kernel;
  OK(zeKernelCreate(rig->module, DESC(kernel_desc, KERNEL_DESC, .pKernelName = name), &kernel));
  return kernel;
}

static inline void *rig_memory(const struct rig *rig, size_t size) {
  void *memory;
  OK(zeMemAllocDevice(rig->context, DESC(device_mem_alloc_desc, DEVICE_MEM_ALLOC_DESC), size, 0,
                      rig->device, &memory));
  return memory;
}

static inline ze_command_list_handle_t rig_immediate(const struct rig *rig, uint32_t flags,
                                                     ze_command_queue_mode_t mode) {
  ze_command_list_handle_t list;
  OK(zeCommandListCreateImmediate(
      rig->context, rig->device,
      DESC(command_queue_desc, COMMAND_QUEUE_DESC, .flags = flags, .mode = mode), &list));
  return list;
}

static inline ze_command_list_handle_t rig_regular(const struct rig *rig, uint32_t flags) {
  ze_command_list_handle_t list;
  OK(zeCommandListCreate(rig->context, rig->device,
                         DESC(command_list_desc, COMMAND_LIST_DESC, .flags = flags), &list));
  return list;
}

static inline ze_command_queue_handle_t rig_queue(const struct rig *rig) {
  ze_command_queue_handle_t queue;
  OK(zeCommandQueueCreate(rig->context, rig->device, DESC(command_queue_desc, COMMAND_QUEUE_DESC),
                          &queue));
  return queue;
}

static inline ze_event_pool_handle_t rig_pool(const struct rig *rig, uint32_t flags,
                                              const void *next) {
  ze_event_pool_handle_t pool;
  OK(zeEventPoolCreate(
      rig->context,
      DESC(event_pool_desc, EVENT_POOL_DESC, .pNext = next, .flags = flags, .count = 64), 0, NULL,
      &pool));
  return pool;
}

static inline ze_event_handle_t rig_event_in(ze_event_pool_handle_t pool, uint32_t index) {
  ze_event_handle_t event;
  OK(zeEventCreate(pool,
                   DESC(event_desc, EVENT_DESC, .index = index, .signal = ZE_EVENT_SCOPE_FLAG_HOST),
                   &event));
  return event;
}

// A host-visible event in a pool of its own, which is never destroyed.
static inline ze_event_handle_t rig_event(const struct rig *rig, uint32_t flags) {
  return rig_event_in(rig_pool(rig, flags | ZE_EVENT_POOL_FLAG_HOST_VISIBLE, NULL), 0);
}

// On the test driver it takes 100 + `groups` ticks.
static inline void rig_launch(ze_command_list_handle_t list, ze_kernel_handle_t kernel,
                              uint32_t groups, ze_event_handle_t signal) {
  OK(zeCommandListAppendLaunchKernel(list, kernel, &(ze_group_count_t){groups, 1, 1}, signal, 0,
                                     NULL));
}

// Waits for an immediate list, in a way that every loader has. `event` must not be signalled.
static inline void rig_finish(ze_command_list_handle_t list, ze_event_handle_t event) {
  OK(zeCommandListAppendBarrier(list, event, 0, NULL));
  OK(zeEventHostSynchronize(event, FOREVER));
  OK(zeEventHostReset(event));
}
