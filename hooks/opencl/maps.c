// Maps and unmaps of buffers, images and SVM.

#include <stdlib.h>

#include "hooks/opencl/command.h"

enum { MOST_MAPPINGS = 100000 };

// An unmap names only the pointer, so its size and direction are those of the latest such map.
struct mapping {
  uint64_t bytes, count;
  bool is_written;
  struct mapping *earlier;
};

static PER_PROCESS struct {
  struct lock lock;
  struct map latest;
  size_t count;
} mappings;

static uint64_t key_of(cl_mem memory, const void *pointer) {
  return hash_pair((uintptr_t)memory, (uintptr_t)pointer);
}

static void add_mapping(uint64_t key, uint64_t bytes, bool is_written) {
  lock_take(&mappings.lock);
  struct mapping *latest = map_get(&mappings.latest, key), *added;
  if (latest && latest->bytes == bytes && latest->is_written == is_written) {
    latest->count++;
  } else if (mappings.count < MOST_MAPPINGS && (added = malloc(sizeof *added))) {
    *added = (struct mapping){bytes, 1, is_written, latest};
    if (map_put(&mappings.latest, key, added))
      mappings.count++;
    else
      free(added);
  }
  lock_drop(&mappings.lock);
}

// Its count is 0 if there is none.
static struct mapping take_mapping(uint64_t key) {
  lock_take(&mappings.lock);
  struct mapping *latest = map_get(&mappings.latest, key);
  struct mapping taken = latest ? *latest : (struct mapping){0};
  if (latest && !--latest->count) {
    map_remove(&mappings.latest, key);
    if (latest->earlier) map_put(&mappings.latest, key, latest->earlier);
    mappings.count--;
    free(latest);
  }
  lock_drop(&mappings.lock);
  return taken;
}

static bool writes(cl_map_flags flags) { return flags != CL_MAP_READ; }

static void mapped(struct opencl_command *command, cl_mem memory, const void *pointer,
                   cl_map_flags flags, struct transfer transfer) {
  object_made(command->call, OBJECT_MAP, pointer);
  add_mapping(key_of(memory, pointer), transfer.bytes, writes(flags));
  transfer.moves_data = !flags || flags & CL_MAP_READ;
  if (!writes(flags)) transfer.written = (struct place){0};
  command_transfers(command, WORK_MAP, &transfer);
}

void *on_clEnqueueMapBuffer(struct call *call, cl_command_queue queue, cl_mem buffer,
                            cl_bool blocking, cl_map_flags flags, size_t offset, size_t size,
                            EVENT_PARAMETERS, cl_int *status) {
  struct opencl_command command = TRANSFER_ON(queue, WORK_MAP, size);
  void *pointer = forward_clEnqueueMapBuffer(call, queue, buffer, blocking, flags, offset, size,
                                             EVENT_ARGUMENTS(command), status);
  if (command_succeeded(&command, !pointer))
    mapped(&command, buffer, pointer, flags,
           (struct transfer){
               .bytes = size, .blocking = blocking, .written = {handle_key(buffer), offset}});
  return pointer;
}

void *on_clEnqueueMapImage(struct call *call, cl_command_queue queue, cl_mem image,
                           cl_bool blocking, cl_map_flags flags, const size_t *origin,
                           const size_t *region, size_t *row, size_t *slice, EVENT_PARAMETERS,
                           cl_int *status) {
  struct opencl_command command = TRANSFER_ON(queue, WORK_MAP, region_volume(region));
  void *pointer = forward_clEnqueueMapImage(call, queue, image, blocking, flags, origin, region,
                                            row, slice, EVENT_ARGUMENTS(command), status);
  if (!command_succeeded(&command, !pointer)) return pointer;
  if (writes(flags)) note_scattered_write(image);
  mapped(&command, image, pointer, flags,
         (struct transfer){.bytes = image_region_bytes(image, region), .blocking = blocking});
  return pointer;
}

cl_int on_clEnqueueSVMMap(struct call *call, cl_command_queue queue, cl_bool blocking,
                          cl_map_flags flags, void *pointer, size_t size, EVENT_PARAMETERS) {
  struct opencl_command command = TRANSFER_ON(queue, WORK_MAP, size);
  cl_int status = forward_clEnqueueSVMMap(call, queue, blocking, flags, pointer, size,
                                          EVENT_ARGUMENTS(command));
  if (command_succeeded(&command, status))
    mapped(&command, NULL, pointer, flags,
           (struct transfer){.bytes = size,
                             .blocking = blocking,
                             .written = {address_key((uintptr_t)pointer), 0}});
  return status;
}

// The mapping is taken before the real call, after which another thread may be given its pointer.
static struct mapping unmap_begin(cl_mem memory, const void *pointer) {
  struct mapping mapping = take_mapping(key_of(memory, pointer));
  object_released(OBJECT_MAP, pointer);
  return mapping;
}

static cl_int unmap_end(struct opencl_command *command, cl_mem memory, const void *pointer,
                        struct mapping mapping, cl_int status) {
  if (command_succeeded(command, status)) {
    command_transfers(command, WORK_UNMAP,
                      &(struct transfer){.bytes = mapping.bytes, .moves_data = mapping.is_written});
  } else if (mapping.count) {
    add_mapping(key_of(memory, pointer), mapping.bytes, mapping.is_written);
    object_made(command->call, OBJECT_MAP, pointer);
  }
  return status;
}

cl_int on_clEnqueueUnmapMemObject(struct call *call, cl_command_queue queue, cl_mem memory,
                                  void *pointer, EVENT_PARAMETERS) {
  struct mapping mapping = unmap_begin(memory, pointer);
  struct opencl_command command = TRANSFER_ON(queue, WORK_UNMAP, mapping.bytes);
  return unmap_end(
      &command, memory, pointer, mapping,
      forward_clEnqueueUnmapMemObject(call, queue, memory, pointer, EVENT_ARGUMENTS(command)));
}

cl_int on_clEnqueueSVMUnmap(struct call *call, cl_command_queue queue, void *pointer,
                            EVENT_PARAMETERS) {
  struct mapping mapping = unmap_begin(NULL, pointer);
  struct opencl_command command = TRANSFER_ON(queue, WORK_UNMAP, mapping.bytes);
  return unmap_end(&command, NULL, pointer, mapping,
                   forward_clEnqueueSVMUnmap(call, queue, pointer, EVENT_ARGUMENTS(command)));
}
