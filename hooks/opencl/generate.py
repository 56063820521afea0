"""Writes the OpenCL wrappers: generate.py PREPROCESSED_HEADER DIRECTORY."""

import re
import sys
from pathlib import Path

from hooks.wrappers import (
    Function,
    Library,
    handlers_in,
    parse_prototypes,
    write_if_changed,
    write_library,
)

# The loaders' symbol versions. Their other exports are 1.0.
EXPORTED_SINCE = {
    "1.1": """CreateEventFromGLsyncKHR CreateSubBuffer CreateSubDevicesEXT CreateUserEvent
        EnqueueCopyBufferRect EnqueueReadBufferRect EnqueueWriteBufferRect ReleaseDeviceEXT
        RetainDeviceEXT SetEventCallback SetMemObjectDestructorCallback SetUserEventStatus""",
    "1.2": """CompileProgram CreateFromGLTexture CreateImage CreateProgramWithBuiltInKernels
        CreateSubDevices EnqueueBarrierWithWaitList EnqueueFillBuffer EnqueueFillImage
        EnqueueMarkerWithWaitList EnqueueMigrateMemObjects GetExtensionFunctionAddressForPlatform
        GetKernelArgInfo LinkProgram ReleaseDevice RetainDevice UnloadPlatformCompiler""",
    "2.0": """CreateCommandQueueWithProperties CreatePipe CreateSamplerWithProperties EnqueueSVMFree
        EnqueueSVMMap EnqueueSVMMemFill EnqueueSVMMemcpy EnqueueSVMUnmap GetKernelSubGroupInfoKHR
        GetPipeInfo SVMAlloc SVMFree SetKernelArgSVMPointer SetKernelExecInfo""",
    "2.1": """CloneKernel CreateProgramWithIL EnqueueSVMMigrateMem GetDeviceAndHostTimer
        GetHostTimer GetKernelSubGroupInfo SetDefaultDeviceCommandQueue""",
    "2.2": "SetProgramReleaseCallback SetProgramSpecializationConstant",
    "3.0": "CreateBufferWithProperties CreateImageWithProperties SetContextDestructorCallback",
    "3.1": "GetKernelSuggestedLocalWorkSize",
}

# What follows the dispatch table of old headers, in its order.
NEWER_DISPATCHED = """
    cl_int clGetKernelSuggestedLocalWorkSize(cl_command_queue queue, cl_kernel kernel,
        cl_uint dimensions, const size_t *offset, const size_t *global, size_t *local);
"""

FLAGS = {
    "FUNCTION_LISTS": r"clGet(Platform|Device)(IDs|Info)|clGetExtension.*|cl(Retain|Release)Device",
    "FUNCTION_PROBES": r"clGet.*Info.*|clGetSupportedImageFormats|clGet.*Timer",
    "FUNCTION_LOADER_ASKS": r"clGetPlatform(IDs|Info)|clGetExtensionFunctionAddress.*",
    "FUNCTION_PER_CALLER": r"clGetPlatformIDs|clGetExtensionFunctionAddress",
    "FUNCTION_ALLOCATES": r"clCreate(Buffer|Image|Pipe).*|cl.*Alloc(INTEL)?",
}

# Functions that another's handler serves, having its signature and its meaning.
TWINS = {
    "clCreateBufferWithPropertiesINTEL": "clCreateBufferWithProperties",
    "clCreateCommandQueueWithPropertiesKHR": "clCreateCommandQueueWithProperties",
    "clCreateProgramWithILKHR": "clCreateProgramWithIL",
    "clEnqueueMemFillINTEL": "clEnqueueSVMMemFill",
    "clEnqueueMemcpyINTEL": "clEnqueueSVMMemcpy",
    "clMemBlockingFreeINTEL": "clMemFreeINTEL",
}

# Beside what loaders dispatch, the extensions that allocate, submit or load.
EXTENSIONS = (
    r"clEnqueue\w+(KHR|INTEL)|cl\w+Mem(Alloc|Free|BlockingFree|AllocInfo|Pointer)INTEL|clMem\w+INTEL"
    r"|clCreate(BufferWithProperties|CommandQueueWithProperties|ProgramWithIL)(KHR|INTEL)"
)

RECORDED_COMMANDS = """BarrierWithWaitList CopyBuffer CopyBufferRect CopyBufferToImage CopyImage
    CopyImageToBuffer FillBuffer FillImage NDRangeKernel SVMMemcpy SVMMemFill"""


def command_buffer_functions() -> list[Function]:
    """Declared here: new headers hide this provisional extension, and old ones are outdated."""
    buffer = "void *buffer"
    # Its revisions differ in their parameters, so these pass on as many words as any has.
    words = [buffer, *(f"uintptr_t word{number}" for number in range(1, 16))]
    recorded = [
        Function(f"clCommand{name}KHR", "cl_int", words, handler="recorded_command")
        for name in RECORDED_COMMANDS.split()
    ]
    return recorded + parse_prototypes(
        """
        void *clCreateCommandBufferKHR(cl_uint num_queues, const cl_command_queue *queues,
            const cl_properties *properties, cl_int *errcode_ret);
        void *clRemapCommandBufferKHR(void *buffer, cl_bool automatic, cl_uint num_queues,
            const cl_command_queue *queues, cl_uint num_handles, const void *handles,
            void *handles_ret, cl_int *errcode_ret);
        cl_int clFinalizeCommandBufferKHR(void *buffer);
        cl_int clRetainCommandBufferKHR(void *buffer);
        cl_int clReleaseCommandBufferKHR(void *buffer);
        cl_int clEnqueueCommandBufferKHR(cl_uint num_queues, cl_command_queue *queues, void *buffer,
            cl_uint wait_count, const cl_event *wait_list, cl_event *event);
        cl_int clGetCommandBufferInfoKHR(void *buffer, cl_uint name, size_t size, void *value,
            size_t *size_ret);
        """,
        r"cl\w+",
    )


def describe_result(function: Function) -> None:
    if "errcode_ret" in function.arguments:
        function.prologue = "cl_int own_status = 0; if (!errcode_ret) errcode_ret = &own_status;"
        # Not every driver sets the code on success.
        function.status = "result ? 0 : *errcode_ret"
        function.when_missing = "if (errcode_ret) *errcode_ret = CL_INVALID_PLATFORM; return NULL;"
    elif function.result == "cl_int":
        function.when_missing = "return CL_INVALID_PLATFORM;"
    elif function.result == "void":
        function.when_missing = "return;"
    else:
        function.status = "0"
        function.when_missing = "return NULL;"
    if function.symbol == "clSVMAlloc":
        function.status = "result ? 0 : CL_INVALID_BUFFER_SIZE"
    if function.symbol == "clLinkProgram":
        function.status = "result && *errcode_ret != CL_LINK_PROGRAM_FAILURE ? 0 : *errcode_ret"
    if function.symbol == "clGetPlatformIDs":
        function.when_missing = (
            "if (num_platforms) *num_platforms = 0; return CL_PLATFORM_NOT_FOUND_KHR;"
        )


def dispatching_object(function: Function) -> str:
    """C text for the handle by which a loader picks the driver, if the function has one."""
    if function.symbol in ("clWaitForEvents", "clCreateContext"):
        count, handles = function.arguments[function.symbol == "clCreateContext" :][:2]
        return f"{count} && {handles} ? *{handles} : NULL"
    handle = r"cl_(platform_id|device_id|context|command_queue|mem|program|kernel|event|sampler) "
    has_handle = function.parameters and re.match(handle, function.parameters[0])
    return function.arguments[0] if has_handle else ""


def describe_waiting(function: Function) -> None:
    """What any function does that has a `blocking` flag, a list of events, or a queue."""
    symbol, arguments = function.symbol, function.arguments
    for name in arguments:
        if name.startswith("blocking"):
            function.prologue += f"if ({name}) {{ call_may_block(call, CAUSE_WAITING); }}"
    lists = [
        i for i, each in enumerate(function.parameters) if re.match(r"const cl_event ?\*", each)
    ]
    waits = arguments[lists[0]] if lists else "false"
    if lists:
        function.prologue += f"user_events_awaited(call, {waits}, {arguments[lists[0] - 1]});"
    if symbol.startswith("clEnqueue") and not function.handler:
        event = "event" if "event" in arguments else "NULL"
        function.epilogue += f"opencl_command_queued(call, {arguments[0]}, {waits}, {event});"


def describe(function: Function, handlers: set[str]) -> None:
    symbol = function.symbol
    describe_result(function)
    if handle := dispatching_object(function):
        function.nested_from = f"dispatch_table_of({handle})"
    function.flags = [flag for flag, pattern in FLAGS.items() if re.fullmatch(pattern, symbol)]
    function.handler = function.handler or TWINS.get(symbol, symbol if symbol in handlers else "")
    describe_waiting(function)


def write_tables(text: str, dispatched: list[str], directory: Path) -> None:
    errors = {
        int(value): name
        for name, value in reversed(re.findall(r"#define (CL_\w+) (-\d+)$", text, re.MULTILINE))
        if not re.fullmatch(r"CL_BUILD_(NONE|ERROR|IN_PROGRESS)", name)
    }
    cases = "".join(f'case {value}: return "{name}";' for value, name in errors.items())
    symbols = "".join(f'"{symbol}",' for symbol in dispatched)
    lines = [
        "#pragma once",
        "static inline const char *opencl_error_name(int status) {",
        f"  switch (status) {{ {cases} default: return 0; }}",
        "}",
        f"#define DISPATCH_TABLE_SYMBOLS {symbols}",
    ]
    write_if_changed(directory / "opencl_tables.h", lines)


def main() -> None:
    text, directory = Path(sys.argv[1]).read_text(), Path(sys.argv[2])
    table = text.split("struct _cl_icd_dispatch {")[1].split("}")[0]
    dispatched = re.findall(r"(cl\w+)\s*;", table)
    newer = parse_prototypes(NEWER_DISPATCHED, r"cl\w+")
    dispatched += [each.symbol for each in newer if each.symbol not in dispatched]
    since = {
        f"cl{name}": version for version, names in EXPORTED_SINCE.items() for name in names.split()
    }
    own = command_buffer_functions() + newer
    functions = [
        function
        for function in parse_prototypes(text, r"cl[A-Z]\w+")
        if function.symbol in dispatched or re.fullmatch(EXTENSIONS, function.symbol)
        if function.symbol not in {each.symbol for each in own}
    ] + own
    handlers = handlers_in(Path(__file__).parent)
    for function in functions:
        describe(function, handlers)
        if function.symbol in dispatched:
            function.versions = ["UNVERSIONED", f"OPENCL_{since.get(function.symbol, '1.0')}"]
    header = "hooks/opencl/wrappers.h"
    write_library(
        Library("opencl", header, "opencl_api", "LEVEL_OPENCL", "cl", 5, functions), directory
    )
    write_tables(text, dispatched, directory)


if __name__ == "__main__":
    main()
