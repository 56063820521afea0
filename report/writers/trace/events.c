// Numbers are formatted here rather than by printf, which would take most of an export's time.
#include "report/writers/trace/events.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "report/writers/json.h"

#define APPEND(at, literal) ((at) = mempcpy(at, literal, sizeof(literal) - 1))

enum { FIELDS_ROOM = 448 }; // for all of an event but its name

const char *event_quoted(struct arena *arena, const char *text) {
  json_t *value = json_of_text(text);
  char *quoted = allocated(json_dumps(value, JSON_ENCODE_ANY));
  const char *kept = arena_copy(arena, quoted, strlen(quoted));
  free(quoted);
  json_decref(value);
  return kept;
}

static char *append_unsigned(char *at, uint64_t number) {
  char digits[20], *first = digits + sizeof digits;
  do *--first = (char)('0' + number % 10);
  while (number /= 10);
  return mempcpy(at, first, digits + sizeof digits - first);
}

static char *append_number(char *at, int64_t number) {
  if (number < 0) *at++ = '-';
  return append_unsigned(at, number < 0 ? -(uint64_t)number : (uint64_t)number);
}

static char *append_microseconds(char *at, uint64_t ns) {
  at = append_unsigned(at, ns / 1000);
  *at++ = '.';
  for (unsigned place = 100; place; place /= 10) *at++ = (char)('0' + ns / place % 10);
  return at;
}

static void open_event(struct event_stream *stream) {
  fputs_unlocked(stream->has_events ? ",\n{\"name\":" : "\n{\"name\":", stream->out);
  stream->has_events = true;
}

// Prints the name, and puts what every timed event has into `fields`. Returns their end.
static char *begin(struct event_stream *stream, char *fields, const char *name, char phase,
                   int64_t tid, int64_t ns) {
  open_event(stream);
  fputs_unlocked(name, stream->out);
  if (ns < stream->earliest_ns) stream->earliest_ns = ns;
  char *at = fields;
  APPEND(at, ",\"ph\":\"");
  *at++ = phase;
  at = append_number(APPEND(at, "\",\"pid\":"), stream->pid);
  at = append_number(APPEND(at, ",\"tid\":"), tid);
  return append_microseconds(APPEND(at, ",\"ts\":"), ns);
}

static void finish(struct event_stream *stream, const char *fields, char *at) {
  *at++ = '}';
  fwrite_unlocked(fields, 1, at - fields, stream->out);
}

static char *append_category(char *at, const char *category) {
  at = stpcpy(APPEND(at, ",\"cat\":\""), category);
  return APPEND(at, "\"");
}

void event_slice(struct event_stream *stream, const struct slice *slice) {
  char fields[FIELDS_ROOM];
  char *at = begin(stream, fields, slice->name, 'X', slice->tid, slice->start_ns);
  at = append_microseconds(APPEND(at, ",\"dur\":"), slice->end_ns - slice->start_ns);
  at = append_category(at, slice->category);
  if (slice->arrow) {
    APPEND(at, ",\"bind_id\":\"0x");
    for (int shift = 60 - (__builtin_clzll(slice->arrow) & ~3); shift >= 0; shift -= 4)
      *at++ = "0123456789abcdef"[slice->arrow >> shift & 15];
    at = stpcpy(at, slice->arrow_ends ? "\",\"flow_in\":true" : "\",\"flow_out\":true");
  }
  if (slice->status) {
    at = append_number(APPEND(at, ",\"args\":{\"status\":"), slice->status);
    *at++ = '}';
  } else if (slice->bytes) {
    at = append_unsigned(APPEND(at, ",\"args\":{\"bytes\":"), slice->bytes);
    *at++ = '}';
  } else if (slice->shape) {
    at = stpcpy(APPEND(at, ",\"args\":{"), slice->shape);
    *at++ = '}';
  }
  finish(stream, fields, at);
}

void event_free_slice(struct event_stream *stream, const struct slice *slice) {
  int64_t id = stream->next_id++;
  for (int is_end = 0; is_end < 2; is_end++) {
    char fields[FIELDS_ROOM];
    char *at = begin(stream, fields, slice->name, is_end ? 'e' : 'b', slice->tid,
                     is_end ? slice->end_ns : slice->start_ns);
    at = append_category(at, slice->category);
    at = append_number(APPEND(at, ",\"id2\":{\"local\":\"0x"), id);
    finish(stream, fields, APPEND(at, "\"}"));
  }
}

void event_bytes(struct event_stream *stream, const char *name, int64_t ns, uint64_t bytes) {
  char fields[FIELDS_ROOM];
  char *at = begin(stream, fields, name, 'C', stream->pid, ns);
  at = append_unsigned(APPEND(at, ",\"args\":{\"bytes\":"), bytes);
  finish(stream, fields, APPEND(at, "}"));
}

void event_remark(struct event_stream *stream, const char *name, int64_t ns, const char *detail) {
  char fields[FIELDS_ROOM];
  *begin(stream, fields, name, 'i', stream->pid, ns) = 0;
  fprintf(stream->out, "%s,\"s\":\"g\",\"cat\":\"gap\",\"args\":{\"why\":%s}}", fields, detail);
}

void event_label(struct event_stream *stream, const char *kind, int64_t tid, const char *name,
                 int64_t order) {
  char owner[80];
  snprintf(owner, sizeof owner, "\"ph\":\"M\",\"pid\":%" PRId64 ",\"tid\":%" PRId64, stream->pid,
           tid);
  open_event(stream);
  fprintf(stream->out, "\"%s_name\",%s,\"args\":{\"name\":%s}}", kind, owner, name);
  open_event(stream);
  fprintf(stream->out, "\"%s_sort_index\",%s,\"args\":{\"sort_index\":%" PRId64 "}}", kind, owner,
          order);
}
