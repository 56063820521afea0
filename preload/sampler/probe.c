#include "preload/sampler/probe.h"

#include <asm/perf_regs.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "preload/own_threads.h"
#include "preload/process.h"

enum {
  DELAY_NS = 200000, // of the thread's processor time
  STACK_COPY_SIZE = 15 << 10,
  LEAST_RING_SIZE = 16 << 10,
  SKIPS_AFTER_LATE_COPY = 8,
};

// The kernel writes registers in the order of their numbers.
#ifdef __x86_64__
#define REGISTERS (1ULL << PERF_REG_X86_BP | 1ULL << PERF_REG_X86_SP | 1ULL << PERF_REG_X86_IP)
enum { FRAME_POINTER, STACK_POINTER, INSTRUCTION, REGISTER_COUNT };
#define LINK_OF(registers) 0
#else
#define REGISTERS                                                                                  \
  (1ULL << PERF_REG_ARM64_X29 | 1ULL << PERF_REG_ARM64_LR | 1ULL << PERF_REG_ARM64_SP |            \
   1ULL << PERF_REG_ARM64_PC)
enum { FRAME_POINTER, LINK, STACK_POINTER, INSTRUCTION, REGISTER_COUNT };
#define LINK_OF(registers) (registers)[LINK]
#endif

struct copy {
  struct perf_event_header header;
  uint64_t abi, registers[REGISTER_COUNT], stack_room;
  char stack[STACK_COPY_SIZE];
  uint64_t stack_size;
};

static PER_PROCESS bool is_refused;

static size_t mapping_size(void) {
  size_t page = getpagesize();
  return page + (page > LEAST_RING_SIZE ? page : LEAST_RING_SIZE);
}

static bool probe_open(struct probe *probe, pid_t tid) {
  // Under seccomp, the answer to this system call may be to kill the process.
  if (is_refused || !own_thread_has_own_descriptors() || prctl(PR_GET_SECCOMP, 0, 0, 0, 0))
    return false;
  struct perf_event_attr wanted = {.type = PERF_TYPE_SOFTWARE,
                                   .size = sizeof wanted,
                                   .config = PERF_COUNT_SW_TASK_CLOCK,
                                   .sample_period = DELAY_NS,
                                   .sample_type = PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
                                   .disabled = 1,
                                   .exclude_kernel = 1,
                                   .exclude_hv = 1,
                                   .sample_regs_user = REGISTERS,
                                   .sample_stack_user = STACK_COPY_SIZE};
  int event = (int)syscall(SYS_perf_event_open, &wanted, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
  if (event < 0) {
    is_refused = errno != ESRCH;
    return false;
  }
  long ring = syscall(SYS_mmap, 0L, mapping_size(), PROT_READ | PROT_WRITE, MAP_SHARED, event, 0L);
  if ((is_refused = ring == -1))
    syscall(SYS_close, event);
  else
    *probe = (struct probe){.ring = (void *)ring, .event = event};
  return !is_refused;
}

static bool control(const struct probe *probe, unsigned long request, long argument) {
  return !syscall(SYS_ioctl, probe->event, request, argument);
}

bool probe_arm(struct probe *probe, pid_t tid) {
  if (probe->to_skip) {
    probe->to_skip--;
    return false;
  }
  if (!probe->ring && !probe_open(probe, tid)) return false;
  control(probe, PERF_EVENT_IOC_RESET, 0);
  probe->is_armed = probe->copy_pending ? control(probe, PERF_EVENT_IOC_ENABLE, 0)
                                        : control(probe, PERF_EVENT_IOC_REFRESH, 1);
  probe->copy_pending |= probe->is_armed;
  return probe->is_armed;
}

static bool take_copy(struct perf_event_mmap_page *ring, struct copy *copy) {
  uint64_t head = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE), tail = ring->data_tail;
  bool is_whole = head - tail >= sizeof *copy;
  if (is_whole) {
    const char *data = (const char *)ring + ring->data_offset;
    size_t start = tail % ring->data_size, to_end = ring->data_size - start;
    size_t first = to_end < sizeof *copy ? to_end : sizeof *copy;
    memcpy(mempcpy(copy, data + start, first), data, sizeof *copy - first);
  }
  __atomic_store_n(&ring->data_tail, head, __ATOMIC_RELEASE);
  return is_whole && copy->header.type == PERF_RECORD_SAMPLE && copy->header.size == sizeof *copy;
}

bool probe_collect(struct probe *probe, struct native_stack *stack) {
  static struct copy copy;
  if (!probe->is_armed) return false;
  probe->is_armed = false;
  control(probe, PERF_EVENT_IOC_DISABLE, 0);
  bool is_taken = take_copy(probe->ring, &copy);
  probe->copy_pending = !is_taken;
  // While the thread is in the kernel, the timer keeps firing without taking a copy. A late copy
  // shows other code than was running at the sample, and the interrupts cost the thread time.
  uint64_t armed_ns = 0;
  syscall(SYS_read, probe->event, &armed_ns, sizeof armed_ns);
  if (armed_ns > 10 * DELAY_NS) probe->to_skip = SKIPS_AFTER_LATE_COPY;
  if (!is_taken || probe->to_skip || copy.stack_size > sizeof copy.stack) return false;
  const uint64_t *registers = copy.registers;
  native_unwind_copy((struct registers){registers[INSTRUCTION], registers[STACK_POINTER],
                                        registers[FRAME_POINTER], LINK_OF(registers)},
                     copy.stack, copy.stack_size, stack);
  return true;
}

void probe_close(struct probe *probe) {
  if (probe->ring) {
    syscall(SYS_munmap, probe->ring, mapping_size());
    syscall(SYS_close, probe->event);
  }
  *probe = (struct probe){0};
}
