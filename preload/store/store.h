// The process's profile in memory: a header, and records that never move once added.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "report/format/profile.h"

// Makes the profile, in a file if possible. Call once, before any function below except
// store_is_open.
void store_open(void);
bool store_is_open(void);

struct profile_header *store_header(void);
void store_set_flag(enum profile_flags flag);
const char *store_path(void); // NULL if there is no file

// The most that may be written to a record after it is added.
enum { STORE_RECORD_LIMIT = 64 << 10 };

// Adds a record made of `head`, whose first field is ignored, followed by `tail`, or by zeros if
// `tail` is NULL. Never NULL: with no room at all, or with more zeros than STORE_RECORD_LIMIT, the
// result is a scratch record that no reader sees and whose ref is 0.
void *store_add(enum profile_record_type type, const void *head, size_t head_size, const void *tail,
                size_t tail_size);

// STORE_ADD(RECORD_GAP, profile_gap, .code = code) returns a struct profile_gap *.
#define STORE_ADD(type, tag, ...)                                                                  \
  ((struct tag *)store_add(type, &(struct tag){__VA_ARGS__}, STORE_SIZE_OF(struct tag), NULL, 0))

// sizeof, which does not compile for a record that is too large.
#define STORE_SIZE_OF(record)                                                                      \
  sizeof(char[sizeof(record) <= STORE_RECORD_LIMIT ? (int)sizeof(record) : -1])

// False once the room that is left must be kept for the rows that make totals exact.
bool store_has_room_for_detail(void);

profile_ref store_ref(const void *record);
void *store_record(profile_ref ref); // `ref` must not be 0

// Equal texts share one record. 0 for NULL.
profile_ref store_text(const char *text);

// Marks the process as exited and brings the file up to date. False if there is nothing to report.
bool store_finish(void);

// Calls `use` with all the records in one contiguous block, unless memory runs out.
void store_with_image(void (*use)(const void *bytes, size_t size));

// In a forked child: lets go of the parent's profile.
void store_abandon(void);
