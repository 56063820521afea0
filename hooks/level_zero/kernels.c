// Kernels and their launches.

#include <stdlib.h>
#include <string.h>

#include "hooks/common/kernel_rows.h"
#include "hooks/level_zero/append.h"
#include "hooks/level_zero/modules.h"
#include "level_zero_functions.h"

struct kernel {
  struct object object;
  char *name;
  uint64_t module_hash;
  struct group_size group_size; // 0 until the program sets it
  struct kernel_rows rows;
};

static PER_PROCESS struct registry kernels;

ze_result_t on_zeKernelCreate(struct call *call, ze_module_handle_t module,
                              const ze_kernel_desc_t *desc, ze_kernel_handle_t *handle) {
  ze_result_t result = forward_zeKernelCreate(call, module, desc, handle);
  if (result) return result;
  object_made(call, OBJECT_KERNEL, *handle);
  struct kernel *kernel = registry_add(&kernels, *handle, sizeof *kernel);
  if (!kernel) return result;
  kernel->rows.first = NULL;
  kernel->module_hash = module_hash(module);
  kernel->group_size = (struct group_size){0};
  free(kernel->name);
  kernel->name = desc->pKernelName ? strdup(desc->pKernelName) : NULL;
  return result;
}

ze_result_t on_zeKernelDestroy(struct call *call, ze_kernel_handle_t handle) {
  object_released(OBJECT_KERNEL, handle);
  struct kernel *kernel = registry_remove_begin(&kernels, handle);
  ze_result_t result = forward_zeKernelDestroy(call, handle);
  registry_remove_end(&kernels, kernel, handle, !result);
  return result;
}

ze_result_t on_zeKernelSetGroupSize(struct call *call, ze_kernel_handle_t handle, uint32_t x,
                                    uint32_t y, uint32_t z) {
  ze_result_t result = forward_zeKernelSetGroupSize(call, handle, x, y, z);
  struct kernel *kernel = result ? NULL : registry_find(&kernels, call->thread, handle);
  if (kernel) kernel->group_size = (struct group_size){x, y, z};
  return result;
}

struct launch {
  ze_kernel_handle_t kernel;
  const ze_group_count_t *groups; // NULL if only the device can read them
  const struct group_size *size;  // NULL for the kernel's own
};

// The name is not asked of the driver: an extension's handles may not be the loader's. Before the
// real call, `may_add` is false, and a kernel that has not run yet has no work.
static struct work *work_of(const struct append *append, struct launch launch, bool may_add) {
  struct thread *thread = append->call->thread;
  struct device *device = device_of(append_gpu(append));
  struct kernel *kernel = registry_find(&kernels, thread, launch.kernel);
  if (UNLIKELY(!kernel)) return may_add ? work_of_kernel(&level_zero_api, device, NULL) : NULL;
  struct work *work = kernel_row(&kernel->rows, thread, device);
  if (UNLIKELY(!work) && may_add)
    work = kernel_row_keep(
        &kernel->rows, thread, device,
        work_of_program_kernel(&level_zero_api, device, kernel->name, kernel->module_hash));
  const ze_group_count_t *groups = launch.groups;
  const struct group_size *size = launch.size ?: &kernel->group_size;
  if (!work || !groups || !size->x) return work;
  return work_with_shape(
      thread, work,
      &(struct launch_shape){{groups->groupCountX, groups->groupCountY, groups->groupCountZ},
                             {size->x, size->y, size->z}});
}

// The body of a handler: see APPEND_FORWARD.
#define LAUNCH(launch, function, ...)                                                              \
  ({                                                                                               \
    struct append append;                                                                          \
    append_begin(&append, call, list, signal, wait_count, waits);                                  \
    struct work *work = work_of(&append, launch, false);                                           \
    append_time(&append, work, 0);                                                                 \
    ze_result_t result = APPEND_FORWARD(&append, function, __VA_ARGS__);                           \
    result ? append_failed(&append, result)                                                        \
           : append_launch(&append, work ?: work_of(&append, launch, true));                       \
  })

HOT_PATH ze_result_t on_zeCommandListAppendLaunchKernel(struct call *call,
                                                        ze_command_list_handle_t list,
                                                        ze_kernel_handle_t kernel,
                                                        const ze_group_count_t *groups,
                                                        SIGNAL_AND_WAITS) {
  struct launch launch = {kernel, groups, NULL};
  return LAUNCH(launch, zeCommandListAppendLaunchKernel, kernel, groups);
}

ze_result_t on_zeCommandListAppendLaunchKernelIndirect(struct call *call,
                                                       ze_command_list_handle_t list,
                                                       ze_kernel_handle_t kernel,
                                                       const ze_group_count_t *groups,
                                                       SIGNAL_AND_WAITS) {
  struct launch launch = {.kernel = kernel};
  return LAUNCH(launch, zeCommandListAppendLaunchKernelIndirect, kernel, groups);
}

ze_result_t on_zeCommandListAppendLaunchKernelWithParameters(struct call *call,
                                                             ze_command_list_handle_t list,
                                                             ze_kernel_handle_t kernel,
                                                             void *groups, void *next,
                                                             SIGNAL_AND_WAITS) {
  struct launch launch = {kernel, groups, NULL};
  return LAUNCH(launch, zeCommandListAppendLaunchKernelWithParameters, kernel, groups, next);
}

ze_result_t on_zeCommandListAppendLaunchKernelWithArguments(struct call *call,
                                                            ze_command_list_handle_t list,
                                                            ze_kernel_handle_t kernel,
                                                            ze_group_count_t groups,
                                                            struct group_size size, void *arguments,
                                                            void *next, SIGNAL_AND_WAITS) {
  struct launch launch = {kernel, &groups, &size};
  return LAUNCH(launch, zeCommandListAppendLaunchKernelWithArguments, kernel, groups, size,
                arguments, next);
}

ze_result_t on_zeCommandListAppendLaunchMultipleKernelsIndirect(
    struct call *call, ze_command_list_handle_t list, uint32_t count, ze_kernel_handle_t *handles,
    const uint32_t *device_count, const ze_group_count_t *groups, SIGNAL_AND_WAITS) {
  struct append append;
  append_begin(&append, call, list, signal, wait_count, waits);
  append_leave_untimed(&append, UNTIMED_INDIRECT);
  ze_result_t result = forward_zeCommandListAppendLaunchMultipleKernelsIndirect(
      call, list, count, handles, device_count, groups, signal, wait_count, waits);
  if (result || !count) return operation_end(&append, result, OPERATION_PLAIN);
  for (uint32_t i = 0; i + 1 < count; i++)
    append_further_launch(&append, work_of(&append, (struct launch){.kernel = handles[i]}, true));
  return append_launch(&append,
                       work_of(&append, (struct launch){.kernel = handles[count - 1]}, true));
}
