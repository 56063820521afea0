"""Writes the HIP wrappers, from functions.txt and the signatures of this folder's handlers."""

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
    "hipMemset": "hipMemsetD8",
    "hipMemsetAsync": "hipMemsetD8Async",
    "hipStreamSynchronize": "hipEventSynchronize",
    "hipDeviceSynchronize": "hipCtxSynchronize",
    "hipStreamCreateWithPriority": "hipExtStreamCreateWithCUMask",
    "hipStreamWaitValue32": "hipStreamWaitValue64",
    "hipStreamWriteValue32": "hipStreamWriteValue64",
    "hipLaunchKernel": "hipLaunchCooperativeKernel",
    "hipLaunchCooperativeKernelMultiDevice": "hipExtLaunchMultiKernelMultiDevice",
    "hipGraphInstantiateWithFlags": "hipGraphInstantiateWithParams",
    "hipModuleLoadData": "hipModuleLoadFatBinary",
}
HANDLER_OF = {name: handler for handler, names in ALSO_SERVES.items() for name in names.split()}

LISTS = re.compile(
    r"hip(Init|GetDevice(Count|Properties)?|(Driver|Runtime)GetVersion|GetProcAddress"
    r"|Device(Get(Name|Uuid|Attribute|PCIBusId)?|TotalMem|ComputeCapability))"
)
LAST_ERROR = re.compile(r"hip(Get|ExtGet|PeekAt)LastError")
# One of these that has no handler leaves a gap.
CHANGES_TOTALS = re.compile(
    r"hip(Drv)?(Malloc|Memcpy|Memset|MemCreate|MemPrefetch|\w*Array(3D)?Create|(Module)?Launch"
    r"|Graph(Exec\w*|Memcpy)NodeSetParams|GraphNodeSetParams)(?<!HostNodeSetParams)\w*"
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
        versions=["UNVERSIONED", version],
        when_missing=f'return hip_missing("{name}");',
    )
    handler = HANDLER_OF.get(name, name)
    if handler in handlers:
        if len(handlers[handler]) != len(letters):
            sys.exit(f"on_{handler} does not take the {len(letters)} parameters of {symbol}")
        made.handler, made.parameters = handler, handlers[handler]
    elif CHANGES_TOTALS.fullmatch(name):
        made.epilogue = f'hip_not_counted("{name}");'
    flags = {
        "HIP_PER_THREAD_STREAM": symbol.endswith("_spt"),
        "HIP_TELLS_LAST_ERROR": LAST_ERROR.fullmatch(name),
        "FUNCTION_LISTS": LISTS.fullmatch(name) or LAST_ERROR.fullmatch(name),
        "FUNCTION_PROBES": re.match(r"hip(Drv)?PointerGetAttribute|hipGetProcAddress", name),
    }
    made.flags = [flag for flag, applies in flags.items() if applies]
    return made


def main() -> None:
    handlers, functions, version = handler_parameters(), [], ""
    for line in (FOLDER / "functions.txt").read_text().splitlines():
        if line.startswith("["):
            version = line.strip("[]")
        elif line and not line.startswith("#"):
            symbol, _, letters = line.partition(" ")
            functions.append(function(symbol, letters, version, handlers))
    library = Library("hip", "hooks/hip/vendor.h", "hip_api", "LEVEL_HIP", "hip", 2, functions)
    write_library(library, Path(sys.argv[2]))


if __name__ == "__main__":
    main()
