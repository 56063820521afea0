// Unified, physical and imported memory.
#include "hooks/level_zero/memory.h"

#include "hooks/level_zero/gpus.h"
#include "level_zero_functions.h"

void memory_record(struct call *call, const struct memory *memory, const void *extensions) {
  if (extensions && (chain_find(extensions, ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMPORT_FD) ||
                     chain_find(extensions, STYPE_MAPPED_SYSTEM_MEMORY) ||
                     chain_find(extensions, STYPE_PITCHED_IMAGE)))
    view_record(&level_zero_api, memory, (struct place){0});
  else
    allocation_record(call, memory);
}

static void record_unified(struct call *call, ze_context_handle_t context, const void *desc,
                           ze_device_handle_t device, enum memory_kind kind, const void *address) {
  struct memory memory = {
      pointer_key(address), call->requested_bytes, kind, device_of(gpu_of(device)), context,
      .unified = true};
  memory_record(call, &memory, desc ? ((const ze_base_desc_t *)desc)->pNext : NULL);
}

ze_result_t on_zeMemAllocDevice(struct call *call, ze_context_handle_t context,
                                const ze_device_mem_alloc_desc_t *desc, size_t size,
                                size_t alignment, ze_device_handle_t device, void **out) {
  call->requested_bytes = size;
  ze_result_t result = forward_zeMemAllocDevice(call, context, desc, size, alignment, device, out);
  if (!result) record_unified(call, context, desc, device, MEMORY_DEVICE, *out);
  return result;
}

ze_result_t on_zeMemAllocHost(struct call *call, ze_context_handle_t context,
                              const ze_host_mem_alloc_desc_t *desc, size_t size, size_t alignment,
                              void **out) {
  call->requested_bytes = size;
  ze_result_t result = forward_zeMemAllocHost(call, context, desc, size, alignment, out);
  if (!result) record_unified(call, context, desc, NULL, MEMORY_HOST, *out);
  return result;
}

ze_result_t on_zeMemAllocShared(struct call *call, ze_context_handle_t context,
                                const ze_device_mem_alloc_desc_t *desc,
                                const ze_host_mem_alloc_desc_t *host_desc, size_t size,
                                size_t alignment, ze_device_handle_t device, void **out) {
  call->requested_bytes = size;
  ze_result_t result =
      forward_zeMemAllocShared(call, context, desc, host_desc, size, alignment, device, out);
  if (!result) record_unified(call, context, desc, device, MEMORY_SHARED, *out);
  return result;
}

ze_result_t on_zeMemFree(struct call *call, ze_context_handle_t context, void *address) {
  return RELEASE(call, pointer_key(address), forward_zeMemFree(call, context, address));
}

ze_result_t on_zeMemFreeExt(struct call *call, ze_context_handle_t context,
                            const ze_memory_free_ext_desc_t *desc, void *address) {
  if (desc && desc->freePolicy & ZE_DRIVER_MEMORY_FREE_POLICY_EXT_FLAG_BLOCKING_FREE)
    call_may_block(call, CAUSE_WAITING);
  return RELEASE(call, pointer_key(address), forward_zeMemFreeExt(call, context, desc, address));
}

ze_result_t on_zeMemOpenIpcHandle(struct call *call, ze_context_handle_t context,
                                  ze_device_handle_t device, ze_ipc_mem_handle_t handle,
                                  ze_ipc_memory_flags_t flags, void **out) {
  ze_result_t result = forward_zeMemOpenIpcHandle(call, context, device, handle, flags, out);
  if (result || !REAL_zeMemGetAddressRange || !REAL_zeMemGetAllocProperties) return result;
  void *base = *out;
  size_t size = 1;
  REAL_zeMemGetAddressRange(context, *out, &base, &size);
  ze_memory_allocation_properties_t properties = {
      .stype = ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES};
  REAL_zeMemGetAllocProperties(context, *out, &properties, &device);
  bool on_host = properties.type == ZE_MEMORY_TYPE_HOST;
  struct memory view = {pointer_key(*out), size - ((uintptr_t)*out - (uintptr_t)base),
                        on_host ? MEMORY_HOST : MEMORY_DEVICE,
                        on_host ? NULL : device_of(gpu_of(device)), .owner = context};
  view_record(&level_zero_api, &view, (struct place){0});
  return result;
}

ze_result_t on_zeMemCloseIpcHandle(struct call *call, ze_context_handle_t context,
                                   const void *address) {
  return RELEASE(call, pointer_key(address), forward_zeMemCloseIpcHandle(call, context, address));
}

// The program's own memory, pinned: copies from it are no longer staged.
ze_result_t on_zexDriverImportExternalPointer(struct call *call, void *driver, void *address,
                                              size_t size) {
  ze_result_t result = forward_zexDriverImportExternalPointer(call, driver, address, size);
  struct memory view = {pointer_key(address), size, .kind = MEMORY_HOST};
  if (!result && !allocation_find(&level_zero_api, view.key, &(struct memory){0}))
    view_record(&level_zero_api, &view, (struct place){0});
  return result;
}

ze_result_t on_zexDriverReleaseImportedPointer(struct call *call, void *driver, void *address) {
  struct memory found;
  // Only what was imported has no owner.
  bool imported = allocation_find(&level_zero_api, pointer_key(address), &found) && !found.owner;
  return RELEASE(call, imported ? found.key : pointer_key(NULL),
                 forward_zexDriverReleaseImportedPointer(call, driver, address));
}

ze_result_t on_zePhysicalMemCreate(struct call *call, ze_context_handle_t context,
                                   ze_device_handle_t device, ze_physical_mem_desc_t *desc,
                                   ze_physical_mem_handle_t *out) {
  call->requested_bytes = desc ? desc->size : 0;
  ze_result_t result = forward_zePhysicalMemCreate(call, context, device, desc, out);
  if (result || !desc) return result;
  bool on_host = desc->flags & PHYSICAL_FLAG_ON_HOST;
  struct memory memory = {handle_key(*out), desc->size, on_host ? MEMORY_HOST : MEMORY_DEVICE,
                          on_host ? NULL : device_of(gpu_of(device)), .owner = context};
  memory_record(call, &memory, desc->pNext);
  return result;
}

ze_result_t on_zePhysicalMemDestroy(struct call *call, ze_context_handle_t context,
                                    ze_physical_mem_handle_t physical) {
  return RELEASE(call, handle_key(physical), forward_zePhysicalMemDestroy(call, context, physical));
}

ze_result_t on_zeVirtualMemMap(struct call *call, ze_context_handle_t context, const void *address,
                               size_t size, ze_physical_mem_handle_t physical, size_t offset,
                               ze_memory_access_attribute_t access) {
  ze_result_t result =
      forward_zeVirtualMemMap(call, context, address, size, physical, offset, access);
  struct memory view = {pointer_key(address), size, MEMORY_DEVICE, .owner = context};
  if (!result) view_record(&level_zero_api, &view, (struct place){handle_key(physical), offset});
  return result;
}

// One call may end several mappings. The range stays reserved, so no other thread can be given it.
ze_result_t on_zeVirtualMemUnmap(struct call *call, ze_context_handle_t context,
                                 const void *address, size_t size) {
  ze_result_t result = forward_zeVirtualMemUnmap(call, context, address, size);
  struct memory mapping;
  for (uint64_t at = (uintptr_t)address;
       !result && at - (uintptr_t)address < size &&
       allocation_find(&level_zero_api, address_key(at), &mapping);
       at = mapping.key.value + (mapping.bytes ?: 1)) {
    release_end(call, release_begin(&level_zero_api, mapping.key), true);
    call->ticks = 0;
  }
  return result;
}
