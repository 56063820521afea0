// Kernels and their launches.

#include <stdlib.h>
#include <string.h>

#include "hooks/common/kernel_rows.h"
#include "hooks/level_zero/append.h"
#include "level_zero_functions.h"

struct kernel {
  struct object object;
  char *name;
  struct kernel_rows rows;
};

static PER_PROCESS struct registry kernels;

ze_result_t on_zeKernelCreate(struct call *call, ze_module_handle_t module,
                              const ze_kernel_desc_t *desc, ze_kernel_handle_t *handle) {
  ze_result_t result = forward_zeKernelCreate(call, module, desc, handle);
  if (result) return result;
  struct kernel *kernel = registry_add(&kernels, *handle, sizeof *kernel);
  if (!kernel) return result;
  kernel->rows.first = NULL;
  free(kernel->name);
  kernel->name = desc->pKernelName ? strdup(desc->pKernelName) : NULL;
  return result;
}

ze_result_t on_zeKernelDestroy(struct call *call, ze_kernel_handle_t handle) {
  struct kernel *kernel = registry_withdraw(&kernels, handle);
  ze_result_t result = forward_zeKernelDestroy(call, handle);
  registry_conclude(&kernels, kernel, handle, !result);
  return result;
}

// The name is not asked of the driver: an extension's handles may not be the loader's.
static struct work *work_of(const struct append *append, ze_kernel_handle_t handle) {
  struct thread *thread = append->call->thread;
  struct device *device = device_of(append_gpu(append));
  struct kernel *kernel = registry_find(&kernels, thread, handle);
  if (UNLIKELY(!kernel)) return work_of_kernel(&level_zero_api, device, NULL);
  struct work *work = kernel_row(&kernel->rows, thread, device);
  if (LIKELY(work)) return work;
  return kernel_row_keep(&kernel->rows, thread, device,
                         work_of_kernel(&level_zero_api, device, kernel->name));
}

static ze_result_t end_launch(struct append *append, ze_result_t result,
                              ze_kernel_handle_t kernel) {
  return result ? append_failed(append, result) : append_launch(append, work_of(append, kernel));
}

HOT_PATH ze_result_t on_zeCommandListAppendLaunchKernel(struct call *call,
                                                        ze_command_list_handle_t list,
                                                        ze_kernel_handle_t kernel,
                                                        const ze_group_count_t *groups,
                                                        SIGNAL_AND_WAITS) {
  struct append append;
  ze_result_t result = TIMED_APPEND(&append, zeCommandListAppendLaunchKernel, kernel, groups);
  return end_launch(&append, result, kernel);
}

ze_result_t on_zeCommandListAppendLaunchKernelWithParameters(struct call *call,
                                                             ze_command_list_handle_t list,
                                                             ze_kernel_handle_t kernel,
                                                             void *groups, void *next,
                                                             SIGNAL_AND_WAITS) {
  struct append append;
  ze_result_t result =
      TIMED_APPEND(&append, zeCommandListAppendLaunchKernelWithParameters, kernel, groups, next);
  return end_launch(&append, result, kernel);
}

ze_result_t on_zeCommandListAppendLaunchKernelWithArguments(struct call *call,
                                                            ze_command_list_handle_t list,
                                                            ze_kernel_handle_t kernel,
                                                            ze_group_count_t groups,
                                                            struct group_size size, void *arguments,
                                                            void *next, SIGNAL_AND_WAITS) {
  struct append append;
  ze_result_t result = TIMED_APPEND(&append, zeCommandListAppendLaunchKernelWithArguments, kernel,
                                    groups, size, arguments, next);
  return end_launch(&append, result, kernel);
}

ze_result_t on_zeCommandListAppendLaunchMultipleKernelsIndirect(
    struct call *call, ze_command_list_handle_t list, uint32_t count, ze_kernel_handle_t *handles,
    const uint32_t *device_count, const ze_group_count_t *groups, SIGNAL_AND_WAITS) {
  struct append append;
  append_begin(&append, call, list, UNTIMED_INDIRECT, signal, wait_count, waits);
  ze_result_t result = forward_zeCommandListAppendLaunchMultipleKernelsIndirect(
      call, list, count, handles, device_count, groups, signal, wait_count, waits);
  if (result || !count) return operation_end(&append, result, OPERATION_PLAIN);
  for (uint32_t i = 0; i + 1 < count; i++)
    append_further_launch(&append, work_of(&append, handles[i]));
  return end_launch(&append, result, handles[count - 1]);
}
