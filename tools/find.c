#include "tools/find.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "report/format/reader.h"
#include "report/model/runs.h"
#include "report/support/hash.h"
#include "report/support/map.h"
#include "tools/verb.h"

static void add(struct found *found, const char *path, bool was_named) {
  struct found_file file = {path, was_named};
  LIST_ADD(&found->arena, found->files, arena_copy(&found->arena, &file, sizeof file));
}

bool names_profile(const char *path) {
  const char *dot = strrchr(path, '.');
  return dot && !strcmp(dot, PROFILE_SUFFIX);
}

static int is_profile_name(const struct dirent *entry) {
  return names_profile(entry->d_name) && entry->d_type != DT_DIR;
}

bool find_in_directory(struct found *found, const char *directory) {
  struct dirent **entries;
  int count = scandir(directory, &entries, is_profile_name, versionsort);
  if (count < 0) return false;
  const char *slash = directory[strlen(directory) - 1] == '/' ? "" : "/";
  if (!strcmp(directory, ".")) directory = slash = "";
  for (int i = 0; i < count; i++) {
    add(found, arena_printf(&found->arena, "%s%s%s", directory, slash, entries[i]->d_name), false);
    free(entries[i]);
  }
  free(entries);
  return true;
}

void find_path(struct found *found, const char *path) {
  struct stat status;
  size_t before = found->files.count;
  if (stat(path, &status) || !S_ISDIR(status.st_mode))
    add(found, path, true);
  else if (!find_in_directory(found, path))
    fail("%s: %s", path, strerror(errno));
  else if (found->files.count == before)
    fail("%s: there is no profile (*%s) in this directory", path, PROFILE_SUFFIX);
}

void keep_distinct(struct found *found) {
  struct map seen = {0};
  size_t kept = 0;
  for (size_t i = 0; i < found->files.count; i++) {
    struct found_file *file = found->files.rows[i];
    struct stat status;
    if (!stat(file->path, &status)) {
      uint64_t key = hash_bytes(&status.st_ino, sizeof status.st_ino, status.st_dev);
      if (map_get(&seen, key)) continue;
      if (!map_put(&seen, key, file)) out_of_memory();
    }
    found->files.rows[kept++] = file;
  }
  found->files.count = kept;
  map_clear(&seen);
}

static bool read_member(const char *path, struct run_member *member) {
  struct profile profile;
  if (!profile_open_header(&profile, path)) return false;
  *member = run_member_of(&profile);
  profile_close(&profile);
  return true;
}

static uid_t owner_of(const struct found_file *file) {
  struct stat status;
  return lstat(file->path, &status) ? geteuid() : status.st_uid;
}

size_t drop_unreadable_users(struct found *found) {
  struct found_file **files = found->files.rows;
  size_t count = found->files.count;
  uid_t *owners = arena_alloc(&found->arena, count * sizeof *owners), self = geteuid();
  struct map readable_owners = {0};
  for (size_t i = 0; i < count; i++) {
    owners[i] = files[i]->was_named ? self : owner_of(files[i]);
    uint64_t key = owners[i] + 1ULL;
    if (!map_get(&readable_owners, key) &&
        (owners[i] == self || read_member(files[i]->path, &(struct run_member){0})) &&
        !map_put(&readable_owners, key, found))
      out_of_memory();
  }
  // If no profile at all can be read, keep the files, so that each is reported with its cause.
  if (!readable_owners.count) return 0;
  found->files.count = 0;
  for (size_t i = 0; i < count; i++)
    if (map_get(&readable_owners, owners[i] + 1ULL)) files[found->files.count++] = files[i];
  map_clear(&readable_owners);
  return count - found->files.count;
}

// A file whose header cannot be read may belong to any run of its owner's, so it stays, to be named
// as a gap.
static void keep_newest_run(struct found *found) {
  struct found_file **files = found->files.rows, *newest_file = NULL;
  size_t count = found->files.count, readable = 0, newest = 0;
  struct run_member *members = arena_alloc(&found->arena, count * sizeof *members);
  bool *is_readable = arena_alloc(&found->arena, count);
  for (size_t i = 0; i < count; i++) {
    if (!(is_readable[i] = read_member(files[i]->path, &members[readable]))) continue;
    if (!readable || members[readable].start_unix_ns > members[newest].start_unix_ns) {
      newest = readable;
      newest_file = files[i];
    }
    readable++;
  }
  if (!newest_file) return;
  runs_number(members, readable);
  uid_t owner = owner_of(newest_file);
  found->files.count = 0;
  for (size_t i = 0, member = 0; i < count; i++)
    if (is_readable[i] ? members[member++].run_index == members[newest].run_index
                       : owner_of(files[i]) == owner)
      files[found->files.count++] = files[i];
}

// GPUTRACE_DIR, if it names a directory other than this one.
static const char *directory_elsewhere(void) {
  const char *directory = getenv("GPUTRACE_DIR");
  struct stat here, there;
  if (!directory || stat(directory, &there) || !S_ISDIR(there.st_mode)) return NULL;
  bool is_here = !stat(".", &here) && here.st_dev == there.st_dev && here.st_ino == there.st_ino;
  return is_here ? NULL : directory;
}

void find_newest_run(struct found *found) {
  const char *elsewhere = directory_elsewhere();
  if (!find_in_directory(found, ".")) fail("cannot read this directory: %s", strerror(errno));
  if (found->files.count) {
    if (elsewhere) notice("this is the newest run here, not in GPUTRACE_DIR (%s)", elsewhere);
  } else if (elsewhere) {
    find_path(found, elsewhere);
  } else {
    fail("there is no profile (*%s) here; name one, or make one with gputrace run", PROFILE_SUFFIX);
  }
  keep_newest_run(found);
}

void keep_run(struct found *found, uint64_t run) {
  size_t kept = 0;
  for (size_t i = 0; i < found->files.count; i++) {
    struct run_member member;
    if (read_member(found->files.rows[i]->path, &member) && member.run == run)
      found->files.rows[kept++] = found->files.rows[i];
  }
  found->files.count = kept;
}
