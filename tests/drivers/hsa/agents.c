// The system and its agents: 1 is the CPU, and 2 and 3 are GPUs.
#include "tests/drivers/hsa/driver.h"

#include <hsa/hsa_ext_image.h>
#include <hsa/hsa_ven_amd_loader.h>

// Newer than Debian 12's headers.
#define HSA_AMD_SYSTEM_INFO_VIRTUAL_MEM_API_SUPPORTED 0x205
#define HSA_AMD_AGENT_INFO_MEMORY_AVAIL 0xA015
#define HSA_AMD_AGENT_INFO_TIMESTAMP_FREQUENCY 0xA016
#define HSA_AMD_AGENT_INFO_NUM_SDMA_ENG 0xA10A
#define HSA_AMD_AGENT_INFO_MEMORY_PROPERTIES 0xA114

#define ISA "amdgcn-amd-amdhsa--gfx900:xnack-"

hsa_status_t hsa_init(void) { return HSA_STATUS_SUCCESS; }

hsa_status_t hsa_shut_down(void) { return HSA_STATUS_SUCCESS; }

hsa_status_t hsa_status_string(hsa_status_t s, const char **p) {
  *p = "error";
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_iterate_agents(hsa_status_t (*visit)(hsa_agent_t, void *), void *data) {
  for (int i = 1; i < (getenv("TEST_HSA_NO_GPU") ? 2 : 4); i++) visit((hsa_agent_t){i}, data);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_system_get_info(hsa_system_info_t which, void *value) {
  switch ((int)which) {
    U64(HSA_SYSTEM_INFO_TIMESTAMP, now());
    U64(HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY, 1000000000);
    BOOL(HSA_AMD_SYSTEM_INFO_SVM_SUPPORTED, 0);
    BOOL(HSA_AMD_SYSTEM_INFO_SVM_ACCESSIBLE_BY_DEFAULT, 0);
    BOOL(HSA_AMD_SYSTEM_INFO_VIRTUAL_MEM_API_SUPPORTED, 1);
  default: UNKNOWN(which);
  }
}

static hsa_status_t host_address(const void *data, const void **h) {
  *h = data;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_system_get_major_extension_table(uint16_t e, uint16_t m, size_t n, void *t) {
  memset(t, 0, n);
  ((hsa_ven_amd_loader_1_00_pfn_t *)t)->hsa_ven_amd_loader_query_host_address = host_address;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_system_extension_supported(uint16_t e, uint16_t which, uint16_t b, bool *r) {
  *r = 0;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_agent_extension_supported(uint16_t e, hsa_agent_t agent, uint16_t which,
                                           uint16_t b, bool *r) {
  *r = 0;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_agent_get_info(hsa_agent_t agent, hsa_agent_info_t which, void *value) {
  static uint32_t hdp[2];
  switch ((int)which) {
    U32(HSA_AGENT_INFO_DEVICE, agent.handle == 1 ? HSA_DEVICE_TYPE_CPU : HSA_DEVICE_TYPE_GPU);
    STR(HSA_AGENT_INFO_NAME, "gfx900");
    STR(HSA_AMD_AGENT_INFO_PRODUCT_NAME, "Pretend Vega");
  case HSA_AMD_AGENT_INFO_UUID:
    sprintf(value, "GPU-%016lx", agent.handle);
    return HSA_STATUS_SUCCESS;
    U32(HSA_AGENT_INFO_PROFILE, HSA_PROFILE_BASE);
    U32(HSA_AGENT_INFO_QUEUE_MAX_SIZE, 16384);
    U16(HSA_AGENT_INFO_VERSION_MAJOR, 1);
    U16(HSA_AGENT_INFO_VERSION_MINOR, 1);
    U32(HSA_AGENT_INFO_WAVEFRONT_SIZE, 64);
    U32(HSA_AGENT_INFO_WORKGROUP_MAX_SIZE, 1024);
    U32(HSA_AGENT_INFO_NODE, agent.handle);
  case HSA_AGENT_INFO_WORKGROUP_MAX_DIM:
    for (int i = 0; i < 3; i++) ((uint16_t *)value)[i] = 1024;
    return HSA_STATUS_SUCCESS;
  case HSA_AGENT_INFO_CACHE_SIZE:
    for (int i = 0; i < 4; i++) ((uint32_t *)value)[i] = 16384;
    return HSA_STATUS_SUCCESS;
  case HSA_AGENT_INFO_EXTENSIONS:
    *(uint8_t *)memset(value, 0, 128) = getenv("TEST_HSA_IMAGES") ? 1 << HSA_EXTENSION_IMAGES : 0;
    return HSA_STATUS_SUCCESS;
  case HSA_EXT_AGENT_INFO_IMAGE_3D_MAX_ELEMENTS: ((uint32_t *)value)[2] = 16384; // falls through
  case HSA_EXT_AGENT_INFO_IMAGE_2D_MAX_ELEMENTS:
  case HSA_EXT_AGENT_INFO_IMAGE_2DA_MAX_ELEMENTS: ((uint32_t *)value)[1] = 16384; // falls through
  case HSA_EXT_AGENT_INFO_IMAGE_1D_MAX_ELEMENTS ... HSA_EXT_AGENT_INFO_IMAGE_1DB_MAX_ELEMENTS:
  case HSA_EXT_AGENT_INFO_IMAGE_ARRAY_MAX_LAYERS ... HSA_EXT_AGENT_INFO_MAX_SAMPLER_HANDLERS:
    *(uint32_t *)value = 16384;
    return HSA_STATUS_SUCCESS;
  case HSA_AMD_AGENT_INFO_HDP_FLUSH:
    ((void **)value)[0] = hdp;
    ((void **)value)[1] = hdp + 1;
    return HSA_STATUS_SUCCESS;
    U64(HSA_AMD_AGENT_INFO_MEMORY_PROPERTIES, 0);
    U32(HSA_AMD_AGENT_INFO_ASIC_REVISION, 1);
    U32(HSA_AMD_AGENT_INFO_BDFID, agent.handle << 8);
    U32(HSA_AMD_AGENT_INFO_CACHELINE_SIZE, 64);
    U32(HSA_AMD_AGENT_INFO_CHIP_ID, 0x687f);
    U32(HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT, 64);
    U32(HSA_AMD_AGENT_INFO_COOPERATIVE_COMPUTE_UNIT_COUNT, 64);
    BOOL(HSA_AMD_AGENT_INFO_COOPERATIVE_QUEUES, 0);
    U32(HSA_AMD_AGENT_INFO_DOMAIN, 0);
    U32(HSA_AMD_AGENT_INFO_DRIVER_NODE_ID, agent.handle);
    U32(HSA_AMD_AGENT_INFO_MAX_CLOCK_FREQUENCY, 1500);
    U32(HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU, 40);
    U64(HSA_AMD_AGENT_INFO_MEMORY_AVAIL, 4ull << 30);
    U32(HSA_AMD_AGENT_INFO_MEMORY_MAX_FREQUENCY, 900);
    U32(HSA_AMD_AGENT_INFO_MEMORY_WIDTH, 2048);
    U32(HSA_AMD_AGENT_INFO_NUM_SDMA_ENG, 2);
    U32(HSA_AMD_AGENT_INFO_NUM_SIMDS_PER_CU, 4);
    BOOL(HSA_AMD_AGENT_INFO_SVM_DIRECT_HOST_ACCESS, 0);
    U64(HSA_AMD_AGENT_INFO_TIMESTAMP_FREQUENCY, 1000000000);
  default: UNKNOWN(which);
  }
}

hsa_status_t hsa_agent_iterate_isas(hsa_agent_t agent, hsa_status_t (*visit)(hsa_isa_t, void *),
                                    void *data) {
  visit((hsa_isa_t){1}, data);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_isa_get_info_alt(hsa_isa_t i, hsa_isa_info_t which, void *value) {
  switch ((int)which) {
    U32(HSA_ISA_INFO_NAME_LENGTH, sizeof ISA);
    STR(HSA_ISA_INFO_NAME, ISA);
  default: UNKNOWN(which);
  }
}
