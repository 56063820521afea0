// Settings, the tally, and the driver's own entry points.
#include "driver.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

struct settings settings;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct tally *tallies;
static pid_t first_process;

void driver_lock(void) { pthread_mutex_lock(&lock); }
void driver_unlock(const int *unused) { pthread_mutex_unlock(&lock); }

ze_result_t succeed(void) { return ZE_RESULT_SUCCESS; }

void *zeroed(size_t size) {
  void *memory = calloc(1, size);
  if (!memory) abort();
  return memory;
}

ze_result_t refuse(const char *why) {
  fprintf(stderr, "test driver refuses: %s\n", why);
  return ZE_RESULT_ERROR_INVALID_ARGUMENT;
}

struct tally *tally_of(const char *prefix, const char *name) {
  size_t length = strlen(prefix);
  struct tally *row;
  for (row = tallies; row; row = row->next)
    if (!strncmp(row->name, prefix, length) && !strcmp(row->name + length, name)) return row;
  NEW(row);
  if (asprintf(&row->name, "%s%s", prefix, name) < 0) abort();
  row->next = tallies;
  return tallies = row;
}

void tally_add(struct tally *row, uint64_t bytes, uint64_t ticks) {
  row->count++;
  row->bytes += bytes;
  row->ticks += ticks;
}

static uint64_t setting(const char *name, uint64_t usual) {
  const char *text = getenv(name);
  return text ? strtoull(text, NULL, 0) : usual;
}

__attribute__((constructor)) static void read_settings(void) {
  first_process = getpid();
  settings = (struct settings){.devices = setting("ZE_TEST_DEVICES", 2),
                               .memory = setting("ZE_TEST_MEMORY", 8ULL << 30),
                               .lag = setting("ZE_TEST_LAG", 0),
                               .hertz = setting("ZE_TEST_HERTZ", 12500000),
                               .old_timer = setting("ZE_TEST_OLD_TIMER", 0),
                               .clock = setting("ZE_TEST_CLOCK", 1000),
                               .clock_bits = setting("ZE_TEST_CLOCK_BITS", 32),
                               .real_time = setting("ZE_TEST_REAL_TIME", 0),
                               .paced = setting("ZE_TEST_PACED", 0),
                               .instant = setting("ZE_TEST_INSTANT", 0)};
  const char *names[] = {"",     "init",     "no_pools", "no_timestamps", "never_ready",
                         "zero", "no_start", "reversed", "no_reset",      "intel"};
  const char *fault = getenv("ZE_TEST_FAULT");
  for (size_t i = 0; fault && i < sizeof names / sizeof *names; i++)
    if (!strcmp(fault, names[i])) settings.fault = i;
}

__attribute__((destructor)) static void write_tally(void) {
  const char *path = getenv("ZE_TEST_TALLY");
  FILE *file = path && getpid() == first_process ? fopen(path, "w") : NULL;
  if (!file) return;
  fputc('{', file);
  for (struct tally *row = tallies; row; row = row->next)
    fprintf(file,
            "\"%s\": {\"count\": %" PRIu64 ", \"bytes\": %" PRIu64 ", \"ticks\": %" PRIu64 "}%s\n",
            row->name, row->count, row->bytes, row->ticks, row->next ? "," : "");
  fputs("}\n", file);
  fclose(file);
}

static ze_result_t init(ze_init_flags_t flags) {
  return settings.fault == INIT_FAILS ? ZE_RESULT_ERROR_UNINITIALIZED : ZE_RESULT_SUCCESS;
}

static ze_result_t get(uint32_t *count, ze_driver_handle_t *drivers) {
  if (give_count(count, 1, drivers)) *drivers = (ze_driver_handle_t)&settings;
  return ZE_RESULT_SUCCESS;
}

static ze_result_t init_drivers(uint32_t *count, ze_driver_handle_t *drivers, void *desc) {
  return init(0) ?: get(count, drivers);
}

static ze_result_t get_version(ze_driver_handle_t driver, ze_api_version_t *version) {
  *version = ZE_MAKE_VERSION(1, 13);
  return ZE_RESULT_SUCCESS;
}

static ze_result_t get_properties(ze_driver_handle_t driver, ze_driver_properties_t *properties) {
  memset(&properties->uuid, 0x7e, sizeof properties->uuid);
  properties->driverVersion = 0x01068888;
  return ZE_RESULT_SUCCESS;
}

static ze_result_t get_extensions(ze_driver_handle_t driver, uint32_t *count,
                                  ze_driver_extension_properties_t *out) {
  static const ze_driver_extension_properties_t extensions[] = {
      {"ZE_experimental_event_pool_counter_based", ZE_MAKE_VERSION(1, 0)},
      {"ZE_experimental_immediate_command_list_append", ZE_MAKE_VERSION(1, 0)},
      {"ZE_experimental_module_program", ZE_MAKE_VERSION(1, 0)},
      {"ZE_experimental_global_offset", ZE_MAKE_VERSION(1, 0)},
  };
  if (give_count(count, sizeof extensions / sizeof *extensions, out))
    memcpy(out, extensions, *count * sizeof *out);
  return ZE_RESULT_SUCCESS;
}

static ze_result_t get_function(ze_driver_handle_t driver, const char *name, void **function) {
  *function = NULL;
  if (!strcmp(name, "zexCounterBasedEventCreate2")) *function = counter_event_create;
  if (!strcmp(name, "zexEventGetDeviceAddress")) *function = event_address;
  if (!strcmp(name, "zeGraphPauseCaptureExt")) *function = pause_capture;
  if (!strcmp(name, "zexDriverImportExternalPointer")) *function = SUCCEED;
  if (!strcmp(name, "zexDriverReleaseImportedPointer")) *function = SUCCEED;
  return *function ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_INVALID_ARGUMENT;
}

static ze_result_t context_create(ze_driver_handle_t driver, const ze_context_desc_t *desc,
                                  ze_context_handle_t *context) {
  NEW(*context);
  return ZE_RESULT_SUCCESS;
}

static ze_result_t context_destroy(ze_context_handle_t context) {
  LOCKED;
  if (context->pools) tally_add(tally_of("", "context destroyed with pools"), 0, 0);
  memory_end_context(context);
  free(context);
  return ZE_RESULT_SUCCESS;
}

TABLE(Global, global) {
  table->pfnInit = init;
  NEWER(10, 1, init_drivers);
  return ZE_RESULT_SUCCESS;
}

TABLE(Driver, driver) {
  table->pfnGet = get;
  table->pfnGetApiVersion = get_version;
  table->pfnGetProperties = get_properties;
  table->pfnGetExtensionProperties = get_extensions;
  table->pfnGetExtensionFunctionAddress = get_function;
  return ZE_RESULT_SUCCESS;
}

TABLE(Context, context) {
  table->pfnCreate = context_create;
  table->pfnDestroy = context_destroy;
  table->pfnGetStatus = SUCCEED;
  table->pfnMakeMemoryResident = SUCCEED;
  table->pfnMakeImageResident = SUCCEED;
  return ZE_RESULT_SUCCESS;
}
