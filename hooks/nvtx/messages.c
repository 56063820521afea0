// The names of ranges and domains.
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "hooks/nvtx/nvtx.h"
#include "preload/record/gaps.h"
#include "report/support/hash.h"
#include "report/support/map.h"

enum { INTERNED_LIMIT = 100000 };

// A forked child forgets the table, but the texts that it has handles to stay.
static PER_PROCESS struct lock interned_lock;
static PER_PROCESS struct map interned;

// wcstombs would depend on the program's locale.
static size_t utf8_encode(char bytes[4], uint32_t point) {
  if (point > 0x10ffff || (point >= 0xd800 && point <= 0xdfff)) point = 0xfffd;
  size_t size = 1 + (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
  for (size_t i = size - 1; i > 0; i--, point >>= 6) bytes[i] = (char)(0x80 | (point & 0x3f));
  bytes[0] = (char)(size == 1 ? point : 0xff00 >> size | point);
  return size;
}

static size_t append(char *name, size_t size, const char *bytes, size_t count) {
  count = MIN(count, NAME_SIZE - 1 - size);
  memcpy(name + size, bytes, count);
  return size + count;
}

size_t message_format(char name[NAME_SIZE], const char *domain, struct message message) {
  size_t size = 0;
  if (domain) size = append(name, append(name, size, domain, strlen(domain)), ":", 1);
  if (message.wide) {
    char bytes[4];
    for (const wchar_t *each = message.wide; *each && size < NAME_SIZE - 1; each++)
      size = append(name, size, bytes, utf8_encode(bytes, *each));
  } else {
    const char *text = message.narrow ? message.narrow : "(unnamed)";
    size = append(name, size, text, strnlen(text, NAME_SIZE));
  }
  name[size] = 0;
  return size + 1;
}

const char *message_intern(struct message message) {
  char name[NAME_SIZE];
  message_format(name, NULL, message);
  uint64_t key = hash_text(name, 0);
  lock_take(&interned_lock);
  char *kept = map_get(&interned, key);
  bool is_full = !kept && interned.count >= INTERNED_LIMIT;
  if (!kept && !is_full && (kept = strdup(name))) map_put(&interned, key, kept);
  lock_drop(&interned_lock);
  if (!is_full) return kept;
  GAP_RECORD_ONCE(
      "too_many_ranges",
      "the table of NVTX's registered names is full (%d at most); later ones are (other)",
      INTERNED_LIMIT);
  return "(other)";
}
