#include "tests/apis/level_zero/rig.h"
#include "tests/bench/floor.h"

ze_result_t zeCommandListCreateImmediate(ze_context_handle_t context, ze_device_handle_t device,
                                         const ze_command_queue_desc_t *desc,
                                         ze_command_list_handle_t *list) {
  for (size_t i = 0; i < MOST_PENDING; i++)
    self.events[i] =
        rig_event(&(struct rig){.context = context}, ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP);
  return REAL(zeCommandListCreateImmediate)(context, device, desc, list);
}

ze_result_t zeKernelSetArgumentValue(ze_kernel_handle_t kernel, uint32_t index, size_t size,
                                     const void *value) {
  return TIMED(REAL(zeKernelSetArgumentValue)(kernel, index, size, value));
}

ze_result_t zeCommandListAppendLaunchKernel(ze_command_list_handle_t list,
                                            ze_kernel_handle_t kernel,
                                            const ze_group_count_t *groups,
                                            ze_event_handle_t signal, uint32_t count,
                                            ze_event_handle_t *waits) {
  return TIMED(REAL(zeCommandListAppendLaunchKernel)(
      list, kernel, groups, signal ?: self.events[self.pending++], count, waits));
}

ze_result_t zeCommandListAppendMemoryCopy(ze_command_list_handle_t list, void *to, const void *from,
                                          size_t size, ze_event_handle_t signal, uint32_t count,
                                          ze_event_handle_t *waits) {
  return TIMED(REAL(zeCommandListAppendMemoryCopy)(
      list, to, from, size, signal ?: self.events[self.pending++], count, waits));
}

ze_result_t zeEventHostSynchronize(ze_event_handle_t event, uint64_t timeout) {
  ze_result_t status = TIMED(REAL(zeEventHostSynchronize)(event, timeout));
  for (unsigned i = 0; i < self.pending; i++) {
    ze_kernel_timestamp_result_t times;
    OK(zeEventQueryKernelTimestamp(self.events[i], &times));
    OK(zeEventHostReset(self.events[i]));
    self.device_time += times.global.kernelEnd - times.global.kernelStart;
  }
  self.pending = 0;
  return status;
}

ze_result_t zeMemAllocDevice(ze_context_handle_t context, const ze_device_mem_alloc_desc_t *desc,
                             size_t size, size_t alignment, ze_device_handle_t device,
                             void **memory) {
  UNWIND();
  return TIMED(REAL(zeMemAllocDevice)(context, desc, size, alignment, device, memory));
}

ze_result_t zeMemFree(ze_context_handle_t context, void *memory) {
  return TIMED(REAL(zeMemFree)(context, memory));
}
