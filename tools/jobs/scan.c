#include "tools/jobs/scan.h"

#include <errno.h>
#include <fts.h>
#include <string.h>
#include <sys/stat.h>

#include "report/format/reader.h"
#include "report/support/hash.h"
#include "report/support/words.h"
#include "tools/find.h"
#include "tools/verb.h"

struct scanned_directory {
  const char *path;
  size_t profile_count;
};

void scan_skip(struct scan *scan, const char *path, const char *reason) {
  if (!scan->skipped_count++)
    scan->first_skipped = arena_printf(&scan->arena, "%s: %s", path, reason);
}

static struct scanned_directory *directory_of(struct scan *scan, const char *path) {
  size_t length = base_name(path) - path;
  uint64_t key = hash_bytes(path, length, 0);
  struct scanned_directory *directory = map_get(&scan->directories, key);
  if (directory) return directory;
  directory = arena_alloc(&scan->arena, sizeof *directory);
  directory->path = length ? arena_copy(&scan->arena, path, length) : ".";
  if (!map_put(&scan->directories, key, directory)) out_of_memory();
  return directory;
}

// A file can be reached twice, through a link or through paths that overlap.
static bool is_new(struct scan *scan, const struct stat *status) {
  uint64_t key = hash_bytes(&status->st_ino, sizeof status->st_ino, status->st_dev);
  if (map_get(&scan->seen, key)) return false;
  if (!map_put(&scan->seen, key, scan)) out_of_memory();
  return true;
}

static void add_file(struct scan *scan, const char *path, bool was_named) {
  struct stat status;
  struct profile profile;
  // A link that leads nowhere is known by its own inode.
  if (stat(path, &status) && lstat(path, &status)) {
    scan_skip(scan, path, strerror(errno));
    return;
  }
  if (!is_new(scan, &status)) return;
  if (!profile_open_header(&profile, path)) {
    scan_skip(scan, path, profile.error);
    return;
  }
  struct scanned_file file = {.path = arena_copy(&scan->arena, path, strlen(path)),
                              // Of a named file's directory, the rest is unknown.
                              .directory = was_named ? NULL : directory_of(scan, path),
                              .owner = status.st_uid,
                              .member = run_member_of(&profile)};
  profile_close(&profile);
  if (file.directory) file.directory->profile_count++;
  LIST_ADD(&scan->arena, scan->files, arena_copy(&scan->arena, &file, sizeof file));
}

void scan_path(struct scan *scan, const char *path) {
  struct stat status;
  if (stat(path, &status)) fail("%s: %s", path, strerror(errno));
  if (!S_ISDIR(status.st_mode)) {
    add_file(scan, path, true);
    return;
  }
  int options = FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR | FTS_NOSTAT;
  FTS *tree = allocated(fts_open((char *[]){(char *)path, NULL}, options, NULL));
  for (const FTSENT *entry; (entry = fts_read(tree));) {
    if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR || entry->fts_info == FTS_NS)
      scan_skip(scan, entry->fts_path, strerror(entry->fts_errno));
    else if (entry->fts_info != FTS_D && entry->fts_info != FTS_DP &&
             names_profile(entry->fts_name))
      add_file(scan, entry->fts_path, false);
  }
  fts_close(tree);
}

static int by_owner(const void *first, const void *second) {
  const struct scanned_file *a = first, *b = second;
  return (a->owner > b->owner) - (a->owner < b->owner);
}

static int by_run_and_start(const void *first, const void *second) {
  const struct scanned_file *a = first, *b = second;
  if (a->member.run_index != b->member.run_index)
    return a->member.run_index < b->member.run_index ? -1 : 1;
  if (a->member.start_unix_ns != b->member.start_unix_ns)
    return a->member.start_unix_ns < b->member.start_unix_ns ? -1 : 1;
  return strcmp(a->path, b->path);
}

// Returns how many runs they are.
static size_t number_runs(struct scanned_file **files, size_t count, size_t first_index) {
  struct arena scratch = {0};
  struct run_member *members = arena_alloc(&scratch, count * sizeof *members);
  for (size_t i = 0; i < count; i++) members[i] = files[i]->member;
  size_t runs = runs_number(members, count);
  for (size_t i = 0; i < count; i++)
    files[i]->member.run_index = first_index + members[i].run_index;
  arena_clear(&scratch);
  return runs;
}

// Each owner's files apart, so that nobody's profile is charged to another's run.
void scan_finish(struct scan *scan) {
  map_clear(&scan->seen);
  map_clear(&scan->directories);
  LIST_SORT(scan->files, by_owner);
  struct scanned_file **files = scan->files.rows;
  for (size_t first = 0, end = 0, runs = 0; first < scan->files.count; first = end) {
    while (end < scan->files.count && files[end]->owner == files[first]->owner) end++;
    runs += number_runs(files + first, end - first, runs);
  }
  LIST_SORT(scan->files, by_run_and_start);
}

const char *scan_own_directory(struct scanned_file *const *files, size_t count) {
  const struct scanned_directory *directory = files[0]->directory;
  for (size_t i = 0; i < count; i++)
    if (files[i]->directory != directory) return NULL;
  return directory && directory->profile_count == count ? directory->path : NULL;
}
