// A preload under which a file grows only after a minute, as on a filesystem that hangs.
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

int posix_fallocate(int descriptor, off_t offset, off_t size) {
  if (offset) sleep(60);
  return (int)syscall(SYS_fallocate, descriptor, 0, offset, size);
}
