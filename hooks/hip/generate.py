"""Writes the wrappers of HIP, hipRTC and ROCTx, from lists and the handlers' signatures."""

import re
import sys
from pathlib import Path

from hooks.wrappers import Function, Library, split_parameters, write_library

FOLDER = Path(__file__).parent
TYPES = {
    "w": "uintptr_t",
    "f": "float",
    "d": "struct dim3",
    "e": "struct hip_extent",
    "p": "struct hip_pitched",
    "h": "struct hip_ipc_handle",
}

# The functions that each handler serves besides its own.
ALSO_SERVES = {
    "hipHostMalloc": "hipHostAlloc",
    "hipMallocHost": "hipMemAllocHost",
    "hipFree": "hipHostFree hipFreeHost hipHostUnregister",
    "hipFreeArray": "hipArrayDestroy hipFreeMipmappedArray hipMipmappedArrayDestroy",
    "hipCreateTextureObject": "hipTexObjectCreate",
    "hipDestroyTextureObject": "hipTexObjectDestroy",
    "hipMemcpyParam2D": "hipDrvMemcpy2DUnaligned",
    "hipMemset2D": "hipMemsetD2D8",
    "hipMemset2DAsync": "hipMemsetD2D8Async",
    "hipMemset": "hipMemsetD8",
    "hipMemsetAsync": "hipMemsetD8Async",
    "hipStreamSynchronize": "hipEventSynchronize",
    "hipDeviceSynchronize": "hipCtxSynchronize",
    "hipStreamCreateWithPriority": "hipExtStreamCreateWithCUMask",
    "hipStreamWaitValue32": "hipStreamWaitValue64",
    "hipStreamWriteValue32": "hipStreamWriteValue64 hipStreamBatchMemOp hipStreamAttachMemAsync",
    "hipLaunchKernel": "hipLaunchCooperativeKernel",
    "hipLaunchCooperativeKernelMultiDevice": "hipExtLaunchMultiKernelMultiDevice",
    "hipGraphInstantiateWithFlags": "hipGraphInstantiateWithParams",
    "hipModuleLoadData": "hipModuleLoadFatBinary",
    "hipModuleGetFunction": "hipLibraryGetKernel",
    "hipModuleUnload": "hipLibraryUnload",
}
HANDLER_OF = {name: handler for handler, names in ALSO_SERVES.items() for name in names.split()}

LISTS = re.compile(
    r"hip(Init|GetDevice(Count|Properties)?|(Driver|Runtime)GetVersion|GetProcAddress|rtcVersion"
    r"|Device(Get(Name|Uuid|Attribute|PCIBusId)?|TotalMem|ComputeCapability|CanAccessPeer))"
)
PROBES = re.compile(
    r"hip(Init|GetDeviceCount|GetProcAddress|GetDriverEntryPoint|DeviceGet(P2P)?Attribute"
    r"|(Drv)?PointerGetAttributes?|MemGetAddressRange|HostGetFlags|MemRangeGetAttributes?"
    r"|MemRetainAllocationHandle|ModuleGet(Global|TexRef)|GraphExecUpdate)"
)
LAST_ERROR = re.compile(r"hip(Get|ExtGet|PeekAt)LastError")
CHANGES_DEVICE = re.compile(
    r"hip(SetDevice|SetValidDevices|Ctx(Create|Destroy|(Set|Push|Pop)Current))"
)
# Which of these copies hold their caller depends on the version and the memory. A graph's first
# nodes run while the call still submits the rest.
MAY_RUN_IN_CALL = re.compile(r"hip(Drv)?Memcpy((?!\w*Async)|\w*(2D|3D|toA|Ato))\w*|hipGraphLaunch")
# Each of these must have a handler.
CHANGES_TOTALS = re.compile(
    r"hip(Drv)?(Malloc|Memcpy|Memset|MemCreate|MemPrefetch|\w*Array(3D)?Create|(Module)?Launch"
    r"|Graph\w*Memcpy\w*Set|GraphAddMemcpy|GraphExec(Kernel|Memset|ChildGraph|)NodeSet)\w*"
)


def handler_parameters() -> dict[str, list[str]]:
    definition = re.compile(
        r"^[\w ]*int\s+on_(\w+)\(\s*struct call \*call,?([^)]*)\)", re.MULTILINE
    )
    return {
        name: split_parameters(" ".join(parameters.split()))
        for path in FOLDER.glob("*.c")
        for name, parameters in definition.findall(path.read_text())
    }


def plain_name(symbol: str) -> str:
    mangled = re.match(r"_Z\d+(hip\w+Kernel)P", symbol)
    return mangled[1] if mangled else re.sub(r"(_spt|R0\d00)$", "", symbol)


def function(symbol: str, letters: str, version: str, handlers: dict[str, list[str]]) -> Function:
    name = plain_name(symbol)
    made = Function(
        symbol,
        "int",
        [f"{TYPES[letter]} argument{number}" for number, letter in enumerate(letters)],
        name=name,
        versions=sorted({"UNVERSIONED", version}),
        prologue="hip_known_device = 0;" if CHANGES_DEVICE.fullmatch(name) else "",
        when_missing=f'return hip_missing("{name}");',
    )
    if name.startswith("hiprtc"):
        made.when_missing = f'hip_missing("{name}"); return HIPRTC_INTERNAL_ERROR;'
    handler = HANDLER_OF.get(name, name)
    if handler in handlers:
        if len(handlers[handler]) != len(letters):
            sys.exit(f"on_{handler} does not take the {len(letters)} parameters of {symbol}")
        made.handler, made.parameters = handler, handlers[handler]
    elif CHANGES_TOTALS.fullmatch(name):
        sys.exit(f"{name} needs a handler")
    flags = {
        "HIP_PER_THREAD_STREAM": symbol.endswith("_spt"),
        "HIP_TELLS_LAST_ERROR": LAST_ERROR.fullmatch(name),
        "HIP_MAY_RUN_IN_CALL": MAY_RUN_IN_CALL.fullmatch(name),
        "FUNCTION_LISTS": LISTS.fullmatch(name) or LAST_ERROR.fullmatch(name),
        "FUNCTION_PROBES": PROBES.fullmatch(name),
    }
    made.flags = [flag for flag, applies in flags.items() if applies]
    return made


def functions_in(listing: str) -> list[Function]:
    handlers, functions, version = handler_parameters(), [], ""
    for line in (FOLDER / listing).read_text().splitlines():
        if line.startswith("["):
            version = line.strip("[]")
        elif line and not line.startswith("#"):
            symbol, _, letters = line.partition(" ")
            functions.append(function(symbol, letters, version, handlers))
    return functions


def roctx_function(result: str, symbol: str, *parameters: str) -> Function:
    """roctracer's library gives its symbols a version, and rocprofiler's does not."""
    return Function(
        symbol,
        result,
        list(parameters),
        handler=symbol,
        versions=["UNVERSIONED", "ROCTX_4.1"],
        when_missing="return;" if result == "void" else "return -1;",
    )


def main() -> None:
    roctx = [
        roctx_function("int", "roctxRangePushA", "const char *name"),
        roctx_function("int", "roctxRangePop"),
        roctx_function("uint64_t", "roctxRangeStartA", "const char *name"),
        roctx_function("void", "roctxRangeStop", "uint64_t id"),
    ]
    for name, level, slots, functions in [
        ("hip", "HIP_LEVELS", 2, functions_in("functions.txt")),
        ("hiprtc", "HIP_LEVELS", 3, functions_in("hiprtc_functions.txt")),
        ("roctx", "LEVEL_HIP", 3, roctx),
    ]:
        library = Library(name, "hooks/hip/vendor.h", "hip_api", level, name, slots, functions)
        write_library(library, Path(sys.argv[2]))


if __name__ == "__main__":
    main()
