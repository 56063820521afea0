// A preload that emulates the cycle counter, and makes it jump by JUMP times 2^48 ticks at
// each SIGUSR2.
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

static _Atomic int64_t offset = 1LL << 50;

// The vDSO's would read the counter.
int clock_gettime(clockid_t clock, struct timespec *now) {
  return (int)syscall(SYS_clock_gettime, clock, now);
}

#ifdef __x86_64__
static void read_counter(int number, siginfo_t *info, void *context) {
  (void)number, (void)info;
  greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  uint64_t ticks = 3 * (now.tv_sec * 1000000000 + now.tv_nsec) + offset;
  registers[REG_RAX] = (greg_t)(ticks & UINT32_MAX);
  registers[REG_RDX] = (greg_t)(ticks >> 32);
  registers[REG_RIP] += ((const char *)registers[REG_RIP])[1] == 0x31 ? 2 : 3; // rdtsc or rdtscp
}

static int64_t distance;

static void jump(int number) { offset += number ? distance : 0; }

__attribute__((constructor)) static void emulate(void) {
  distance = atol(getenv("JUMP") ?: "0") * (1LL << 48);
  sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = read_counter, .sa_flags = SA_SIGINFO},
            NULL);
  sigaction(SIGUSR2, &(struct sigaction){.sa_handler = jump, .sa_flags = SA_RESTART}, NULL);
  prctl(PR_SET_TSC, PR_TSC_SIGSEGV);
}
#endif
