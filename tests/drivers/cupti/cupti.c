// A CUPTI for the test driver, with the behaviour that NVIDIA's headers describe. A command that
// takes no time on the driver gets 1 µs here. Buffers are read by the real library.
//
//   STAND_IN_CUPTI_REAL=FILE           the real library, which also decides the sizes of records
//   STAND_IN_CUPTI_LOG=FILE            append there the name of each call that changes our state
//   STAND_IN_CUPTI_REFUSE=FUNCTION:N   that function fails with N
//   STAND_IN_CUPTI_VERSION=N           the version to report, in place of the real library's
//   STAND_IN_CUPTI_GOOD_RECORDS=N      later records have no times
//   STAND_IN_CUPTI_GRAPH_COPIES=HOW    a graph's copy within a device comes `twice`, or as a
//   `kernel`
#include <assert.h>
#include <cupti_activity.h>
#include <cupti_version.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "tests/drivers/cuda/observe.h"

enum { COMMAND_NS = 1000, RECORD_ROOM = 1024, THREAD_LIMIT = 64 };

static pthread_mutex_t mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static pid_t attached_process;
static bool subscribed, stalled, enabled[CUPTI_ACTIVITY_KIND_COUNT];
static uint8_t buffers_are_zeroed;
static size_t device_buffer_limit = 250;
static CUpti_BuffersCallbackRequestFunc request;
static CUpti_BuffersCallbackCompleteFunc complete;
static uint64_t free_at; // the end of the last command that took no time on the driver
static size_t dropped, observed;
// The clock in force at the first command stays so until cuptiFinalize. NULL is CLOCK_REALTIME.
static CUpti_TimestampCallbackFunc registered_clock, clock_in_force;
static _Atomic size_t submissions;

static struct buffer {
  uint8_t *bytes;
  size_t size, filled;
  uint64_t finished_at;
} buffers[THREAD_LIMIT];

static struct buffer *own_buffer(void) {
  static _Atomic unsigned threads;
  static __thread struct buffer *own;
  return own ? own : (own = &buffers[threads++ % THREAD_LIMIT]);
}

static uint64_t time_on(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

static bool holds_a_buffer(void) {
  for (size_t i = 0; i < THREAD_LIMIT; i++)
    if (buffers[i].bytes) return true;
  return false;
}

static void *real_function(const char *name) {
  void *library = dlopen(getenv("STAND_IN_CUPTI_REAL"), RTLD_LAZY | RTLD_LOCAL);
  assert(library);
  return dlsym(library, name);
}

#define REAL(function)                                                                             \
  ({                                                                                               \
    static __typeof__(function) *found;                                                            \
    if (!found) found = real_function(#function);                                                  \
    found;                                                                                         \
  })

static CUptiResult enter(const char *function) {
  // The real one hangs there.
  assert(!attached_process || attached_process == getpid());
  const char *path = getenv("STAND_IN_CUPTI_LOG"), *refused = getenv("STAND_IN_CUPTI_REFUSE");
  FILE *log = path ? fopen(path, "ae") : NULL;
  if (log) fprintf(log, "%s\n", function), fclose(log);
  size_t length = strlen(function);
  bool refuses = refused && !strncmp(refused, function, length) && refused[length] == ':';
  return refuses ? atoi(refused + length + 1) : CUPTI_SUCCESS;
}

static void *hand_over(void *data) {
  struct buffer *buffer = data;
  complete(NULL, 0, buffer->bytes, buffer->size, buffer->filled);
  return NULL;
}

// Full buffers come back on a thread of CUPTI's own.
static void return_buffer(struct buffer *held, bool on_own_thread) {
  struct buffer buffer = *held;
  *held = (struct buffer){0};
  pthread_t thread;
  if (!buffer.bytes) return;
  if (!on_own_thread)
    hand_over(&buffer);
  else if (!pthread_create(&thread, NULL, hand_over, &buffer))
    pthread_join(thread, NULL);
}

// How far the real library steps over a record of this kind.
static size_t size_of_kind(CUpti_ActivityKind kind) {
  if (kind == CUPTI_ACTIVITY_KIND_INVALID) return RECORD_ROOM;
  uint32_t probe[RECORD_ROOM];
  for (size_t i = 0; i < RECORD_ROOM; i++) probe[i] = kind;
  CUpti_Activity *record = NULL;
  for (int i = 0; i < 2; i++)
    if (cuptiActivityGetNextRecord((uint8_t *)probe, sizeof probe, &record)) abort();
  return (uint8_t *)record - (uint8_t *)probe;
}

// Adds a record of any version of CUPTI, cut or padded to the real library's size. `name` replaces
// a kernel's.
void stand_in_add(const void *record, size_t size, const char *name) {
  static size_t sizes[CUPTI_ACTIVITY_KIND_COUNT];
  CUpti_ActivityKind kind = ((const CUpti_Activity *)record)->kind;
  pthread_mutex_lock(&mutex);
  size_t room = sizes[kind] = sizes[kind] ?: size_of_kind(kind), most_records;
  struct buffer *current = own_buffer();
  if (current->filled + room > current->size) return_buffer(current, true);
  if (!current->bytes) request(&current->bytes, &current->size, &most_records);
  if (current->bytes) {
    uint8_t *place = current->bytes + current->filled;
    assert(!buffers_are_zeroed || (!place[0] && !memcmp(place, place + 1, room - 1)));
    memset(place, 0, room);
    memcpy(place, record, size < room ? size : room);
    if (name) ((CUpti_ActivityKernel9 *)place)->name = name;
    current->filled += room;
    if (stalled) current->finished_at = UINT64_MAX;
  } else {
    dropped++;
  }
  pthread_mutex_unlock(&mutex);
}

// Later commands never finish.
void stand_in_stall(void) { stalled = true; }
void stand_in_drop(size_t count) { dropped += count; }

struct dates {
  uint64_t start, end;
};

static struct dates dates_of(const struct test_cuda_command *command) {
  static int64_t unix_offset;
  static size_t good_records;
  if (!observed++) {
    const char *good = getenv("STAND_IN_CUPTI_GOOD_RECORDS");
    good_records = good ? strtoul(good, NULL, 10) : SIZE_MAX;
    clock_in_force = registered_clock;
    uint64_t date = clock_in_force ? clock_in_force() : time_on(CLOCK_REALTIME);
    unix_offset = (int64_t)(date - time_on(CLOCK_MONOTONIC));
  }
  if (stalled || observed > good_records) return (struct dates){0};
  uint64_t start = command->start_ns, now = time_on(CLOCK_MONOTONIC);
  if (!command->ns) free_at = (start = free_at > now ? free_at : now) + COMMAND_NS;
  return (struct dates){start + unix_offset, start + (command->ns ?: COMMAND_NS) + unix_offset};
}

#define ADD(type, activity, ...)                                                                   \
  if (enabled[CUPTI_ACTIVITY_KIND_##activity])                                                     \
  stand_in_add(&(type){CUPTI_ACTIVITY_KIND_##activity, .start = dates.start, .end = dates.end,     \
                       .deviceId = command->device, .streamId = command->stream,                   \
                       .graphNodeId = command->from_graph ? observed : 0, __VA_ARGS__},            \
               sizeof(type), NULL)

static void add_copy(const struct test_cuda_command *command, struct dates dates) {
  static const uint8_t copy_kinds[] = {
      CUPTI_ACTIVITY_MEMCPY_KIND_HTOH, CUPTI_ACTIVITY_MEMCPY_KIND_HTOD,
      CUPTI_ACTIVITY_MEMCPY_KIND_DTOH, CUPTI_ACTIVITY_MEMCPY_KIND_DTOD};
  bool is_odd = command->from_graph && command->direction == DEVICE_TO_DEVICE;
  const char *how = is_odd ? getenv("STAND_IN_CUPTI_GRAPH_COPIES") ?: "" : "";
  if (!strcmp(how, "kernel")) {
    ADD(CUpti_ActivityKernel9, CONCURRENT_KERNEL, .name = "memcpy32_post");
    return;
  }
  for (int i = !strcmp(how, "twice"); i >= 0; i--)
    ADD(CUpti_ActivityMemcpy6, MEMCPY, .bytes = command->bytes, .copyCount = 1,
        .copyKind = copy_kinds[command->direction]);
}

static void observe(const struct test_cuda_command *command) {
  submissions++;
  if (attached_process != getpid() || !enabled[CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL]) return;
  pthread_mutex_lock(&mutex);
  struct dates dates = dates_of(command);
  if (command->kernel) {
    ADD(CUpti_ActivityKernel9, CONCURRENT_KERNEL, .name = command->kernel,
        .gridX = command->grid[0], .gridY = command->grid[1], .gridZ = command->grid[2],
        .blockX = command->block[0], .blockY = command->block[1], .blockZ = command->block[2]);
  } else if (command->direction == FILL) {
    ADD(CUpti_ActivityMemset4, MEMSET, .bytes = command->bytes);
  } else if (command->direction == PEER) {
    ADD(CUpti_ActivityMemcpyPtoP4, MEMCPY2, .bytes = command->bytes, .dstDeviceId = 1);
  } else if (command->direction != MIGRATE) {
    add_copy(command, dates);
  }
  struct buffer *buffer = own_buffer();
  if (buffer->bytes && command->start_ns + command->ns > buffer->finished_at)
    buffer->finished_at = command->start_ns + command->ns;
  pthread_mutex_unlock(&mutex);
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t size, CUpti_Activity **record) {
  return REAL(cuptiActivityGetNextRecord)(buffer, size, record);
}

CUptiResult cuptiGetResultString(CUptiResult result, const char **text) {
  return REAL(cuptiGetResultString)(result, text);
}

CUptiResult cuptiGetVersion(uint32_t *version) {
  const char *wanted = getenv("STAND_IN_CUPTI_VERSION");
  if (wanted) *version = atoi(wanted);
  return wanted ? CUPTI_SUCCESS : REAL(cuptiGetVersion)(version);
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *handle, CUpti_CallbackFunc callback,
                           void *data) {
  (void)callback, (void)data;
  CUptiResult refusal = enter(__func__);
  if (refusal) return refusal;
  if (subscribed) return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
  subscribed = true;
  *handle = (CUpti_SubscriberHandle)&subscribed;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiSubscribe_v2(CUpti_SubscriberHandle *handle, CUpti_CallbackFunc callback,
                              void *data, CUpti_SubscriberParams *parameters) {
  (void)parameters;
  return cuptiSubscribe(handle, callback, data);
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle handle) {
  assert(subscribed && handle == (CUpti_SubscriberHandle)&subscribed);
  subscribed = false;
  return enter(__func__);
}

// It takes a while, in which no thread may submit.
CUptiResult cuptiFinalize(void) {
  size_t submitted = submissions;
  usleep(2000);
  assert(!holds_a_buffer() && submitted == submissions);
  observed = 0;
  return enter(__func__);
}

CUptiResult cuptiActivityRegisterTimestampCallback(CUpti_TimestampCallbackFunc clock) {
  registered_clock = clock;
  return enter(__func__);
}

// Of the rest, the one for buffers per thread must not change during a session.
static void *attribute_at(CUpti_ActivityAttribute attribute, size_t size) {
  if (attribute == CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER && size == 1)
    return &buffers_are_zeroed;
  assert(attribute == CUPTI_ACTIVITY_ATTR_DEVICE_BUFFER_POOL_LIMIT && size == sizeof(size_t));
  return &device_buffer_limit;
}

CUptiResult cuptiActivityGetAttribute(CUpti_ActivityAttribute attribute, size_t *size,
                                      void *value) {
  memcpy(value, attribute_at(attribute, *size), *size);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivitySetAttribute(CUpti_ActivityAttribute attribute, size_t *size,
                                      void *value) {
  memcpy(attribute_at(attribute, *size), value, *size);
  return enter(__func__);
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc new_request,
                                           CUpti_BuffersCallbackCompleteFunc new_complete) {
  assert(!holds_a_buffer()); // or one client would be handed another's buffer
  request = new_request;
  complete = new_complete;
  attached_process = getpid();
  test_cuda_observe(observe);
  return enter(__func__);
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
  assert(kind != CUPTI_ACTIVITY_KIND_KERNEL); // it serialises kernels
  CUptiResult refusal = enter(__func__);
  enabled[kind] = !refusal;
  return refusal;
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind) {
  enabled[kind] = false;
  return enter(__func__);
}

CUptiResult cuptiActivityFlushAll(uint32_t flag) {
  enter(flag ? "cuptiActivityFlushAll(forced)" : __func__);
  pthread_mutex_lock(&mutex);
  uint64_t now = flag == CUPTI_ACTIVITY_FLAG_FLUSH_FORCED ? UINT64_MAX : time_on(CLOCK_MONOTONIC);
  for (struct buffer *each = buffers; each < buffers + THREAD_LIMIT; each++)
    if (each->finished_at <= now) return_buffer(each, false);
  pthread_mutex_unlock(&mutex);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext context, uint32_t stream, size_t *count) {
  (void)context, (void)stream;
  *count = dropped;
  dropped = 0;
  return CUPTI_SUCCESS;
}

__attribute__((destructor)) static void log_unloading(void) {
  if (attached_process == getpid()) enter("destructor");
}
