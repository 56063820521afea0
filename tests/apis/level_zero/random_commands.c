// The random program's memory, kernels and commands.
#include "tests/apis/level_zero/random.h"

enum { LEAST_BLOCK = 1 << 15, IMAGES = 2, IMAGE_SIDE = 32, PITCH = 256 };

struct rig rig;
ze_device_handle_t devices[DEVICES];
bool newer;

static ze_kernel_handle_t kernels[KERNELS];
static ze_image_handle_t images[IMAGES];
static char *blocks[BLOCKS], pageable[LEAST_BLOCK];
static void *shared;

static void open_kernel(int index) {
  char name[16];
  snprintf(name, sizeof name, "kernel_%u", below(7));
  kernels[index] = rig_kernel(&rig, name);
}

static void open_block(int index) {
  size_t size = LEAST_BLOCK + below(100000);
  ze_device_mem_alloc_desc_t *on_device = DESC(device_mem_alloc_desc, DEVICE_MEM_ALLOC_DESC);
  ze_host_mem_alloc_desc_t *on_host = DESC(host_mem_alloc_desc, HOST_MEM_ALLOC_DESC);
  ze_device_handle_t device = devices[below(DEVICES)];
  void **out = (void **)&blocks[index];
  switch (below(4)) {
  case 0: OK(zeMemAllocHost(rig.context, on_host, size, 0, out)); break;
  case 1: OK(zeMemAllocShared(rig.context, on_device, on_host, size, 0, device, out)); break;
  default: OK(zeMemAllocDevice(rig.context, on_device, size, 0, device, out));
  }
}

void open_resources(void) {
  rig = rig_open();
  newer = LOADER_HAS(zeCommandListAppendMemoryCopyWithParameters);
  devices[0] = rig.device;
  devices[1] = rig.second_device;
  OK(zeDeviceGetSubDevices(rig.device, &(uint32_t){2}, &devices[2]));
  for (int i = 0; i < KERNELS; i++) open_kernel(i);
  for (int i = 0; i < BLOCKS; i++) open_block(i);
  OK(zeMemAllocShared(rig.context, DESC(device_mem_alloc_desc, DEVICE_MEM_ALLOC_DESC),
                      DESC(host_mem_alloc_desc, HOST_MEM_ALLOC_DESC), LEAST_BLOCK, 0, rig.device,
                      &shared));
  *(ze_group_count_t *)shared = (ze_group_count_t){77, 1, 1};
  ze_image_desc_t *image =
      DESC(image_desc, IMAGE_DESC, .type = ZE_IMAGE_TYPE_2D, .format = {.layout = below(9)},
           .width = IMAGE_SIDE, .height = IMAGE_SIDE);
  for (int i = 0; i < IMAGES; i++)
    OK(zeImageCreate(rig.context, devices[below(DEVICES)], image, &images[i]));
}

void renew_resources(void) {
  OK(zeKernelDestroy(kernels[KERNELS - 1]));
  open_kernel(KERNELS - 1);
  int index = LASTING_BLOCKS + below(BLOCKS - LASTING_BLOCKS);
  if (below(2))
    OK(zeMemFree(rig.context, blocks[index]));
  else
    OK(zeMemFreeExt(rig.context, DESC(memory_free_ext_desc, MEMORY_FREE_EXT_DESC), blocks[index]));
  open_block(index);
}

// The lasting blocks are left for the context to free.
void close_resources(void) {
  for (int i = 0; i < KERNELS; i++) OK(zeKernelDestroy(kernels[i]));
  for (int i = 0; i < IMAGES; i++) OK(zeImageDestroy(images[i]));
  for (int i = LASTING_BLOCKS; i < BLOCKS; i++) OK(zeMemFree(rig.context, blocks[i]));
  rig_close(&rig);
}

// Somewhere in the first half of a block, or of ordinary memory.
static char *any_address(bool lasting) {
  char *base = below(5) ? blocks[below(lasting ? LASTING_BLOCKS : BLOCKS)] : pageable;
  return base + below(LEAST_BLOCK / 2);
}

#define EVENTS signal, wait_count, waits

static void launch(ze_command_list_handle_t list, bool lasting, SIGNAL_AND_WAITS) {
  ze_kernel_handle_t kernel = kernels[below(KERNELS - lasting)];
  ze_group_count_t groups = {1 + below(5000), 1, 1};
  switch (below(newer ? 5 : 3)) {
  case 0: OK(zeCommandListAppendLaunchKernel(list, kernel, &groups, EVENTS)); break;
  case 1: OK(zeCommandListAppendLaunchCooperativeKernel(list, kernel, &groups, EVENTS)); break;
  case 2: OK(zeCommandListAppendLaunchKernelIndirect(list, kernel, shared, EVENTS)); break;
  case 3:
    OK(NEWER_CALL(zeCommandListAppendLaunchKernelWithParameters, list, kernel, &groups, NULL,
                  EVENTS));
    break;
  default:
    OK(NEWER_CALL(zeCommandListAppendLaunchKernelWithArguments, list, kernel, groups,
                  (struct group_sizes){1, 2, 3}, &shared, NULL, EVENTS));
  }
}

static void transfer(ze_command_list_handle_t list, bool lasting, SIGNAL_AND_WAITS) {
  char *to = any_address(lasting), *from = any_address(lasting);
  size_t size = 1 + below(LEAST_BLOCK / 2), one = 1;
  ze_copy_region_t region = {below(8), below(4), 0, 1 + below(200), 1 + below(8), below(4)};
  switch (below(newer ? 6 : 4)) {
  case 0: OK(zeCommandListAppendMemoryCopy(list, to, from, size, EVENTS)); break;
  case 1:
    OK(zeCommandListAppendMemoryCopyFromContext(list, to, rig.context, from, size, EVENTS));
    break;
  case 2:
    OK(zeCommandListAppendMemoryCopyRegion(list, to, &region, PITCH, 16 * PITCH, from, &region,
                                           PITCH, 16 * PITCH, EVENTS));
    break;
  case 3: OK(zeCommandListAppendMemoryFill(list, to, "x", one, size, EVENTS)); break;
  case 4:
    OK(NEWER_CALL(zeCommandListAppendMemoryCopyWithParameters, list, to, from, size, NULL, EVENTS));
    break;
  default:
    OK(NEWER_CALL(zeCommandListAppendMemoryFillWithParameters, list, to, "x", one, size, NULL,
                  EVENTS));
  }
}

static void copy_image(ze_command_list_handle_t list, bool lasting, SIGNAL_AND_WAITS) {
  ze_image_handle_t image = images[below(IMAGES)], other = images[below(IMAGES)];
  ze_image_region_t part = {0, 0, 0, 1 + below(IMAGE_SIDE), 1 + below(IMAGE_SIDE), 1};
  const ze_image_region_t *region = below(3) ? &part : NULL;
  char *memory = any_address(lasting);
  switch (below(6)) {
  case 0: OK(zeCommandListAppendImageCopy(list, image, other, EVENTS)); break;
  case 1: OK(zeCommandListAppendImageCopyRegion(list, image, other, region, region, EVENTS)); break;
  case 2: OK(zeCommandListAppendImageCopyToMemory(list, memory, image, region, EVENTS)); break;
  case 3: OK(zeCommandListAppendImageCopyFromMemory(list, image, memory, region, EVENTS)); break;
  case 4:
    OK(zeCommandListAppendImageCopyToMemoryExt(list, memory, image, region, 512, 0, EVENTS));
    break;
  default:
    OK(zeCommandListAppendImageCopyFromMemoryExt(list, image, memory, region, 512, 0, EVENTS));
  }
}

// Returns whether it was a barrier.
static bool order(ze_command_list_handle_t list, SIGNAL_AND_WAITS) {
  uint32_t choice = below(4);
  if (choice == 0 && signal && !wait_count) {
    OK(zeCommandListAppendSignalEvent(list, signal));
  } else if (choice == 0 && !signal && !wait_count) {
    OK(zeCommandListAppendMemAdvise(list, rig.device, shared, 1, ZE_MEMORY_ADVICE_BIAS_CACHED));
  } else if (choice == 1 && !signal && !wait_count) {
    OK(zeCommandListAppendMemoryPrefetch(list, shared, 1 + below(LEAST_BLOCK)));
  } else if (choice == 2) {
    OK(zeCommandListAppendWriteGlobalTimestamp(list, (uint64_t *)shared + 8, EVENTS));
  } else {
    if (!signal && wait_count)
      OK(zeCommandListAppendWaitOnEvents(list, wait_count, waits));
    else if (below(2))
      OK(zeCommandListAppendBarrier(list, EVENTS));
    else
      OK(zeCommandListAppendMemoryRangesBarrier(list, 1, &(size_t){1}, (const void **)&shared,
                                                EVENTS));
    return true;
  }
  return false;
}

void append_any(ze_command_list_handle_t list, bool lasting, struct counters *counters,
                SIGNAL_AND_WAITS) {
  uint32_t choice = below(10);
  add_counters(counters, (struct counters){.operations = 1, .signals = signal != NULL});
  if (choice < 4)
    launch(list, lasting, EVENTS);
  else if (choice < 7)
    transfer(list, lasting, EVENTS);
  else if (choice < 8)
    copy_image(list, lasting, EVENTS);
  else
    counters->barriers += order(list, EVENTS);
}
