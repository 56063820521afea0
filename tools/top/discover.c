// Finds profiles: where the user points, or else among the mappings of the user's processes.
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "report/format/reader.h"
#include "report/support/hash.h"
#include "tools/find.h"
#include "tools/top/watch.h"

static uint64_t key_of(const char *path) { return hash_text(path, 0); }

static void add(struct watch *watch, const char *path, int pid) {
  char *real = realpath(path, NULL);
  if (!real || map_get(&watch->by_path, key_of(real))) {
    free(real);
    return;
  }
  struct watched *watched = allocated(malloc(sizeof *watched));
  *watched = (struct watched){.path = real, .found_in_pid = pid};
  if (!map_put(&watch->by_path, key_of(real), watched)) out_of_memory();
  *watch->end = watched;
  watch->end = &watched->next;
}

// A directory may hold very many finished profiles, so each is opened only once.
static bool has_exited(struct watch *watch, const char *path) {
  struct stat status;
  if (stat(path, &status)) return false;
  uint64_t key = hash_bytes(&status.st_ctim, sizeof status.st_ctim, key_of(path) ^ status.st_ino);
  if (map_get(&watch->exited, key)) return true;
  struct profile profile;
  if (!profile_open_header(&profile, path)) return false;
  bool exited = profile.header.flags & PROFILE_EXITED;
  profile_close(&profile);
  if (exited && !map_put(&watch->exited, key, watch)) out_of_memory();
  return exited;
}

static void search_path(struct watch *watch, const char *path) {
  struct found found = {0};
  if (!find_in_directory(&found, path)) add(watch, path, 0);
  LIST_EACH (file, found.files)
    if (!has_exited(watch, file->path)) add(watch, file->path, 0);
  arena_clear(&found.arena);
}

// The kernel writes a line end in a path as \012.
static void restore_line_ends(char *path) {
  for (char *escape; (escape = strstr(path, "\\012")); path = escape + 1) {
    *escape = '\n';
    memmove(escape + 1, escape + 4, strlen(escape + 4) + 1);
  }
}

static void search_mappings(struct watch *watch, int pid) {
  char name[32], *line = NULL;
  snprintf(name, sizeof name, "/proc/%d/maps", pid);
  FILE *maps = fopen(name, "re");
  if (!maps) return;
  for (size_t room = 0; getline(&line, &room, maps) > 0;) {
    line[strcspn(line, "\n")] = 0;
    char *path = strchr(line, '/');
    if (!path || !names_profile(path)) continue;
    restore_line_ends(path);
    add(watch, path, pid);
  }
  free(line);
  fclose(maps);
}

static void search_processes(struct watch *watch, const struct map *known_pids) {
  DIR *proc = opendir("/proc");
  if (!proc) return;
  for (struct dirent *entry; (entry = readdir(proc));) {
    int pid = (int)strtol(entry->d_name, NULL, 10);
    struct stat status;
    // Reading its mappings holds a process's lock on them, so a traced one is asked only once.
    if (pid > 0 && !map_get(known_pids, pid) && !fstatat(dirfd(proc), entry->d_name, &status, 0) &&
        status.st_uid == geteuid())
      search_mappings(watch, pid);
  }
  closedir(proc);
}

void watch_discover(struct watch *watch) {
  struct map known_pids = {0};
  for (watch->end = &watch->first; *watch->end; watch->end = &(*watch->end)->next) {
    struct watched *each = *watch->end;
    if (!map_put(&watch->by_path, key_of(each->path), each) ||
        (each->found_in_pid && !map_put(&known_pids, each->found_in_pid, each)))
      out_of_memory();
  }
  if (!watch->path_count) search_processes(watch, &known_pids);
  for (size_t i = 0; i < watch->path_count; i++) search_path(watch, watch->paths[i]);
  map_clear(&known_pids);
  map_clear(&watch->by_path);
}
