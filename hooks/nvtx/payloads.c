// NVTX's payload extension. NCCL begins a range in the usual way and ends it through this.
#include "hooks/nvtx/nvtx.h"
#include "preload/options.h"
#include "preload/route/function.h"

#include <nvtx3/nvToolsExtPayload.h>

// A name would be somewhere in a payload, whose schema is not read.
static const struct message no_name;

static int push(nvtxDomainHandle_t domain) {
  nested_range_push((const char *)domain, no_name);
  return NVTX_NO_PUSH_POP_TRACKING;
}

static int pop(nvtxDomainHandle_t domain) {
  nested_range_pop((const char *)domain);
  return NVTX_NO_PUSH_POP_TRACKING;
}

static nvtxRangeId_t start(nvtxDomainHandle_t domain) {
  return process_range_start((const char *)domain, no_name);
}

static void end(nvtxDomainHandle_t domain, nvtxRangeId_t id) {
  (void)domain;
  process_range_end(id);
}

EXPORTED int InitializeInjectionNvtxExtension(nvtxExtModuleInfo_t *module);

// Runs once for each extension in each copy of NVTX. Returning 0 leaves it switched off.
int InitializeInjectionNvtxExtension(nvtxExtModuleInfo_t *module) {
  if (!process_is_traced() || !options.ranges || module->moduleId != NVTX_EXT_PAYLOAD_MODULEID ||
      module->compatId >> 8 != NVTX_EXT_PAYLOAD_COMPATID >> 8 || !module->segmentsCount ||
      module->segments->slotCount <= NVTX3EXT_CBID_nvtxRangeEndPayload)
    return 0;
  // These leave out the last two parameters, which are the payloads.
  intptr_t *slots = module->segments->functionSlots;
  slots[NVTX3EXT_CBID_nvtxRangePushPayload] = (intptr_t)push;
  slots[NVTX3EXT_CBID_nvtxRangePopPayload] = (intptr_t)pop;
  slots[NVTX3EXT_CBID_nvtxRangeStartPayload] = (intptr_t)start;
  slots[NVTX3EXT_CBID_nvtxRangeEndPayload] = (intptr_t)end;
  return 1;
}
