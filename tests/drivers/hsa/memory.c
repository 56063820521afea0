// A pool's handle is 16 times its agent's, plus 0 for coarse, 1 for fine or 2 for group memory.
#include "tests/drivers/hsa/driver.h"

#define HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_REC_GRANULE 18

hsa_status_t hsa_amd_agent_iterate_memory_pools(
    hsa_agent_t agent, hsa_status_t (*visit)(hsa_amd_memory_pool_t, void *), void *data) {
  visit((hsa_amd_memory_pool_t){agent.handle * 16}, data);
  visit((hsa_amd_memory_pool_t){agent.handle * 16 + (agent.handle == 1 ? 1 : 2)}, data);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_memory_pool_get_info(hsa_amd_memory_pool_t p, hsa_amd_memory_pool_info_t which,
                                          void *value) {
  uint64_t k = p.handle & 15;
  switch ((int)which) {
    U32(HSA_AMD_MEMORY_POOL_INFO_SEGMENT, k == 2 ? HSA_AMD_SEGMENT_GROUP : HSA_AMD_SEGMENT_GLOBAL);
    U32(HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS, k ? 3 : 4);
    U64(HSA_AMD_MEMORY_POOL_INFO_SIZE, k == 2 ? 65536 : 8ull << 30);
    U64(HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_GRANULE, 4096);
    U64(HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_REC_GRANULE, 4096);
  default: UNKNOWN(which);
  }
}

hsa_status_t hsa_amd_agent_memory_pool_get_info(hsa_agent_t agent, hsa_amd_memory_pool_t p,
                                                hsa_amd_agent_memory_pool_info_t which,
                                                void *value) {
  switch ((int)which) {
    U32(HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS, agent.handle == 1 && p.handle > 31 ? 0 : 1);
    U32(HSA_AMD_AGENT_MEMORY_POOL_INFO_NUM_LINK_HOPS, 1);
  case HSA_AMD_AGENT_MEMORY_POOL_INFO_LINK_INFO:
    *(hsa_amd_memory_pool_link_info_t *)value =
        (hsa_amd_memory_pool_link_info_t){.atomic_support_32bit = 1,
                                          .atomic_support_64bit = 1,
                                          .link_type = HSA_AMD_LINK_INFO_TYPE_PCIE,
                                          .numa_distance = 20};
    return HSA_STATUS_SUCCESS;
  default: UNKNOWN(which);
  }
}

hsa_status_t hsa_amd_memory_pool_allocate(hsa_amd_memory_pool_t p, size_t n, uint32_t visit,
                                          void **r) {
  return n > 8ULL << 30 || posix_memalign(r, 4096, n) ? HSA_STATUS_ERROR_OUT_OF_RESOURCES
                                                      : HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_memory_pool_free(void *p) {
  free(p);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_agents_allow_access(uint32_t n, const hsa_agent_t *which,
                                         const uint32_t *visit, const void *p) {
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_memory_lock_to_pool(void *p, size_t n, hsa_agent_t *which, int c,
                                         hsa_amd_memory_pool_t pool, uint32_t visit, void **r) {
  *r = p;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_memory_unlock(void *p) { return HSA_STATUS_SUCCESS; }

hsa_status_t hsa_amd_pointer_info(const void *p, hsa_amd_pointer_info_t *i, void *(*al)(size_t),
                                  uint32_t *n, hsa_agent_t **which) {
  i->type = HSA_EXT_POINTER_TYPE_UNKNOWN;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_coherency_set_type(hsa_agent_t agent, hsa_amd_coherency_type_t t) {
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_memory_copy(void *data, const void *s, size_t n) {
  memcpy(data, s, n);
  return HSA_STATUS_SUCCESS;
}
