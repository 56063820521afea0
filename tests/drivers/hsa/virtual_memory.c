// Virtual memory management, which is newer than Debian 12's headers. A reserved range is already
// memory, so mapping changes nothing.
#include "tests/drivers/hsa/driver.h"

#include <sys/mman.h>

hsa_status_t hsa_amd_vmem_handle_create(hsa_amd_memory_pool_t pool, size_t bytes, int type,
                                        uint64_t flags, uint64_t *handle) {
  *handle = (uint64_t)malloc(1);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_vmem_handle_release(uint64_t handle) {
  free((void *)handle);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_vmem_address_reserve(void **start, size_t bytes, uint64_t wanted,
                                          uint64_t flags) {
  *start =
      mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return *start == MAP_FAILED ? HSA_STATUS_ERROR_OUT_OF_RESOURCES : HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_vmem_address_free(void *start, size_t bytes) {
  return munmap(start, bytes) ? HSA_STATUS_ERROR : HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_vmem_map(void *start, size_t bytes, size_t offset, uint64_t handle,
                              uint64_t flags) {
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_vmem_unmap(void *start, size_t bytes) { return HSA_STATUS_SUCCESS; }

hsa_status_t hsa_amd_vmem_set_access(void *start, size_t bytes, const void *access, size_t count) {
  return HSA_STATUS_SUCCESS;
}
