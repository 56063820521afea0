// Loading, building, compiling and linking programs. A relay is not freed when these fail, since a
// driver calls back for a failed build too.
#include "hooks/opencl/programs.h"

#include <stdlib.h>

#include "hooks/common/handler.h"
#include "hooks/common/registry.h"
#include "hooks/opencl/callbacks.h"
#include "preload/record/builds.h"

// It serves the next program at that address.
struct program {
  struct object object;
  _Atomic uint64_t binary_hash; // if it was made from binaries
  _Atomic uint64_t hash;
};

static PER_PROCESS struct registry programs;

uint64_t program_hash(cl_program handle) {
  const struct program *program = registry_look_up(&programs, handle);
  return program ? program->hash : 0;
}

static void set_hashes(cl_program handle, uint64_t binary_hash, uint64_t hash) {
  struct program *program = registry_add(&programs, handle, sizeof *program);
  if (!program) return;
  program->binary_hash = binary_hash;
  program->hash = hash;
}

struct bytes {
  void *data; // from malloc; NULL if the program has no such thing
  size_t size;
};

static struct bytes program_info(cl_program program, cl_program_info name) {
  size_t size = 0;
  DRIVER(clGetProgramInfo)(program, name, 0, NULL, &size);
  void *data = size > 1 ? malloc(size) : NULL;
  if (data && !DRIVER(clGetProgramInfo)(program, name, size, data, NULL))
    return (struct bytes){data, size};
  free(data);
  return (struct bytes){0};
}

static uint64_t hash_of_info(cl_program program, cl_program_info name, uint64_t seed) {
  struct bytes info = program_info(program, name);
  uint64_t hash = info.data ? hash_bytes(info.data, info.size, seed) : 0;
  free(info.data);
  return hash;
}

// Making a program from anything but source can compile it.
static cl_program loaded(struct call *call, cl_program program) {
  if (program) compilation_record(call, 0);
  object_made(call, OBJECT_PROGRAM, program);
  return program;
}

cl_program on_clCreateProgramWithBinary(struct call *call, cl_context context, cl_uint count,
                                        const cl_device_id *devices, const size_t *sizes,
                                        const unsigned char **binaries, cl_int *statuses,
                                        cl_int *status) {
  call_may_block(call, CAUSE_COMPILING);
  cl_program program = forward_clCreateProgramWithBinary(call, context, count, devices, sizes,
                                                         binaries, statuses, status);
  uint64_t hash = program && count ? hash_bytes(binaries[0], sizes[0], 0) : 0;
  set_hashes(program, hash, hash);
  return loaded(call, program);
}

ON(clCreateProgramWithIL) {
  call_may_block(call, CAUSE_COMPILING);
  return loaded(call, FORWARD_UNCHANGED(clCreateProgramWithIL));
}

ON(clCreateProgramWithBuiltInKernels) {
  return loaded(call, FORWARD_UNCHANGED(clCreateProgramWithBuiltInKernels));
}

// All is asked before the real call, in which a callback may launch kernels or release the program.
struct build {
  cl_program program;
  const char *flags;
  struct bytes source;  // none for a binary, which is the cure for building twice
  uint64_t repeat_hash; // see compilation_record
  struct relay *relay;
};

static struct build build_begin(const struct call *call, cl_program program, cl_uint device_count,
                                const cl_device_id *devices, const char *flags) {
  struct build build = {.program = program, .flags = flags};
  if (!program) return build;
  build.source = program_info(program, CL_PROGRAM_SOURCE);
  if (!build.source.data) build.source = program_info(program, CL_PROGRAM_IL);
  if (!build.source.data) {
    const struct program *known = registry_look_up(&programs, program);
    uint64_t binary_hash = known ? known->binary_hash : 0;
    set_hashes(program, binary_hash, binary_hash);
    return build;
  }
  uint64_t hash = hash_bytes(build.source.data, build.source.size, hash_text(flags ?: "", 0));
  set_hashes(program, 0, hash);
  hash = hash_pair(hash, (uintptr_t)call->function);
  build.repeat_hash = devices ? hash_bytes(devices, device_count * sizeof *devices, hash)
                              : hash_of_info(program, CL_PROGRAM_DEVICES, hash);
  return build;
}

// That of the first device on which the build failed.
static void record_log(const struct call *call, cl_program program) {
  struct bytes devices = program_info(program, CL_PROGRAM_DEVICES);
  type_of_clGetProgramBuildInfo *ask = DRIVER(clGetProgramBuildInfo);
  for (size_t i = 0; i < devices.size / sizeof(cl_device_id); i++) {
    cl_device_id device = ((cl_device_id *)devices.data)[i];
    cl_build_status state = CL_BUILD_ERROR;
    size_t size = 0;
    ask(program, device, CL_PROGRAM_BUILD_STATUS, sizeof state, &state, NULL);
    ask(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    if (state == CL_BUILD_SUCCESS || size <= 1) continue;
    char *log = malloc(size);
    if (log && !ask(program, device, CL_PROGRAM_BUILD_LOG, size, log, NULL))
      build_log_record(call, log, size);
    free(log);
    break;
  }
  free(devices.data);
}

static cl_int build_end(struct call *call, const struct build *build, cl_int status) {
  if (!status) compilation_record(call, build->repeat_hash);
  if (!status && build->source.data)
    build_source_record(call, build->source.data, build->source.size, build->flags);
  bool has_log = status == CL_BUILD_PROGRAM_FAILURE || status == CL_COMPILE_PROGRAM_FAILURE ||
                 status == CL_INVALID_BUILD_OPTIONS || status == CL_INVALID_COMPILER_OPTIONS;
  if (has_log && !build->relay) record_log(call, build->program);
  free(build->source.data);
  return status;
}

cl_int on_clBuildProgram(struct call *call, cl_program program, cl_uint device_count,
                         const cl_device_id *devices, const char *flags, program_callback *callback,
                         void *data) {
  call_may_block(call, CAUSE_COMPILING);
  struct build build = build_begin(call, program, device_count, devices, flags);
  struct relay *relay = build.relay = relay_new(callback, data);
  return build_end(call, &build,
                   forward_clBuildProgram(call, program, device_count, devices, flags,
                                          relay ? relay_program : callback, relay ?: data));
}

cl_int on_clCompileProgram(struct call *call, cl_program program, cl_uint device_count,
                           const cl_device_id *devices, const char *flags, cl_uint header_count,
                           const cl_program *headers, const char **header_names,
                           program_callback *callback, void *data) {
  call_may_block(call, CAUSE_COMPILING);
  struct build build = build_begin(call, program, device_count, devices, flags);
  for (cl_uint i = 0; build.repeat_hash && headers && i < header_count; i++)
    build.repeat_hash = hash_of_info(headers[i], CL_PROGRAM_SOURCE, build.repeat_hash);
  struct relay *relay = build.relay = relay_new(callback, data);
  return build_end(call, &build,
                   forward_clCompileProgram(call, program, device_count, devices, flags,
                                            header_count, headers, header_names,
                                            relay ? relay_program : callback, relay ?: data));
}

cl_program on_clLinkProgram(struct call *call, cl_context context, cl_uint device_count,
                            const cl_device_id *devices, const char *flags, cl_uint input_count,
                            const cl_program *inputs, program_callback *callback, void *data,
                            cl_int *status) {
  call_may_block(call, CAUSE_COMPILING);
  uint64_t hash = hash_text(flags ?: "", 0);
  for (cl_uint i = 0; inputs && i < input_count; i++)
    hash = hash_pair(hash, program_hash(inputs[i]));
  cl_int own_status = CL_SUCCESS;
  if (!status) status = &own_status;
  struct relay *relay = relay_new(callback, data);
  cl_program linked =
      forward_clLinkProgram(call, context, device_count, devices, flags, input_count, inputs,
                            relay ? relay_program : callback, relay ?: data, status);
  if (!linked) return NULL;
  // A link that failed may still give a program, for the sake of its log.
  object_made(call, OBJECT_PROGRAM, linked);
  set_hashes(linked, hash, hash);
  if (*status != CL_LINK_PROGRAM_FAILURE)
    compilation_record(call, 0);
  else if (!relay)
    record_log(call, linked);
  return linked;
}
