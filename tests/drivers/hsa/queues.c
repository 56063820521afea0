// Each queue has a thread that works through its packets. A packet's times follow from when it was
// written and when the one before it ended, so they hold however late that thread runs.
#include "tests/drivers/hsa/driver.h"

#include <hsa/amd_hsa_queue.h>
#include <pthread.h>
#include <unistd.h>

struct queue {
  amd_queue_t amd;
  uint64_t *written_at; // by slot
};

static struct queue *queue_of(const hsa_queue_t *queue) { return (struct queue *)queue; }

static uint64_t later(uint64_t first, uint64_t second) { return first > second ? first : second; }

static uint64_t await_barrier(const hsa_barrier_and_packet_t *barrier, uint64_t time) {
  for (int i = 0; i < 5; i++) {
    const amd_signal_t *signal = signal_of(barrier->dep_signal[i]);
    while (signal && signal->value > 0) usleep(20);
    if (signal) time = later(time, signal->end_ts);
  }
  return time;
}

static void *process(void *data) {
  struct queue *queue = data;
  hsa_kernel_dispatch_packet_t *packets = queue->amd.hsa_queue.base_address;
  for (uint64_t end = 0;;) {
    size_t slot = queue->amd.read_dispatch_id % queue->amd.hsa_queue.size;
    hsa_kernel_dispatch_packet_t *packet = &packets[slot];
    int type = __atomic_load_n(&packet->header, __ATOMIC_ACQUIRE) & 255;
    if (type == HSA_PACKET_TYPE_INVALID) {
      usleep(200);
      continue;
    }
    uint64_t start = later(end, queue->written_at[slot]);
    if (type == HSA_PACKET_TYPE_BARRIER_AND) start = await_barrier((void *)packet, start);
    end = start + (type == HSA_PACKET_TYPE_KERNEL_DISPATCH ? kernel_run(packet) : 0);
    while (now() < end) usleep(20);
    hsa_signal_t done = packet->completion_signal;
    packet->header = HSA_PACKET_TYPE_INVALID;
    __sync_fetch_and_add(&queue->amd.read_dispatch_id, 1);
    signal_finish(done, start, end);
  }
  return NULL;
}

hsa_status_t hsa_queue_create(hsa_agent_t agent, uint32_t size, hsa_queue_type32_t type,
                              void (*callback)(hsa_status_t, hsa_queue_t *, void *), void *data,
                              uint32_t private_size, uint32_t group_size, hsa_queue_t **made) {
  struct queue *queue = aligned_alloc(64, sizeof *queue);
  *queue = (struct queue){.written_at = calloc(size, sizeof(uint64_t))};
  hsa_queue_t *public = *made = &queue->amd.hsa_queue;
  public->size = size;
  public->base_address =
      memset(aligned_alloc(64, size * 64UL), HSA_PACKET_TYPE_INVALID, size * 64UL);
  hsa_signal_create(0, 0, NULL, &public->doorbell_signal);
  pthread_t thread;
  return pthread_create(&thread, NULL, process, queue) ? HSA_STATUS_ERROR : HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_queue_destroy(hsa_queue_t *queue) { return HSA_STATUS_SUCCESS; }

hsa_status_t hsa_amd_queue_set_priority(hsa_queue_t *queue, hsa_amd_queue_priority_t priority) {
  return HSA_STATUS_SUCCESS;
}

uint64_t hsa_queue_add_write_index_screlease(const hsa_queue_t *queue, uint64_t value) {
  uint64_t first = __sync_fetch_and_add(&queue_of(queue)->amd.write_dispatch_id, value);
  for (uint64_t i = 0; i < value; i++)
    queue_of(queue)->written_at[(first + i) % queue->size] = now();
  return first;
}

uint64_t hsa_queue_load_read_index_relaxed(const hsa_queue_t *queue) {
  return queue_of(queue)->amd.read_dispatch_id;
}

uint64_t hsa_queue_load_read_index_scacquire(const hsa_queue_t *queue) {
  return queue_of(queue)->amd.read_dispatch_id;
}

uint64_t hsa_queue_load_write_index_relaxed(const hsa_queue_t *queue) {
  return queue_of(queue)->amd.write_dispatch_id;
}
