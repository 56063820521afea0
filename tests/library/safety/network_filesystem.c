// A preload that makes every directory look like NFS.
#include <linux/magic.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

int statfs(const char *path, struct statfs *filesystem) {
  int result = (int)syscall(SYS_statfs, path, filesystem);
  filesystem->f_type = NFS_SUPER_MAGIC;
  return result;
}
