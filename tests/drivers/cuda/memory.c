// The blocks of memory, and the plain ways to get one.
#include <pthread.h>
#include <search.h>

#include "tests/drivers/cuda/driver.h"

enum { ALIGNMENT = 512 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *by_address;
static struct block all = {.previous = &all, .next = &all};

static int compare(const void *left, const void *right) {
  const struct block *a = left, *b = right;
  return a->start + a->bytes <= b->start ? -1 : a->start >= b->start + b->bytes;
}

static struct block *find(const void *inside) {
  struct block key = {.start = (char *)inside, .bytes = 1};
  struct block **node = tfind(&key, &by_address, compare);
  return node ? *node : NULL;
}

struct block *block_at(const void *inside) {
  pthread_mutex_lock(&lock);
  struct block *block = find(inside);
  pthread_mutex_unlock(&lock);
  return block;
}

static struct block *add(struct block model) {
  if (model.kind == DEVICE && !model.physical &&
      model.bytes > device_memory(model.device) - tally_device_bytes(model.device))
    return NULL;
  model.borrowed = model.start;
  if (!model.start) {
    if (model.bytes > SIZE_MAX / 2 || !(model.storage = calloc(1, model.bytes + ALIGNMENT)))
      return NULL;
    model.start = (char *)model.storage + -(uintptr_t)model.storage % ALIGNMENT;
  }
  struct block *block = malloc(sizeof *block);
  *block = model;
  block->references = 1;
  block->previous = &all;
  block->next = all.next;
  all.next = all.next->previous = block;
  tsearch(block, &by_address, compare);
  if (block->physical)
    block->physical->references++;
  else
    tally_allocation(block);
  return block;
}

struct block *block_add(struct block model) {
  pthread_mutex_lock(&lock);
  struct block *block = add(model);
  pthread_mutex_unlock(&lock);
  return block;
}

static void release(struct block *block) {
  if (--block->references) return;
  tdelete(block, &by_address, compare);
  block->previous->next = block->next;
  block->next->previous = block->previous;
  if (block->physical)
    release(block->physical);
  else
    tally_free(block);
  free(block->storage);
  free(block);
}

CUresult block_release(const void *start) {
  pthread_mutex_lock(&lock);
  struct block *block = find(start);
  bool known = block && block->start == start;
  if (known) release(block);
  pthread_mutex_unlock(&lock);
  return known ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

void blocks_free_owned(CUcontext context) {
  pthread_mutex_lock(&lock);
  for (struct block *block = all.next, *next; block != &all; block = next) {
    next = block->next;
    if (block->owner == context) release(block);
  }
  pthread_mutex_unlock(&lock);
}

static CUresult allocate_like(void *address, struct block model) {
  CUcontext context = context_current();
  if (!context) return device_check(0) ? device_check(0) : CUDA_ERROR_INVALID_CONTEXT;
  if (!address || !model.bytes) return CUDA_ERROR_INVALID_VALUE;
  CUresult result = capture_check_unsafe_call();
  if (result) return result;
  model.device = context->device;
  model.owner = context;
  struct block *block = block_add(model);
  if (!block) return CUDA_ERROR_OUT_OF_MEMORY;
  memcpy(address, &block->start, sizeof block->start);
  return CUDA_SUCCESS;
}

static CUresult allocate(void *address, void *start, size_t bytes, enum kind kind) {
  return allocate_like(address, (struct block){.start = start, .bytes = bytes, .kind = kind});
}

// The wrong function for a block's kind fails, as NVIDIA's does.
static CUresult free_kind(const void *start, bool on_host, bool borrowed) {
  if (!start) return CUDA_SUCCESS;
  const struct block *block = block_at(start);
  if (!block || (block->kind == HOST) != on_host || block->borrowed != borrowed)
    return CUDA_ERROR_INVALID_VALUE;
  if (block->owner) wait_until(block->owner->ready_at);
  return block_release(start);
}

CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t bytes) {
  return allocate(address, NULL, bytes, DEVICE);
}

CUresult cuMemAllocPitch_v2(CUdeviceptr *address, size_t *pitch, size_t width, size_t height,
                            unsigned element_bytes) {
  *pitch = (width + 511) / 512 * 512;
  return allocate_like(address, (struct block){.bytes = *pitch * height,
                                               .padding = (*pitch - width) * height,
                                               .kind = DEVICE});
}

CUresult cuMemAllocManaged(CUdeviceptr *address, size_t bytes, unsigned flags) {
  return allocate(address, NULL, bytes, SHARED);
}

CUresult cuMemHostAlloc(void **address, size_t bytes, unsigned flags) {
  if (bytes) return allocate(address, NULL, bytes, HOST);
  *address = NULL;
  return CUDA_SUCCESS;
}

CUresult cuMemAllocHost_v2(void **address, size_t bytes) {
  return cuMemHostAlloc(address, bytes, 0);
}

CUresult cuMemHostRegister_v2(void *start, size_t bytes, unsigned flags) {
  if (block_at(start)) return CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED;
  return allocate(&start, start, bytes, HOST);
}

CUresult cuMemFree_v2(CUdeviceptr address) { return free_kind((void *)address, false, false); }
CUresult cuMemFreeHost(void *address) { return free_kind(address, true, false); }
CUresult cuMemHostUnregister(void *address) { return free_kind(address, true, true); }

CUresult cuMemHostGetDevicePointer_v2(CUdeviceptr *address, void *on_host, unsigned flags) {
  *address = (CUdeviceptr)on_host;
  return block_at(on_host) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemGetInfo_v2(size_t *available, size_t *total) {
  CUcontext context = context_current();
  if (!context) return CUDA_ERROR_INVALID_CONTEXT;
  *total = device_memory(context->device);
  *available = *total - tally_device_bytes(context->device);
  return CUDA_SUCCESS;
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *attributes, void **values,
                                CUdeviceptr address) {
  tally()->count[QUERIES]++;
  struct block marker = {.device = (int)(address - (CUdeviceptr)device_markers)};
  bool is_marker = address - (CUdeviceptr)device_markers < DEVICE_LIMIT;
  const struct block *block = is_marker ? &marker : block_at((void *)address);
  for (unsigned i = 0; i < count; i++) {
    int *value = values[i];
    if (attributes[i] == CU_POINTER_ATTRIBUTE_MEMORY_TYPE)
      *value = !block ? 0 : block->kind == HOST ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
    else if (attributes[i] == CU_POINTER_ATTRIBUTE_IS_MANAGED)
      *value = block && block->kind == SHARED;
    else if (attributes[i] == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL)
      *value = block ? block->device : CU_DEVICE_INVALID;
    else if (attributes[i] == CU_POINTER_ATTRIBUTE_DEVICE_POINTER ||
             attributes[i] == CU_POINTER_ATTRIBUTE_HOST_POINTER)
      *(CUdeviceptr *)values[i] = block ? address : 0;
    else if (attributes[i] == CU_POINTER_ATTRIBUTE_CONTEXT)
      *(CUcontext *)values[i] = block ? block->owner : NULL;
    else
      return CUDA_ERROR_INVALID_VALUE;
  }
  return CUDA_SUCCESS;
}

CUresult cuPointerGetAttribute(void *value, CUpointer_attribute attribute, CUdeviceptr address) {
  if (!block_at((void *)address)) return CUDA_ERROR_INVALID_VALUE;
  return cuPointerGetAttributes(1, &attribute, &value, address);
}
