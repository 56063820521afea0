#include "hooks/common/virtual_memory.h"

#include <stdlib.h>

void mapping_record(const struct call *call, uint64_t address, uint64_t bytes,
                    struct place physical) {
  view_record(call_api(call), &(struct memory){address_key(address), .bytes = bytes}, physical);
}

// Steps over the mapping at *address. False at `end`, or where nothing is mapped.
static bool next_mapping(const struct api *api, uint64_t *address, uint64_t end,
                         struct memory *mapping) {
  if (*address >= end || !allocation_find(api, address_key(*address), mapping)) return false;
  *address = mapping->key.value + mapping->bytes;
  return mapping->bytes;
}

struct unmapping unmapping_begin(const struct call *call, uint64_t start, uint64_t bytes) {
  const struct api *api = call_api(call);
  struct unmapping begun = {start, .end = start + bytes};
  struct memory mapping;
  size_t count = 0;
  for (uint64_t at = start; next_mapping(api, &at, begun.end, &mapping);) count++;
  begun.releases = count ? calloc(count, sizeof *begun.releases) : NULL;
  while (begun.releases && begun.count < count && next_mapping(api, &start, begun.end, &mapping))
    begun.releases[begun.count++] = release_begin(api, mapping.key);
  return begun;
}

void unmapping_end(struct call *call, struct unmapping unmapping, bool succeeded) {
  const struct api *api = call_api(call);
  for (size_t i = 0; i < unmapping.count; i++, call->ticks = 0)
    release_end(call, unmapping.releases[i], succeeded);
  // With no room for the list, late is better than never.
  bool is_late = succeeded && !unmapping.releases;
  struct memory mapping;
  for (; is_late && next_mapping(api, &unmapping.start, unmapping.end, &mapping); call->ticks = 0)
    release_end(call, release_begin(api, mapping.key), true);
  free(unmapping.releases);
}
