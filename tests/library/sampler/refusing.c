// refusing WHAT COMMAND...: runs a command under seccomp rules like a container's.
//
//   reads  process_vm_readv fails    perf  perf_event_open kills the process
//   files  a thread cannot have descriptors of its own, and so cannot read /proc
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { CLOSE_RANGE = 436 };

static int answer(unsigned call, unsigned action) {
  struct sock_filter rules[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1), BPF_STMT(BPF_RET | BPF_K, action),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, rules});
}

int main(int count, char **arguments) {
  const unsigned fail = SECCOMP_RET_ERRNO | EPERM;
  if (count < 3 || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
      (!strcmp(arguments[1], "reads") && answer(SYS_process_vm_readv, fail)) ||
      (!strcmp(arguments[1], "perf") && answer(SYS_perf_event_open, SECCOMP_RET_KILL_PROCESS)) ||
      (!strcmp(arguments[1], "files") && (answer(CLOSE_RANGE, fail) || answer(SYS_unshare, fail))))
    return 125;
  execv(arguments[2], arguments + 2);
  return 126;
}
