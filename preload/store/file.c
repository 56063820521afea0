#include "preload/store/file.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <sys/vfs.h>
#include <unistd.h>

static const uint32_t snapshot_filesystems[] = {
    // Over a network, or through a daemon, a store can block.
    0x00006969, // NFS
    0xfe534d42, // SMB2
    0xff534d42, // CIFS
    0x0bd00bd0, // Lustre
    0x47504653, // GPFS
    0x19830326, // BeeGFS
    0x00c36400, // Ceph
    0xaad7aaea, // PanFS
    0x18031977, // WekaFS
    0x20030528, // OrangeFS
    0x5346414f, // OpenAFS
    0x6b414653, // kAFS
    0x01161970, // GFS2
    0x7461636f, // OCFS2
    0x01021997, // 9P
    0x65735546, // FUSE
    // These copy on every write, so space cannot be reserved and a full disk would raise SIGBUS.
    0x2fc12fc1, // ZFS
    0xca451a4e, // bcachefs
};

int directory_prepare(const char *directory, bool *needs_snapshots) {
  char *path = strdup(directory);
  if (!path) return ENOMEM;
  for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
    *slash = '\0';
    mkdir(path, 0777);
  }
  free(path);
  int error = mkdir(directory, 0777) && errno != EEXIST ? errno : 0;
  struct statfs filesystem;
  if (statfs(directory, &filesystem)) return error ?: errno;
  *needs_snapshots = false;
  for (size_t i = 0; i < sizeof snapshot_filesystems / sizeof *snapshot_filesystems; i++)
    *needs_snapshots |= (uint32_t)filesystem.f_type == snapshot_filesystems[i];
  return 0;
}

// Asked first, because going past the limit raises SIGXFSZ.
static int check_size_limit(size_t size) {
  struct rlimit limit;
  return !getrlimit(RLIMIT_FSIZE, &limit) && size > limit.rlim_cur ? EFBIG : 0;
}

// Descriptors are used through syscall(), here and below, since a sanitizer or an I/O tracer would
// take a private descriptor for the program's of the same number.
static int error_of(long result) { return result < 0 ? errno : 0; }

int file_write(int descriptor, const void *bytes, size_t size, size_t offset) {
  int error = check_size_limit(offset + size);
  for (size_t done = 0; !error && done < size;) {
    long written =
        syscall(SYS_pwrite64, descriptor, (const char *)bytes + done, size - done, offset + done);
    if (written > 0)
      done += written;
    else if (!written || errno != EINTR)
      error = written ? errno : EIO;
  }
  return error;
}

int file_extend(int descriptor, size_t size) {
  long present = syscall(SYS_lseek, descriptor, 0, SEEK_END);
  if (present >= 0 && (size_t)present >= size) return 0;
  return check_size_limit(size) ?: error_of(syscall(SYS_ftruncate, descriptor, size));
}

// A network filesystem reports a full disk only now, or on closing.
int file_flush(int descriptor) {
  int error = error_of(syscall(SYS_fdatasync, descriptor));
  return error == EINVAL ? 0 : error;
}

int file_close(int descriptor) { return error_of(syscall(SYS_close, descriptor)); }

// A store to a page with no disk space behind it would raise SIGBUS.
static int reserve_and_map(int descriptor, struct segment *segment) {
  int error = check_size_limit(segment->offset + segment->size);
  if (error) return error;
  do error = posix_fallocate(descriptor, (off_t)segment->offset, (off_t)segment->size);
  while (error == EINTR);
  if (error) return error;
  segment->is_file = true;
  segment->base = (char *)syscall(SYS_mmap, NULL, segment->size, PROT_READ | PROT_WRITE, MAP_SHARED,
                                  descriptor, segment->offset);
  return error_of(segment->base == MAP_FAILED ? -1 : 0);
}

// A file is written under a hidden name and then renamed, so no reader ever sees half a header.
struct draft {
  char *path;
  int descriptor;
};

static int draft_open(struct draft *draft, const char *directory) {
  if (asprintf(&draft->path, "%s/.gputrace-XXXXXX", directory) < 0) return ENOMEM;
  draft->descriptor = mkostemp(draft->path, O_CLOEXEC);
  if (draft->descriptor < 0) {
    int error = errno;
    free(draft->path);
    return error ?: EIO;
  }
  // The lock marks the writer as alive. It lasts as long as any mapping of the file.
  flock(draft->descriptor, LOCK_EX | LOCK_NB);
  return 0;
}

static int draft_close(struct draft *draft, struct profile_file *file, int error) {
  struct stat status;
  if (error) {
    unlink(draft->path);
  } else if (!fstat(draft->descriptor, &status)) {
    file->device = status.st_dev;
    file->inode = status.st_ino;
  }
  close(draft->descriptor);
  free(draft->path);
  return error;
}

static char *candidate_path(const char *directory, unsigned number) {
  struct utsname system;
  uname(&system);
  // A leading dot would hide the profile, and a leading dash make it look like a flag.
  const char *program = program_invocation_short_name + strspn(program_invocation_short_name, ".-");
  char infix[16] = "", *path;
  if (number) (void)snprintf(infix, sizeof infix, ".%u", number);
  if (asprintf(&path, "%s/%.100s.%s.%d%s" PROFILE_SUFFIX, directory, *program ? program : "program",
               system.nodename, getpid(), infix) < 0)
    return NULL;
  for (char *byte = path + strlen(directory) + 1; *byte; byte++)
    if ((unsigned char)*byte < ' ' || *byte == '/') *byte = '_';
  return path;
}

static int rename_without_replacing(const char *from, const char *to) {
  if (!renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE)) return 0;
  if (errno == EEXIST || link(from, to)) return errno; // NFS supports only link()
  unlink(from);
  return 0;
}

static int give_first_name(const struct draft *draft, struct profile_file *file,
                           const char *directory) {
  for (unsigned number = 0;; number++) {
    char *path = candidate_path(directory, number);
    int error = path ? rename_without_replacing(draft->path, path) : ENOMEM;
    if (!error)
      file->path = path;
    else
      free(path);
    if (error != EEXIST) return error;
  }
}

static int fill_mapped(int descriptor, const struct profile_header *header,
                       struct segment *mapping) {
  // Btrfs keeps a reservation only for a file that is not copied on write.
  int attributes = 0;
  if (!ioctl(descriptor, FS_IOC_GETFLAGS, &attributes))
    ioctl(descriptor, FS_IOC_SETFLAGS, &(long){attributes | FS_NOCOW_FL});
  int error = reserve_and_map(descriptor, mapping);
  if (!error) memcpy(mapping->base, header, header->used);
  return error;
}

static int fill_unmapped(int descriptor, const struct profile_header *header) {
  return file_extend(descriptor, header->file_size)
             ?: file_write(descriptor, header, header->used, 0) ?: file_flush(descriptor);
}

int file_create(struct profile_file *file, const char *directory,
                const struct profile_header *header, struct segment *mapping) {
  struct draft draft;
  int error = draft_open(&draft, directory);
  if (error) return error;
  error = mapping ? fill_mapped(draft.descriptor, header, mapping)
                  : fill_unmapped(draft.descriptor, header);
  if (!error && (error = give_first_name(&draft, file, directory)) && mapping)
    munmap(mapping->base, mapping->size);
  if (!error && !mapping) {
    void *holder = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE, draft.descriptor, 0);
    if (holder != MAP_FAILED) file->lock_holder = holder;
  }
  return draft_close(&draft, file, error);
}

static bool is_our_file(const struct profile_file *file, const struct stat *status) {
  return status->st_dev == file->device && status->st_ino == file->inode;
}

int file_open(const struct profile_file *file, int *descriptor) {
  *descriptor =
      (int)syscall(SYS_openat, AT_FDCWD, file->path, O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
  if (*descriptor < 0) return errno;
  struct stat status;
  if (!syscall(SYS_fstat, *descriptor, &status) && is_our_file(file, &status)) return 0;
  file_close(*descriptor);
  return ENOENT;
}

int file_grow(const struct profile_file *file, struct segment *segment) {
  int descriptor, error = file_open(file, &descriptor);
  if (error) return error;
  error = reserve_and_map(descriptor, segment);
  file_close(descriptor);
  return error;
}

bool file_is_in_place(const struct profile_file *file) {
  struct stat status;
  // A process that has dropped its privileges may be unable to stat its profile, which still
  // exists.
  return stat(file->path, &status) ? errno != ENOENT : is_our_file(file, &status);
}

void file_unlock(struct profile_file *file) {
  if (file->lock_holder) munmap(file->lock_holder, 1);
  file->lock_holder = NULL;
}
