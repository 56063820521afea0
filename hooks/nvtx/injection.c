// How a program's copies of NVTX find us, and the functions that we give them.
#include <stdlib.h>
#include <string.h>

#include "hooks/nvtx/nvtx.h"
#include "preload/options.h"
#include "preload/record/gaps.h"
#include "preload/route/function.h"

#define INJECTION_VARIABLE "NVTX_INJECTION64_PATH"

static struct message narrow(const char *text) { return (struct message){.narrow = text}; }
static struct message wide(const wchar_t *text) { return (struct message){.wide = text}; }

static struct message message_of(const nvtxEventAttributes_t *attributes) {
  if (!attributes) return narrow(NULL);
  switch (attributes->messageType) {
  case NVTX_MESSAGE_TYPE_ASCII: return narrow(attributes->message.ascii);
  case NVTX_MESSAGE_TYPE_UNICODE: return wide(attributes->message.unicode);
  case NVTX_MESSAGE_TYPE_REGISTERED: return narrow((const char *)attributes->message.registered);
  default: return narrow(NULL);
  }
}

// Pushes and pops answer as they do with no tool attached.
static int push(const char *domain, struct message message) {
  nested_range_push(domain, message);
  return NVTX_NO_PUSH_POP_TRACKING;
}

static int domain_pop(nvtxDomainHandle_t domain) {
  nested_range_pop((const char *)domain);
  return NVTX_NO_PUSH_POP_TRACKING;
}

static int domain_push(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *attributes) {
  return push((const char *)domain, message_of(attributes));
}

static int push_ex(const nvtxEventAttributes_t *attributes) {
  return domain_push(NULL, attributes);
}
static int push_narrow(const char *text) { return push(NULL, narrow(text)); }
static int push_wide(const wchar_t *text) { return push(NULL, wide(text)); }
static int pop(void) { return domain_pop(NULL); }

static nvtxRangeId_t domain_start(nvtxDomainHandle_t domain,
                                  const nvtxEventAttributes_t *attributes) {
  return process_range_start((const char *)domain, message_of(attributes));
}

static nvtxRangeId_t start_ex(const nvtxEventAttributes_t *attributes) {
  return domain_start(NULL, attributes);
}

static nvtxRangeId_t start_narrow(const char *text) {
  return process_range_start(NULL, narrow(text));
}

static nvtxRangeId_t start_wide(const wchar_t *text) {
  return process_range_start(NULL, wide(text));
}

static void domain_end(nvtxDomainHandle_t domain, nvtxRangeId_t id) {
  (void)domain;
  process_range_end(id);
}

// Given its "TSL" domain, XLA annotates through NVTX instead of its own profiler, which then loses
// names. So that domain is refused.
static nvtxDomainHandle_t domain_create_narrow(const char *text) {
  if (text && !strcmp(text, "TSL")) return NULL;
  return (nvtxDomainHandle_t)message_intern(narrow(text));
}

static nvtxDomainHandle_t domain_create_wide(const wchar_t *text) {
  return (nvtxDomainHandle_t)message_intern(wide(text));
}

static nvtxStringHandle_t register_narrow(nvtxDomainHandle_t domain, const char *text) {
  (void)domain;
  return (nvtxStringHandle_t)message_intern(narrow(text));
}

static nvtxStringHandle_t register_wide(nvtxDomainHandle_t domain, const wchar_t *text) {
  (void)domain;
  return (nvtxStringHandle_t)message_intern(wide(text));
}

// NVTX turns the functions that we leave alone into no-ops. An old NVTX lacks the second module.
static void install(const NvtxExportTableCallbacks *callbacks, NvtxCallbackModule module,
                    unsigned id, NvtxFunctionPointer function) {
  NvtxFunctionTable table = NULL;
  unsigned size = 0;
  if (callbacks->GetModuleFunctionTable(module, &table, &size) && id < size && table[id])
    *table[id] = function;
}

// The conditional makes the compiler compare our function's type with NVTX's.
#define INSTALL(module, name, function)                                                            \
  install(callbacks, NVTX_CB_MODULE_##module, NVTX_CBID_##module##_##name,                         \
          (NvtxFunctionPointer)(true ? (function) : (nvtx##name##_impl_fntype)NULL))

EXPORTED int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t export_table);

// Runs once for each module that has a copy of NVTX. Returning 0 leaves that copy switched off.
int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t export_table) {
  if (!process_is_traced() || !options.ranges) return 0;
  const NvtxExportTableCallbacks *callbacks = export_table(NVTX_ETID_CALLBACKS);
  if (!callbacks) return 0;
  INSTALL(CORE, RangePushEx, push_ex);
  INSTALL(CORE, RangePushA, push_narrow);
  INSTALL(CORE, RangePushW, push_wide);
  INSTALL(CORE, RangePop, pop);
  INSTALL(CORE, RangeStartEx, start_ex);
  INSTALL(CORE, RangeStartA, start_narrow);
  INSTALL(CORE, RangeStartW, start_wide);
  INSTALL(CORE, RangeEnd, process_range_end);
  INSTALL(CORE2, DomainRangePushEx, domain_push);
  INSTALL(CORE2, DomainRangePop, domain_pop);
  INSTALL(CORE2, DomainRangeStartEx, domain_start);
  INSTALL(CORE2, DomainRangeEnd, domain_end);
  INSTALL(CORE2, DomainCreateA, domain_create_narrow);
  INSTALL(CORE2, DomainCreateW, domain_create_wide);
  INSTALL(CORE2, DomainRegisterStringA, register_narrow);
  INSTALL(CORE2, DomainRegisterStringW, register_wide);
  return 1;
}

static void offer_injection(const char *library_path) {
  if (!options.ranges) return;
  const char *chosen = getenv(INJECTION_VARIABLE);
  if (!chosen)
    setenv(INJECTION_VARIABLE, library_path, false);
  else if (strcmp(chosen, library_path))
    gap_record("nvtx_taken",
               "NVTX ranges are not recorded, because " INJECTION_VARIABLE
               " is already set, to '%s'; unset it to have them",
               chosen);
}

static const struct api nvtx_api = {.name = "nvtx", .on_load = offer_injection};
API_REGISTER(nvtx_api);
