#include "hooks/cuda/cupti/records.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "hooks/common/stream_api.h"
#include "hooks/cuda/api.h"
#include "hooks/cuda/cupti/expected.h"
#include "hooks/cuda/cupti/ordering.h"
#include "preload/clock.h"
#include "report/support/hash.h"

enum {
  FIRST_VERSION_WITH_COPY_COUNT = 26, // CUDA 12.8
  SMALLEST_RECORD = sizeof(CUpti_ActivityMemset4),
  CLOCK_SLACK_NS = 2000000, // CUPTI's dates are interpolated
};

// What the four kinds of record have in common.
struct activity_record {
  enum work_kind kind;
  const char *name;
  uint64_t start, end, bytes, count;
  uint32_t device, stream, call;
  uint64_t node; // 0 outside a graph
  struct launch_shape shape;
};

#define COMMON_FIELDS(record)                                                                      \
  .start = (record)->start, .end = (record)->end, .device = (record)->deviceId,                    \
  .stream = (record)->streamId, .call = (record)->correlationId, .node = (record)->graphNodeId

static struct activity_record kernel_of(const CUpti_ActivityKernel9 *record) {
  const char *name = record->name ? record->name : "(unnamed)";
  return (struct activity_record){WORK_KERNEL, name, COMMON_FIELDS(record), .count = 1,
                                  .shape = {{record->gridX, record->gridY, record->gridZ},
                                            {record->blockX, record->blockY, record->blockZ}}};
}

static struct activity_record fill_of(const CUpti_ActivityMemset4 *record) {
  return (struct activity_record){WORK_FILL, COMMON_FIELDS(record), .bytes = record->bytes,
                                  .count = 1};
}

static struct activity_record peer_copy_of(const CUpti_ActivityMemcpyPtoP4 *record) {
  bool crosses = record->srcDeviceId != record->dstDeviceId;
  return (struct activity_record){crosses ? WORK_PEER : WORK_DEVICE_TO_DEVICE,
                                  COMMON_FIELDS(record), .bytes = record->bytes, .count = 1};
}

static enum work_kind direction_of(CUpti_ActivityMemcpyKind kind) {
  switch (kind) {
  case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
  case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA: return WORK_HOST_TO_DEVICE;
  case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
  case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH: return WORK_DEVICE_TO_HOST;
  case CUPTI_ACTIVITY_MEMCPY_KIND_ATOA:
  case CUPTI_ACTIVITY_MEMCPY_KIND_ATOD:
  case CUPTI_ACTIVITY_MEMCPY_KIND_DTOA:
  case CUPTI_ACTIVITY_MEMCPY_KIND_DTOD: return WORK_DEVICE_TO_DEVICE;
  case CUPTI_ACTIVITY_MEMCPY_KIND_HTOH: return WORK_HOST_TO_HOST;
  case CUPTI_ACTIVITY_MEMCPY_KIND_PTOP: return WORK_PEER;
  default: return WORK_KIND_COUNT;
  }
}

static struct activity_record copy_of(const CUpti_ActivityMemcpy6 *record, uint32_t version) {
  bool is_batch = version >= FIRST_VERSION_WITH_COPY_COUNT && record->copyCount > 1;
  return (struct activity_record){direction_of(record->copyKind), COMMON_FIELDS(record),
                                  .bytes = record->bytes,
                                  .count = is_batch ? record->copyCount : 1};
}

// Its kind is WORK_KIND_COUNT if the record is of no command that we know.
static struct activity_record command_of(const CUpti_Activity *record, uint32_t version) {
  switch (record->kind) {
  case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL: return kernel_of((const void *)record);
  case CUPTI_ACTIVITY_KIND_MEMCPY: return copy_of((const void *)record, version);
  case CUPTI_ACTIVITY_KIND_MEMCPY2: return peer_copy_of((const void *)record);
  case CUPTI_ACTIVITY_KIND_MEMSET: return fill_of((const void *)record);
  default: return (struct activity_record){.kind = WORK_KIND_COUNT};
  }
}

// The reading of one buffer.
struct reading {
  struct map keys; // by a name's address, which may come to hold another once its module has ended
  uint64_t now_tick, now_ns;
  double ticks_per_ns;
  struct activity_record previous;
  struct completion *completions;
  size_t count;
};

static bool take_expected(struct reading *reading, const struct activity_record *command,
                          struct submission *found) {
  uint64_t place =
      hash_pair((uintptr_t)command->name, (uint64_t)command->device << 8 | command->kind);
  uint64_t key = (uintptr_t)map_get(&reading->keys, place);
  if (!key) {
    key = expected_key(cuda_device((int)command->device), command->kind, command->name);
    map_put(&reading->keys, place, (void *)key);
  }
  double age_ns = (double)(int64_t)(reading->now_ns - command->start - CLOCK_SLACK_NS);
  uint64_t age = command->start && age_ns > 0 ? (uint64_t)(age_ns * reading->ticks_per_ns) : 0;
  uint64_t start_tick = age < reading->now_tick ? reading->now_tick - age : 0;
  return expected_take(key, command->name ? &command->shape : NULL, start_tick, command->count,
                       found);
}

// The driver may run a graph's copy or fill as kernels of its own.
static struct activity_record as_transfer(struct activity_record command) {
  if (!command.node || !command.name) return command;
  bool copies = !strncmp(command.name, "memcpy", 6);
  if (!copies && strncmp(command.name, "memset", 6)) return command;
  command.kind = copies ? WORK_DEVICE_TO_DEVICE : WORK_FILL;
  command.name = NULL;
  return command;
}

static bool find_submission(struct reading *reading, const struct activity_record *command,
                            struct submission *found) {
  struct activity_record transfer = as_transfer(*command);
  if (take_expected(reading, command, found) ||
      (transfer.kind != command->kind && take_expected(reading, &transfer, found))) {
    if (!command->node) found->bytes = command->bytes;
    return true;
  }
  // Events have timed this command, or stand for it.
  if (!cuda_stream_state.profiled) return false;
  struct device *device = cuda_device((int)command->device);
  *found = (struct submission){transfer.name ? work_of_kernel(&cuda_api, device, transfer.name)
                                             : work_of_transfer(&cuda_api, device, transfer.kind),
                               .bytes = command->bytes};
  return true;
}

// One node of a graph can give several records, each with the whole size.
static bool continues_previous(const struct reading *reading,
                               const struct activity_record *command) {
  return command->node && reading->count && command->node == reading->previous.node &&
         command->call == reading->previous.call;
}

static void add_completion(struct reading *reading, const struct activity_record *command) {
  struct completion *completion = &reading->completions[reading->count];
  if (continues_previous(reading, command)) {
    if (command->start && command->start < completion[-1].start_ns)
      completion[-1].start_ns = command->start;
    if (command->end > completion[-1].end_ns) completion[-1].end_ns = command->end;
    return;
  }
  *completion = (struct completion){.start_ns = command->start,
                                    .end_ns = command->end,
                                    .count = (uint32_t)command->count,
                                    .queue = (uint16_t)command->stream};
  bool found = find_submission(reading, command, &completion->submission);
  reading->previous = found ? *command : (struct activity_record){0};
  reading->count += found;
}

struct records_missed records_read(const struct cupti *cupti, uint8_t *buffer, size_t size,
                                   bool forced) {
  struct records_missed missed = {0};
  size_t capacity = size / SMALLEST_RECORD + 1;
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  struct reading reading = {.now_tick = ticks_now(),
                            .now_ns = now.tv_sec * 1000000000ULL + now.tv_nsec,
                            .ticks_per_ns = (double)ticks_in_ms(1000) / 1e9,
                            .completions = malloc(capacity * sizeof *reading.completions)};
  CUpti_Activity *record = NULL;
  CUptiResult status;
  while (!(status = cupti->cuptiActivityGetNextRecord(buffer, size, &record))) {
    struct activity_record command = command_of(record, cupti->version);
    if (command.kind == WORK_KIND_COUNT) continue;
    if (!forced && !command.end) missed.without_times++;
    if (forced && !command.end)
      missed.unfinished += command.count;
    else if (!reading.completions || reading.count == capacity)
      missed.lost = true;
    else
      add_completion(&reading, &command);
  }
  // CUPTI cannot step over a record that is incomplete or invalid.
  if (size && status != CUPTI_ERROR_MAX_LIMIT_REACHED) missed.lost = true;
  if (!ordering_add(reading.completions, reading.count)) missed.lost = true;
  map_clear(&reading.keys);
  free(reading.completions);
  return missed;
}
