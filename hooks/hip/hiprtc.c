// hipRTC, which compiles source at run time.
#include <stdlib.h>
#include <string.h>

#include "hiprtc_functions.h"
#include "preload/record/builds.h"
#include "preload/record/commands.h"
#include "preload/shared_map.h"
#include "report/support/hash.h"

struct program {
  uint64_t rest; // a hash of its headers, and of the templates that it is to instantiate
  char source[];
};

static PER_PROCESS struct shared_map programs;

static uint64_t hash_texts(const char *const *texts, int count, uint64_t hash) {
  for (int i = 0; texts && i < count; i++) hash = hash_text(texts[i] ?: "", hash);
  return hash;
}

int on_hiprtcCreateProgram(struct call *call, void **handle, const char *source, const char *name,
                           int count, const char **headers, const char **header_names) {
  int status =
      forward_hiprtcCreateProgram(call, handle, source, name, count, headers, header_names);
  if (status) return status;
  size_t size = source ? strlen(source) + 1 : 0;
  struct program *program = size ? malloc(sizeof *program + size) : NULL;
  if (program) {
    program->rest = hash_texts(headers, count, 0);
    memcpy(program->source, source, size);
  }
  free(shared_map_swap(&programs, (uintptr_t)*handle, program));
  return status;
}

int on_hiprtcAddNameExpression(struct call *call, void *handle, const char *expression) {
  int status = forward_hiprtcAddNameExpression(call, handle, expression);
  struct program *program = status ? NULL : shared_map_get(&programs, (uintptr_t)handle);
  if (program) program->rest = hash_text(expression, program->rest);
  return status;
}

int on_hiprtcDestroyProgram(struct call *call, void **handle) {
  if (handle) free(shared_map_swap(&programs, (uintptr_t)*handle, NULL));
  return forward_hiprtcDestroyProgram(call, handle);
}

static void log_record(const struct call *call, void *handle) {
  size_t size = 0;
  if (!REAL_hiprtcGetProgramLogSize || !REAL_hiprtcGetProgramLog ||
      REAL_hiprtcGetProgramLogSize((uintptr_t)handle, (uintptr_t)&size))
    return;
  char *log = calloc(size + 1, 1);
  if (log && !REAL_hiprtcGetProgramLog((uintptr_t)handle, (uintptr_t)log))
    build_log_record(call, log, size);
  free(log);
}

// To be freed. NULL if memory ran out.
static char *joined(const char **options, int count) {
  size_t size = 1;
  for (int i = 0; i < count; i++) size += strlen(options[i]) + 1;
  char *text = calloc(size, 1), *end = text;
  for (int i = 0; text && i < count; i++) end = stpcpy(stpcpy(end, options[i]), " ");
  return text;
}

int on_hiprtcCompileProgram(struct call *call, void *handle, int count, const char **options) {
  call_may_block(call, CAUSE_COMPILING);
  int status = forward_hiprtcCompileProgram(call, handle, count, options);
  const struct program *program = shared_map_get(&programs, (uintptr_t)handle);
  if (status) {
    if (program) log_record(call, handle);
    return status;
  }
  char *flags = program ? joined(options, count) : NULL;
  compilation_record(call, flags ? hash_text(program->source, hash_text(flags, program->rest)) : 0);
  if (flags) build_source_record(call, program->source, strlen(program->source), flags);
  free(flags);
  return status;
}

int on_hiprtcLinkComplete(struct call *call, void *link, void **image, size_t *bytes) {
  call_may_block(call, CAUSE_COMPILING);
  int status = forward_hiprtcLinkComplete(call, link, image, bytes);
  if (!status) compilation_record(call, 0);
  return status;
}
