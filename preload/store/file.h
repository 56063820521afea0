// The profile's file. No descriptor stays open, since the program must not see one. Functions that
// return an int give 0 or an errno value.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#include "preload/store/segments.h"
#include "report/format/profile.h"

struct profile_file {
  char *path; // NULL until it exists
  dev_t device;
  ino_t inode;
  void *lock_holder; // for a file that is not otherwise mapped: a mapping that keeps its flock held
};

// Makes the directory if it is missing, and tells whether a store to a file mapped there could
// block or fault.
int directory_prepare(const char *directory, bool *needs_snapshots);

// Makes a new profile that starts with the header->used bytes at `header`. Unless `mapping` is
// NULL, the file gets header->file_size bytes and is mapped at *mapping.
int file_create(struct profile_file *file, const char *directory,
                const struct profile_header *header, struct segment *mapping);

// Reserves the segment's bytes on disk, and maps them.
int file_grow(const struct profile_file *file, struct segment *segment);

// For updating the file in place, from a thread with its own descriptor table.
int file_open(const struct profile_file *file, int *descriptor);
int file_extend(int descriptor, size_t size);
int file_write(int descriptor, const void *bytes, size_t size, size_t offset);
int file_flush(int descriptor);
int file_close(int descriptor);

bool file_is_in_place(const struct profile_file *file);

// Lets go of lock_holder.
void file_unlock(struct profile_file *file);
