"""Generates the wrappers of the CUDA driver and of each major version of the runtime."""

import re
import sys
from dataclasses import replace
from pathlib import Path

from hooks.cuda.runtime import RUNTIME_VERSIONS, runtime_functions
from hooks.cuda.typedefs import Entry, driver_entries
from hooks.wrappers import Function, Library, handlers_in, write_if_changed, write_library

# Getters that are called all the time and cost less than a wrapper. docs/cuda.md lists them.
UNWRAPPED = re.compile(
    r"cuGetError(Name|String)|cuGetExportTable|cuDriverGetVersion"
    r"|cuDevicePrimaryCtxGetState|cuCtx(Get|Set|Push|Pop)Current|cuCtxGet(Device|Id|ApiVersion)"
    r"|cuStream(IsCapturing|Get(CaptureInfo|Ctx|Device|Flags|Id|Priority))"
    r"|cuThreadExchangeStreamCaptureMode|cuPointerGetAttributes?"
    r"|cu(Func|Kernel)Get(Attribute|Name|ParamInfo)|cuOccupancy\w+|cuTensorMap(Encode|Replace)\w+"
)
LISTS = re.compile(
    r"cuInit|cuGetProcAddress|cuModuleGetLoadingMode|cuCoredumpGet\w+|cuLogs\w+"
    r"|cuDevice(Get\w*|TotalMem|ComputeCapability|CanAccessPeer)"
)
PROBES = re.compile(
    r"cuGetProcAddress|cuDeviceGet(Attribute|Luid|NvSciSyncAttributes|P2PAttribute|ExecAffinitySupport)"
    r"|cu(Module|Library)Get(Global|Managed|TexRef|SurfRef)"
    r"|cuGraphExecUpdate"
    r"|cuMem(GetAddressRange|HostGetFlags|RangeGetAttributes?|RetainAllocationHandle)"
)
STARTS_CUPTI = re.compile(
    r"cu(CtxCreate|DevicePrimaryCtxRetain|StreamBegin|GraphInstantiate|GraphLaunch|Launch"
    r"|Memcpy|Memset|MemAlloc)\w*"
)
TAKEN_NAME = re.compile(r"\b(result|functions)$")


def parameter_types(function: Function) -> list[str]:
    return [re.sub(r"\w+$|\s", "", parameter) for parameter in function.parameters]


def written_handler(entry: Entry, written: list[Entry]) -> str:
    """The handler in a C file for this function, or for a version of it with the same types."""
    for other in written:
        same_types = parameter_types(other.function) == parameter_types(entry.function)
        if other.name == entry.name and same_types:
            return other.function.symbol
    return ""


def driver_function(entry: Entry, handler: str) -> Function:
    flags = {
        "FUNCTION_LISTS": LISTS.fullmatch(entry.name),
        "FUNCTION_PROBES": PROBES.fullmatch(entry.name),
        "FUNCTION_PER_THREAD_STREAM": entry.twin,
    }
    return replace(
        entry.function,
        name=entry.name,
        # The wrappers have variables of these names.
        parameters=[TAKEN_NAME.sub(r"\1_out", each) for each in entry.function.parameters],
        handler=handler,
        flags=[flag for flag, applies in flags.items() if applies],
        versions=["UNVERSIONED"],
        prologue="cupti_start();" if STARTS_CUPTI.fullmatch(entry.name) else "cupti_pass();",
        when_missing="return CUDA_ERROR_NOT_SUPPORTED;",
    )


def same_type(entry: Entry) -> str:
    symbol = entry.function.symbol
    test = f"__builtin_types_compatible_p(type_of_{symbol} *, {entry.typedef})"
    return f'_Static_assert({test}, "{symbol} differs from its typedef");'


def write_driver(preprocessed: str, directory: Path) -> None:
    entries = [each for each in driver_entries(preprocessed) if not UNWRAPPED.fullmatch(each.name)]
    handlers = handlers_in(Path(__file__).parent)
    written = [entry for entry in entries if entry.function.symbol in handlers]
    functions = [driver_function(entry, written_handler(entry, written)) for entry in entries]
    driver = Library(
        "cuda_driver", "hooks/cuda/vendor.h", "cuda_api", "LEVEL_CUDA_DRIVER", "cu", 2, functions
    )
    write_library(driver, directory)
    write_if_changed(directory / "cuda_typedefs.inc", [same_type(entry) for entry in entries])


def write_runtimes(preprocessed: str, directory: Path) -> None:
    for major, version in RUNTIME_VERSIONS.items():
        library = Library(
            name=f"cudart{major}",
            header="hooks/cuda/vendor.h",
            api="cuda_api",
            level="LEVEL_CUDA_RUNTIME",
            prefix="cuda",
            slots=3,
            functions=runtime_functions(preprocessed, major),
            version=version,
            namespace=f"v{major}_",
        )
        write_library(library, directory)


if __name__ == "__main__":
    header = Path(sys.argv[1]).read_text()
    write_driver(header, Path(sys.argv[2]))
    write_runtimes(header, Path(sys.argv[2]))
