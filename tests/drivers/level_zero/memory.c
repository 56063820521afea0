// Allocations, physical memory and images.
#include "driver.h"

#include <sys/mman.h>

struct _ze_physical_mem_handle_t {
  ze_device_handle_t device; // NULL on the host
  size_t size;
};

static struct block {
  char *base;
  size_t size;
  ze_memory_type_t type;
  ze_context_handle_t context;
  ze_device_handle_t device;
  enum { ALLOCATED, IMPORTED, MAPPED } origin;
  struct block *next;
} * blocks;

static uint64_t live_bytes;
static const char *const kinds[] = {"", "host", "device", "shared"};

static void count_allocation(ze_memory_type_t type, size_t size) {
  tally_add(tally_of("allocated ", kinds[type]), size, 0);
  live_bytes += size;
  struct tally *peak = tally_of("", "peak");
  if (live_bytes > peak->bytes) peak->bytes = live_bytes;
}

static void count_free(ze_memory_type_t type, size_t size) {
  tally_add(tally_of("freed ", kinds[type]), size, 0);
  live_bytes -= size;
}

static struct block **find(const void *address) {
  struct block **link = &blocks;
  while (*link && (uintptr_t)address - (uintptr_t)(*link)->base >= (*link)->size)
    link = &(*link)->next;
  return link;
}

static void add(struct block block) {
  block.next = blocks;
  *NEW(blocks) = block;
}

static void drop(struct block **link) {
  struct block *block = *link;
  *link = block->next;
  if (block->origin == ALLOCATED) count_free(block->type, block->size);
  if (block->origin != MAPPED) free(block->base);
  free(block);
}

ze_device_handle_t memory_device(const void *address) {
  const struct block *block = *find(address);
  return block ? block->device : NULL;
}

void memory_end_context(ze_context_handle_t context) {
  for (struct block **link = &blocks; *link;)
    if ((*link)->context == context)
      drop(link);
    else
      link = &(*link)->next;
}

static ze_result_t allocate(struct block block, size_t alignment, void **out) {
  LOCKED;
  if (!block.size) return ZE_RESULT_ERROR_UNSUPPORTED_SIZE;
  if (block.size > settings.memory - live_bytes ||
      posix_memalign(out, alignment > 16 ? alignment : 16, block.size))
    return ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
  block.base = *out;
  if (block.origin == ALLOCATED) count_allocation(block.type, block.size);
  add(block);
  return ZE_RESULT_SUCCESS;
}

#define BLOCK(kind, ...)                                                                           \
  ((struct block){.type = ZE_MEMORY_TYPE_##kind, .context = context, __VA_ARGS__})

static ze_result_t allocate_device(ze_context_handle_t context,
                                   const ze_device_mem_alloc_desc_t *desc, size_t size,
                                   size_t alignment, ze_device_handle_t device, void **out) {
  const ze_base_desc_t *next = desc->pNext;
  bool imported = next && next->stype == ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMPORT_FD;
  return allocate(BLOCK(DEVICE, .size = size, .device = device, .origin = imported), alignment,
                  out);
}

static ze_result_t allocate_shared(ze_context_handle_t context,
                                   const ze_device_mem_alloc_desc_t *desc,
                                   const ze_host_mem_alloc_desc_t *host_desc, size_t size,
                                   size_t alignment, ze_device_handle_t device, void **out) {
  return allocate(BLOCK(SHARED, .size = size, .device = device), alignment, out);
}

static ze_result_t allocate_host(ze_context_handle_t context, const ze_host_mem_alloc_desc_t *desc,
                                 size_t size, size_t alignment, void **out) {
  return allocate(BLOCK(HOST, .size = size), alignment, out);
}

static ze_result_t free_block(ze_context_handle_t context, void *address) {
  LOCKED;
  streams_drain();
  struct block **link = find(address);
  if (!*link || (*link)->base != address) return ZE_RESULT_ERROR_INVALID_ARGUMENT;
  drop(link);
  return ZE_RESULT_SUCCESS;
}

static ze_result_t free_by_policy(ze_context_handle_t context,
                                  const ze_memory_free_ext_desc_t *desc, void *address) {
  return free_block(context, address);
}

static ze_result_t get_properties(ze_context_handle_t context, const void *address,
                                  ze_memory_allocation_properties_t *out,
                                  ze_device_handle_t *device) {
  LOCKED;
  const struct block *block = *find(address);
  out->type = block ? block->type : ZE_MEMORY_TYPE_UNKNOWN;
  out->id = block ? (uintptr_t)block->base : 0;
  out->pageSize = 4096;
  if (device) *device = block ? block->device : NULL;
  return ZE_RESULT_SUCCESS;
}

static ze_result_t get_range(ze_context_handle_t context, const void *address, void **base,
                             size_t *size) {
  LOCKED;
  const struct block *block = *find(address);
  if (!block) return ZE_RESULT_ERROR_UNKNOWN;
  if (base) *base = block->base;
  if (size) *size = block->size;
  return ZE_RESULT_SUCCESS;
}

// The handle holds only the size: opening it gives other memory, which is tallied as none.
static ze_result_t get_ipc(ze_context_handle_t context, const void *address,
                           ze_ipc_mem_handle_t *handle) {
  size_t size = 0;
  ze_result_t result = get_range(context, address, NULL, &size);
  memcpy(handle->data, &size, sizeof size);
  return result;
}

static ze_result_t open_ipc(ze_context_handle_t context, ze_device_handle_t device,
                            ze_ipc_mem_handle_t handle, ze_ipc_memory_flags_t flags, void **out) {
  size_t size;
  memcpy(&size, handle.data, sizeof size);
  return allocate(BLOCK(DEVICE, .size = size, .device = device, .origin = IMPORTED), 0, out);
}

TABLE(Mem, mem) {
  table->pfnAllocDevice = allocate_device;
  table->pfnAllocShared = allocate_shared;
  table->pfnAllocHost = allocate_host;
  table->pfnFree = free_block;
  table->pfnFreeExt = free_by_policy;
  table->pfnGetAllocProperties = get_properties;
  table->pfnGetAddressRange = get_range;
  table->pfnGetIpcHandle = get_ipc;
  table->pfnOpenIpcHandle = open_ipc;
  table->pfnCloseIpcHandle = (void *)free_block;
  return ZE_RESULT_SUCCESS;
}

static ze_memory_type_t type_of(ze_physical_mem_handle_t physical) {
  return physical->device ? ZE_MEMORY_TYPE_DEVICE : ZE_MEMORY_TYPE_HOST;
}

static ze_result_t physical_create(ze_context_handle_t context, ze_device_handle_t device,
                                   ze_physical_mem_desc_t *desc, ze_physical_mem_handle_t *out) {
  LOCKED;
  NEW(*out)->size = desc->size;
  (*out)->device = desc->flags & PHYSICAL_ON_HOST ? NULL : device;
  count_allocation(type_of(*out), desc->size);
  return ZE_RESULT_SUCCESS;
}

static ze_result_t physical_destroy(ze_context_handle_t context,
                                    ze_physical_mem_handle_t physical) {
  LOCKED;
  count_free(type_of(physical), physical->size);
  free(physical);
  return ZE_RESULT_SUCCESS;
}

TABLE(PhysicalMem, physical_mem) {
  table->pfnCreate = physical_create;
  table->pfnDestroy = physical_destroy;
  return ZE_RESULT_SUCCESS;
}

static ze_result_t reserve(ze_context_handle_t context, const void *start, size_t size,
                           void **out) {
  *out = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return *out == MAP_FAILED ? ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY : ZE_RESULT_SUCCESS;
}

static ze_result_t unreserve(ze_context_handle_t context, const void *start, size_t size) {
  REQUIRE(!munmap((void *)start, size), "not a reservation");
  return ZE_RESULT_SUCCESS;
}

static ze_result_t map(ze_context_handle_t context, const void *start, size_t size,
                       ze_physical_mem_handle_t physical, size_t offset,
                       ze_memory_access_attribute_t access) {
  LOCKED;
  add((struct block){(char *)start, size, type_of(physical), context, physical->device, MAPPED, 0});
  return ZE_RESULT_SUCCESS;
}

static ze_result_t unmap(ze_context_handle_t context, const void *start, size_t size) {
  LOCKED;
  streams_drain();
  for (size_t offset = 0; offset < size;) {
    struct block **link = find((const char *)start + offset);
    REQUIRE(*link, "not mapped");
    offset += (*link)->size;
    drop(link);
  }
  return ZE_RESULT_SUCCESS;
}

TABLE(VirtualMem, virtual_mem) {
  table->pfnReserve = reserve;
  table->pfnFree = unreserve;
  table->pfnMap = map;
  table->pfnUnmap = unmap;
  return ZE_RESULT_SUCCESS;
}

static ze_result_t image_view(ze_context_handle_t context, ze_device_handle_t device,
                              const ze_image_desc_t *desc, ze_image_handle_t whole,
                              ze_image_handle_t *out) {
  static const uint64_t pixel_bytes[] = {1, 2, 4, 2, 4, 4, 8, 8, 16};
  if (desc->format.layout >= sizeof pixel_bytes / sizeof *pixel_bytes)
    return ZE_RESULT_ERROR_UNSUPPORTED_IMAGE_FORMAT;
  uint64_t pixel = pixel_bytes[desc->format.layout];
  uint64_t pixels =
      desc->width * (desc->height ?: 1) * (desc->depth ?: 1) * (desc->arraylevels ?: 1);
  *NEW(*out) = (struct _ze_image_handle_t){device, pixel, pixel * pixels, whole != NULL};
  return ZE_RESULT_SUCCESS;
}

static ze_result_t image_create(ze_context_handle_t context, ze_device_handle_t device,
                                const ze_image_desc_t *desc, ze_image_handle_t *out) {
  LOCKED;
  ze_result_t result = image_view(context, device, desc, NULL, out);
  if (!result) count_allocation(ZE_MEMORY_TYPE_DEVICE, (*out)->bytes);
  return result;
}

static ze_result_t image_destroy(ze_image_handle_t image) {
  LOCKED;
  if (!image->is_view) count_free(ZE_MEMORY_TYPE_DEVICE, image->bytes);
  free(image);
  return ZE_RESULT_SUCCESS;
}

TABLE(Image, image) {
  table->pfnCreate = image_create;
  table->pfnDestroy = image_destroy;
  return ZE_RESULT_SUCCESS;
}

TABLE(ImageExp, image_exp) {
  table->pfnViewCreateExp = image_view;
  return ZE_RESULT_SUCCESS;
}
