// The index of live allocations. One lock guards it, since peaks are those of the whole process.
#pragma once

#include "preload/record/call.h"
#include "preload/record/device.h"

// Names an allocation within an API: by an opaque handle, or by an address.
struct memory_key {
  uint64_t value; // 0 for none
  bool is_address;
};

static inline struct memory_key handle_key(const void *handle) {
  return (struct memory_key){(uintptr_t)handle, false};
}

static inline struct memory_key address_key(uint64_t address) {
  return (struct memory_key){address, true};
}

// A place in an allocation. With an address key, the address may be anywhere inside it.
struct place {
  struct memory_key key;
  uint64_t offset;
};

struct memory {
  struct memory_key key;
  uint64_t bytes;
  enum memory_kind kind;
  struct device *device; // NULL if it belongs to several, or to none
  const void *owner;     // an object, such as a context, whose end frees this memory; or NULL
  bool unified;          // counts among usm_allocations
  bool pooled;           // the driver serves it from a pool, so that churn is cheap
  uint64_t padding;      // bytes past the requested size that also belong to the allocation
};

// After the real call has succeeded. The program holds one reference.
void allocation_record(struct call *call, const struct memory *memory);

// Records memory that is not an allocation of its own: a sub-buffer, a mapping, an imported handle.
// A view can be found, retained and released like an allocation. If `parent` names a known
// allocation or view, the new view holds a reference to it and takes its kind and device.
void view_record(const struct api *api, const struct memory *view, struct place parent);

void allocation_retain(const struct api *api, struct memory_key key);

// Dropping a reference takes two steps, because the driver may give the address to another thread
// before the real call returns. An unknown key changes nothing.
struct release {
  struct allocation *allocation;
  bool was_last;
};
struct release release_begin(const struct api *api, struct memory_key key);  // before the real call
void release_end(struct call *call, struct release release, bool succeeded); // after it

// Frees whatever `owner` still has. Call it once the owner has ended, with a tick from before the
// real call, so that allocations of a new owner at the same address stay.
void allocations_free_owned(const struct api *api, const void *owner, uint64_t before_tick);

// Finds by handle, or by any address inside. False if there is no such allocation or view.
bool allocation_find(const struct api *api, struct memory_key key, struct memory *found);

// Notes a write for the search for repeated uploads: see uploads_note_write. Transfers do this
// themselves; UINT64_MAX bytes reach to the allocation's end.
bool allocation_note_write(const struct api *api, struct place place, uint64_t bytes,
                           uint64_t hash);
