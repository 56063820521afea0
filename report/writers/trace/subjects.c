#include "report/writers/trace/subjects.h"

#include "report/model/report.h"
#include "report/symbols/demangle.h"

// Keys of `known` have the event's kind, or one of these, above a 32-bit number.
enum { KEY_DEVICE = 1 << 16, KEY_FIRST_QUEUE };

static uint64_t key_of(uint64_t kind, uint32_t number) { return kind << 32 | number; }

static void *remember(struct subjects *subjects, uint64_t key, const void *value, size_t size) {
  void *kept = arena_copy(subjects->arena, value, size);
  if (!map_put(&subjects->known, key, kept)) out_of_memory();
  return kept;
}

static const char *text_at(struct subjects *subjects, profile_ref ref) {
  size_t length;
  const char *bytes = profile_text(subjects->profile, ref, &length);
  return bytes ? arena_copy(subjects->arena, bytes, length) : "(unknown)";
}

static const char *api_name(struct subjects *subjects, profile_ref ref) {
  struct profile_api api;
  return PROFILE_READ(subjects->profile, ref, RECORD_API, &api) ? text_at(subjects, api.name)
                                                                : NULL;
}

static struct traced_device *device_of(struct subjects *subjects, const struct profile_work *work) {
  uint64_t key = key_of(KEY_DEVICE, work->device ?: work->api);
  struct traced_device *device = map_get(&subjects->known, key);
  if (device) return device;
  struct profile_device record;
  const char *name = api_name(subjects, work->api) ?: "(unknown)";
  if (PROFILE_READ(subjects->profile, work->device, RECORD_DEVICE, &record))
    name = arena_printf(subjects->arena, "%s:%ju %.*s", name,
                        (uintmax_t)record.description.property[PROPERTY_DEVICE_ID],
                        (int)sizeof record.description.name, record.description.name);
  struct traced_device fresh = {.name = name,
                                .number = (int64_t)subjects->devices.count,
                                .has_unix_clock = record.unix_clock};
  device = remember(subjects, key, &fresh, sizeof fresh);
  LIST_ADD(subjects->arena, subjects->devices, device);
  return device;
}

static const char *shape_members(struct arena *arena, const struct launch_shape *shape) {
  const uint32_t *grid = shape->grid, *block = shape->block;
  if (!grid[0]) return NULL;
  if (!block[0]) return arena_printf(arena, "\"items\":\"%ux%ux%u\"", grid[0], grid[1], grid[2]);
  return arena_printf(arena, "\"grid\":\"%ux%ux%u\",\"block\":\"%ux%ux%u\"", grid[0], grid[1],
                      grid[2], block[0], block[1], block[2]);
}

static struct subject command_subject(struct subjects *subjects, profile_ref ref) {
  struct profile_work work;
  if (!PROFILE_READ(subjects->profile, ref, RECORD_WORK, &work)) return (struct subject){0};
  struct traced_device *device = device_of(subjects, &work);
  if (work.kind != WORK_KERNEL)
    return (struct subject){direction_name(work.kind),
                            work.kind == WORK_GRAPH ? "kernel" : "transfer", .device = device};
  return (struct subject){demangle(subjects->arena, text_at(subjects, work.name), true), "kernel",
                          device, shape_members(subjects->arena, &work.shape)};
}

static struct subject read_subject(struct subjects *subjects, const struct profile_event *event) {
  const struct profile *profile = subjects->profile;
  struct profile_calls calls;
  struct profile_range range;
  if (event->kind == EVENT_COMMAND || event->kind == EVENT_BYTES)
    return command_subject(subjects, event->subject);
  if (event->kind == EVENT_CALL && PROFILE_READ(profile, event->subject, RECORD_CALLS, &calls))
    return (struct subject){text_at(subjects, calls.name), .category = "call"};
  if (event->kind == EVENT_RANGE && PROFILE_READ(profile, event->subject, RECORD_RANGE, &range))
    return (struct subject){text_at(subjects, range.name), .category = "range"};
  const char *api = event->kind == EVENT_MEMORY ? api_name(subjects, event->subject) : NULL;
  return (struct subject){api ? arena_printf(subjects->arena, "%s memory", api) : NULL,
                          .category = ""};
}

const struct subject *subject_of(struct subjects *subjects, const struct profile_event *event) {
  uint64_t key = key_of(event->kind, event->subject);
  const struct subject *known = map_get(&subjects->known, key);
  if (known) return known;
  struct subject fresh = read_subject(subjects, event);
  if (!fresh.name) return NULL;
  fresh.name = event_quoted(subjects->arena, fresh.name);
  return remember(subjects, key, &fresh, sizeof fresh);
}

struct traced_queue *queue_of(struct subjects *subjects, const struct traced_device *device,
                              uint16_t number) {
  uint64_t key = key_of(KEY_FIRST_QUEUE + device->number, number);
  struct traced_queue *queue = map_get(&subjects->known, key);
  if (queue) return queue;
  // The number first, since viewers cut long names.
  struct traced_queue fresh = {
      .name = arena_printf(subjects->arena, "queue %u, %s", number, device->name),
      .order = 1 + (device->number << 16 | number)};
  return remember(subjects, key, &fresh, sizeof fresh);
}
