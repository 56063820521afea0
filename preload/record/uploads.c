#include "preload/record/uploads.h"

#include <stdlib.h>

enum { UPLOADS_KEPT = 64 };

struct uploads {
  size_t count;
  struct upload {
    uint64_t offset, bytes, hash;
  } kept[];
};

bool uploads_note_write(struct uploads **uploads, uint64_t offset, uint64_t bytes, uint64_t hash) {
  struct uploads *list = *uploads;
  size_t count = 0;
  for (size_t i = 0; list && i < list->count; i++) {
    struct upload old = list->kept[i];
    // Kept uploads never overlap, so if an equal one is found, none has been dropped before it.
    if (old.offset == offset && old.bytes == bytes && old.hash == hash) return true;
    bool overlaps =
        old.offset < offset ? offset - old.offset < old.bytes : old.offset - offset < bytes;
    if (!overlaps) list->kept[count++] = old;
  }
  if (list) list->count = count;
  if (!hash || count == UPLOADS_KEPT) return false;
  list = realloc(list, sizeof *list + (count + 1) * sizeof *list->kept);
  if (!list) return false;
  list->kept[count] = (struct upload){offset, bytes, hash};
  list->count = count + 1;
  *uploads = list;
  return false;
}
