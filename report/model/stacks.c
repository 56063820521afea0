// Turns a profile's stacks of addresses into stacks of source positions.
#include <fnmatch.h>
#include <string.h>

#include "report/model/source.h"
#include "report/support/words.h"
#include "report/symbols/demangle.h"

enum { DEPTH_LIMIT = 256, NAME_LIMIT = 4096, PATTERN_LIMIT = 256 };

struct known_frame {
  struct frame frame;
  uint64_t judged_by; // the patterns that the next two follow from
  bool is_runtime, keeps_pool;
  const char *stub_of; // see stub_owner
};

// The frames at one address: several where functions were inlined.
struct known_address {
  size_t count;
  struct known_frame **frames;
};

// A compiler turns a launch into a call of a host function that has the kernel's name and line.
// That function calls a stub, whose name contains the kernel's: plain for a template, otherwise
// mangled. Returns the kernel's name if `function` is such a stub.
static const char *stub_owner(struct report *report, const char *function) {
  static const char template_mark[] = "__wrapper__device_stub_";
  const char *mark = function ? strstr(function, template_mark) : NULL;
  const char *mangled = function ? strstr(function, "__Z") : NULL, *owner = NULL;
  if (mark)
    owner = arena_printf(&report->arena, "%.*s%s", (int)(mark - function), function,
                         mark + strlen(template_mark));
  else if (mangled)
    owner = demangle(&report->arena, mangled + 1, false);
  return intern(report, owner, NAME_LIMIT);
}

// Compilers, loaders and interpreters all leave ".." in the paths that they join.
static const char *shown_path(struct source *source, const char *path) {
  return path ? intern(source->report, tidy_path(&source->scratch, path), NAME_LIMIT) : NULL;
}

// Frames on one source line are one frame, whatever their addresses.
static struct known_frame *frame_for(struct report *report, struct frame frame) {
  uint64_t module = frame.module ? hash_text(base_name(frame.module), 0) : 0;
  uint64_t key = KEY(ID(frame.function), ID(frame.file), frame.line, module, frame.is_script,
                     frame.line ? 0 : frame.address);
  bool is_new;
  struct known_frame *known = row_for(report, INDEX_FRAMES, key, sizeof *known, &is_new);
  if (is_new) {
    frame.is_installed = position_is_installed(frame.function, frame.file, frame.module);
    frame.is_own = frame.file && !frame.is_installed;
    known->frame = frame;
    known->stub_of = stub_owner(report, frame.function);
  }
  return known;
}

static struct module *source_module(struct source *source, profile_ref ref) {
  void **slot = source_slot(source, ref, RECORD_MODULE);
  if (!slot || *slot) return slot ? *slot : NULL;
  struct profile_module record;
  PROFILE_READ(source->profile, ref, RECORD_MODULE, &record);
  struct module wanted = {.path = source_text(source, record.path, "(unknown)")};
  if (record.build_id_size && record.build_id_size <= PROFILE_BUILD_ID_MAX) {
    wanted.build_id_size = record.build_id_size;
    memcpy(wanted.build_id, record.build_id, record.build_id_size);
  } else {
    wanted.file_size = record.file_size;
    wanted.modified_unix_ns = record.modified_unix_ns;
  }
  uint64_t key = KEY(ID(wanted.path), hash_bytes(wanted.build_id, wanted.build_id_size, 0),
                     wanted.file_size, wanted.modified_unix_ns);
  bool is_new;
  struct module *module = row_for(source->report, INDEX_MODULES, key, sizeof *module, &is_new);
  if (is_new) *module = wanted;
  return *slot = module;
}

static const struct known_address *resolve(struct source *source, struct module *module,
                                           uint64_t address) {
  struct report *report = source->report;
  bool is_new;
  struct known_address *known =
      row_for(report, INDEX_ADDRESSES, KEY(ID(module), address), sizeof *known, &is_new);
  if (!is_new) return known;
  struct position positions[INLINE_LIMIT] = {{0}};
  struct symbolizer *symbolizer = report->merge->symbolizer;
  if (module && symbolizer)
    known->count = symbolizer->resolve(symbolizer, report, module, address, positions);
  if (!known->count) known->count = 1;
  known->frames = arena_alloc(&report->arena, known->count * sizeof *known->frames);
  for (size_t i = 0; i < known->count; i++) {
    const char *function = positions[i].function;
    if (function) function = demangle(&source->scratch, function, false);
    known->frames[i] =
        frame_for(report, (struct frame){.function = intern(report, function, NAME_LIMIT),
                                         .file = shown_path(source, positions[i].file),
                                         .line = positions[i].line,
                                         .module = module ? shown_path(source, module->path) : NULL,
                                         .address = address});
  }
  return known;
}

static size_t expand(struct source *source, const struct profile_frame *raw, size_t raw_depth,
                     struct known_frame *frames[DEPTH_LIMIT]) {
  size_t depth = 0;
  for (size_t i = 0; i < raw_depth; i++) {
    struct module *module = source_module(source, raw[i].source);
    struct profile_script script;
    if (!module && PROFILE_READ(source->profile, raw[i].source, RECORD_SCRIPT, &script)) {
      const char *file = shown_path(source, source_text(source, script.file, NULL));
      frames[depth++] = frame_for(
          source->report, (struct frame){.function = source_text(source, script.function, NULL),
                                         .file = file,
                                         .line = raw[i].line,
                                         .is_script = true});
      continue;
    }
    const struct known_address *known = resolve(source, module, raw[i].address);
    // Inlined frames must leave room for the outer ones, among which are a script's.
    for (size_t j = 0; j < known->count && depth + (raw_depth - i) <= DEPTH_LIMIT; j++)
      frames[depth++] = known->frames[j];
  }
  return depth;
}

static bool is_libc(const char *path) {
  const char *name = path ? base_name(path) : "";
  return starts_with(name, "libc.so.") || starts_with(name, "libpthread.so.");
}

static bool is_in_libc(struct source *source, const struct profile_frame *raw) {
  const struct module *module = source_module(source, raw->source);
  return module && is_libc(module->path);
}

// Every stack ends in the same start-up code: libc's, below `_start` in the main thread.
static size_t without_start_up(struct source *source, const struct profile_frame *raw,
                               size_t depth) {
  if (depth > 2 && is_in_libc(source, &raw[depth - 2])) depth--;
  while (depth > 1 && is_in_libc(source, &raw[depth - 1])) depth--;
  return depth;
}

static bool matches_any(const char *patterns, const char *name) {
  for (size_t length; name && *(patterns += strspn(patterns, " ")); patterns += length) {
    char pattern[PATTERN_LIMIT];
    length = strcspn(patterns, " ");
    if (length >= sizeof pattern) continue;
    *(char *)mempcpy(pattern, patterns, length) = 0;
    if (!fnmatch(pattern, name, 0)) return true;
  }
  return false;
}

static void judge(struct source *source, struct known_frame *known, const struct source_api *api,
                  uint64_t patterns) {
  if (known->judged_by == patterns) return;
  const struct frame *frame = &known->frame;
  const char *module = frame->module ? base_name(frame->module) : NULL;
  const char *placed = arena_printf(&source->scratch, "%s@%s", frame->function ?: "",
                                    frame->file ? base_name(frame->file) : "");
  known->judged_by = patterns;
  known->is_runtime = !frame->is_script && (matches_any(api->runtime_modules, module) ||
                                            matches_any(api->runtime_functions, frame->function) ||
                                            matches_any(api->runtime_functions, placed));
  known->keeps_pool =
      matches_any(api->pool_keepers, module) || matches_any(api->pool_keepers, frame->function);
}

static size_t count_runtime_frames(struct known_frame *const *frames, size_t depth) {
  const char *stub_of = NULL;
  size_t count = 0;
  // A runtime starts itself through pthread_once, so libc can be among its frames.
  for (size_t i = 0; i < depth && (frames[i]->is_runtime || is_libc(frames[i]->frame.module));
       i++) {
    if (frames[i]->is_runtime) count = i + 1;
    stub_of = frames[i]->stub_of ?: stub_of;
  }
  return count + (stub_of && count + 1 < depth && frames[count]->frame.function == stub_of);
}

// A script's line comes first: the native code below it is seldom what its author can change.
static size_t choose_lead(const struct stack *stack) {
  size_t lead = 0;
  int best = 0;
  for (size_t i = 0; i < stack->depth; i++) {
    const struct frame *frame = stack->frames[i];
    int score = 2 * (frame->is_own && !stack_frame_is_executed_text(stack, i)) + frame->is_script;
    if (score > best) best = score, lead = i;
  }
  return lead;
}

const struct stack *source_stack(struct source *source, const struct source_api *api,
                                 profile_ref ref) {
  struct profile_frame raw[DEPTH_LIMIT];
  struct known_frame *frames[DEPTH_LIMIT];
  size_t depth = profile_frames(source->profile, ref, raw, DEPTH_LIMIT);
  depth = expand(source, raw, without_start_up(source, raw, depth), frames);

  uint64_t patterns =
      KEY(ID(api->runtime_modules), ID(api->runtime_functions), ID(api->pool_keepers));
  struct profile_stack record;
  PROFILE_READ(source->profile, ref, RECORD_STACK, &record);
  struct stack wanted = {.operator_name = source_text(source, record.operator_name, NULL)};
  for (size_t i = 0; i < depth; i++) {
    judge(source, frames[i], api, patterns);
    wanted.keeps_pool |= frames[i]->keeps_pool;
  }
  size_t first = count_runtime_frames(frames, depth);
  if (first == depth) first = 0; // the runtime's frames are better than none
  wanted.depth = depth - first;

  uint64_t key = hash_bytes(frames + first, wanted.depth * sizeof *frames,
                            KEY(wanted.keeps_pool, ID(wanted.operator_name)));
  bool is_new;
  struct stack *stack = row_for(source->report, INDEX_STACKS, key, sizeof *stack, &is_new);
  if (is_new) {
    const struct frame **kept = arena_alloc(&source->report->arena, wanted.depth * sizeof *kept);
    for (size_t i = 0; i < wanted.depth; i++) kept[i] = &frames[first + i]->frame;
    wanted.frames = kept;
    wanted.lead = wanted.row_lead = choose_lead(&wanted);
    *stack = wanted;
  }
  return stack;
}
