// Merges devices.
#include <math.h>
#include <string.h>

#include "report/model/source.h"

// A device's number depends on what its process was allowed to see, so the UUID comes first.
static uint64_t device_key(struct source *source, const char *api,
                           const struct device_description *description) {
  static const uint8_t no_uuid[sizeof description->uuid];
  uint64_t identity = memcmp(description->uuid, no_uuid, sizeof no_uuid)
                          ? hash_bytes(description->uuid, sizeof no_uuid, 0)
                          : hash_text(description->name, description->property[PROPERTY_DEVICE_ID]);
  // Devices that one process tells apart stay apart, though they look alike.
  uint64_t key = KEY(ID(api), ID(source->process->host), identity);
  uintptr_t alike = ID(map_get(&source->devices_seen, key));
  index_put(&source->devices_seen, key, (void *)(alike + 1));
  return KEY(key, alike);
}

static void merge_description(struct device_row *row, const struct profile_device *record) {
  raise_to(&row->peak_bytes, record->usage.peak_bytes);
  row->throttle_reasons |= record->throttle_reasons;
  if (record->clock_max_mhz > row->clock_max_mhz) row->clock_max_mhz = record->clock_max_mhz;
  if (record->clock_min_mhz && (!row->clock_min_mhz || record->clock_min_mhz < row->clock_min_mhz))
    row->clock_min_mhz = record->clock_min_mhz;
}

void device_add_skipped(struct source *source, const struct profile_work *work, double ms) {
  const struct device_row *row = source_device(source, work->device);
  LIST_EACH (device, source->devices) {
    if (device->row != row) continue;
    device->skipped_ms += ms;
    if (work->kind == WORK_KERNEL || work->kind == WORK_GRAPH) device->skipped_kernel_ms += ms;
  }
}

struct device_row *source_device(struct source *source, profile_ref ref) {
  struct report *report = source->report;
  void **slot = source_slot(source, ref, RECORD_DEVICE);
  if (!slot || *slot) return slot ? *slot : NULL;
  struct profile_device record;
  PROFILE_READ(source->profile, ref, RECORD_DEVICE, &record);
  struct source_api *api = source_api(source, record.api);
  if (!api) return NULL;
  record.description.name[sizeof record.description.name - 1] = 0;
  bool is_new;
  struct device_row *row = *slot =
      row_for(report, INDEX_DEVICES, device_key(source, api->name, &record.description),
              sizeof *row, &is_new);
  if (is_new) {
    *row = (struct device_row){.api = api->name,
                               .host = source->process->host,
                               .index = report->devices.count,
                               .description = record.description,
                               .busy_ms = NAN,
                               .span_ms = NAN};
    LIST_ADD(&report->arena, report->devices, row);
  }
  merge_description(row, &record);
  struct source_device device = {record, row, .api = api};
  LIST_ADD(&source->scratch, source->devices, arena_copy(&source->scratch, &device, sizeof device));
  return row;
}
