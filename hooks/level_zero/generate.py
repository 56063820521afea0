"""Writes the Level Zero wrappers, and the names of the results."""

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

FOLDER = Path(__file__).parent

# The words of newer_functions.txt.
KINDS = {
    "pointer": ["void *"],
    "u32": ["uint32_t"],
    "u64": ["uint64_t"],
    "size": ["size_t"],
    "groups": ["ze_group_count_t"],
    "group_size": ["struct group_size"],
    "ipc": ["ze_ipc_mem_handle_t"],  # IPC handles of all kinds are 64 bytes
    "list": ["ze_command_list_handle_t"],
    "signal_and_waits": ["ze_event_handle_t", "uint32_t", "ze_event_handle_t *"],
    **{name: [f"ze_{name}_handle_t"] for name in ("context", "device", "event", "image", "kernel")},
}

# Functions that are served by the handler of another, with the same parameters.
TWINS = {
    "zeCommandListAppendLaunchCooperativeKernel": "zeCommandListAppendLaunchKernel",
    "zeCommandListAppendGraphExp": "zeCommandListAppendGraphExt",
    "zeCommandListBeginCaptureIntoGraphExp": "zeCommandListBeginCaptureIntoGraphExt",
    "zeCommandListBeginGraphCaptureExp": "zeCommandListBeginGraphCaptureExt",
    "zeCommandListEndGraphCaptureExp": "zeCommandListEndGraphCaptureExt",
    "zeEventCounterBasedCloseIpcHandle": "zeEventDestroy",
    "zeEventPoolCloseIpcHandle": "zeEventPoolDestroy",
    "zexCounterBasedEventCreate2": "zeEventCounterBasedCreate",
}

LISTS = re.compile(r"zeInit\w*|zeDriverGet\w*|zeDevice(Get\w*|CanAccessPeer|PciGet\w*)|zeFabric\w*")
PROBES = re.compile(
    r"zeDriverGetExtensionFunctionAddress|zeMemGetAddressRange|zeImageGetProperties"
    r"|zeModuleGet(Global|Function)Pointer|zeDeviceGetFabricVertexExp|zeFabricVertexGetDeviceExp"
)


def newer_functions() -> list[Function]:
    functions = []
    for line in (FOLDER / "newer_functions.txt").read_text().splitlines():
        if not line or line.startswith("#"):
            continue
        symbol, *kinds = line.removeprefix("lookup ").split()
        types = [each for kind in kinds for each in KINDS[kind]]
        function = Function(
            symbol,
            "ze_context_handle_t" if symbol == "zeDriverGetDefaultContext" else "ze_result_t",
            [f"{each} argument{number}" for number, each in enumerate(types)],
            versions=[] if line.startswith("lookup ") else ["UNVERSIONED"],
        )
        functions.append(function)
    return functions


def all_functions(header: str) -> list[Function]:
    functions = {function.symbol: function for function in parse_prototypes(header, r"ze[A-Z]\w+")}
    for function in functions.values():
        function.versions = ["UNVERSIONED"]
    functions |= {function.symbol: function for function in newer_functions()}
    handlers = handlers_in(FOLDER)
    for symbol, function in functions.items():
        function.handler = symbol if symbol in handlers else TWINS.get(symbol, "")
        function.flags += ["FUNCTION_LISTS"] if LISTS.fullmatch(symbol) else []
        function.flags += ["FUNCTION_PROBES"] if PROBES.fullmatch(symbol) else []
        if function.result != "ze_result_t":
            function.status, function.when_missing = "0", "return 0;"
        elif symbol == "zeInit":
            function.when_missing = "return ZE_RESULT_ERROR_UNINITIALIZED;"
        else:
            function.when_missing = f'return level_zero_missing("{symbol}");'
    return list(functions.values())


def result_names(header: str) -> list[str]:
    names = {
        int(value, 0): name for name, value in re.findall(r"\b(ZE_RESULT_\w+) = (\d\w*)", header)
    }
    return [f'case {value:#x}: return "{name}";' for value, name in names.items()]


def main() -> None:
    header, directory = Path(sys.argv[1]).read_text(), Path(sys.argv[2])
    library = Library(
        name="level_zero",
        header="hooks/level_zero/vendor.h",
        api="level_zero_api",
        level="LEVEL_LEVEL_ZERO",
        prefix="ze",
        slots=4,
        functions=all_functions(header),
    )
    write_library(library, directory)
    write_if_changed(directory / "level_zero_results.inc", result_names(header))


if __name__ == "__main__":
    main()
