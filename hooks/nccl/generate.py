"""Writes the NCCL wrappers and their handlers."""

import sys
from pathlib import Path

from hooks.communication import Communication, write_handlers
from hooks.wrappers import Function, Library, write_library

# The types of parameters, by their names. All others are plain pointers.
INTEGERS = ("type", "op", "root", "peer", "size", "rank", "colour", "key", "length", "flags")
TYPES = {
    **dict.fromkeys(INTEGERS, "int "),
    "count": "size_t ",
    "id": "struct nccl_unique_id ",
    "ids": "const struct nccl_unique_id *",
    "made": "void **",
}

# Each also has a twin whose name ends in Config.
COLLECTIVES = {
    "AllReduce": ("ALL_REDUCE", "send receive count type op"),
    "Broadcast": ("BROADCAST", "send receive count type root"),
    "Reduce": ("REDUCE", "send receive count type op root"),
    "AllGather": ("ALL_GATHER", "send receive count type"),
    "ReduceScatter": ("REDUCE_SCATTER", "send receive count type op"),
    "AlltoAll": ("ALL_TO_ALL", "send receive count type"),
    "Gather": ("GATHER", "send receive count type root"),
    "Scatter": ("SCATTER", "send receive count type root"),
}
WITHOUT_TWINS = {
    "Bcast": ("BROADCAST", "buffer count type root"),
    "AllToAll": ("ALL_TO_ALL", "send receive count type"),  # RCCL's spelling
}

JOINED = "joined(*made, &id, 1, rank, size);"
SPLITTING = ".communicator = communicator_of(comm), .operation.kind = COLLECTIVE_SPLIT"
REMOVE = "communicator_remove((uintptr_t)comm);"


def function(name: str, parameters: str) -> Function:
    return Function(
        f"nccl{name}",
        "int",
        [TYPES.get(parameter, "void *") + parameter for parameter in parameters.split()],
        name=f"nccl{name.removesuffix('Config')}",
        handler=f"nccl{name}",
        versions=["UNVERSIONED"],
        when_missing=f'return nccl_missing("nccl{name}");',
    )


def collective(name: str, kind: str, parameters: str) -> Communication:
    ending = "comm stream config" if name.endswith("Config") else "comm stream"
    root = "root" if "root" in parameters else "0"
    operation = f"bytes_of(count, type), 0, COLLECTIVE_{kind}, COLLECTIVE_QUEUED, {root}"
    return Communication(
        function(name, f"{parameters} {ending}"),
        f".communicator = communicator_of(comm), .operation = {{{operation}}}",
    )


def all_rows() -> list[Communication]:
    message, size = "buffer count type peer comm stream", ".operation.bytes = bytes_of(count, type)"
    return [
        *(collective(name, *each) for name, each in (COLLECTIVES | WITHOUT_TWINS).items()),
        *(collective(f"{name}Config", *each) for name, each in COLLECTIVES.items()),
        Communication(function("Send", message), size),
        Communication(function("Recv", message), size),
        Communication(function("GroupEnd", "")),
        Communication(function("CommInitAll", "made length devices")),
        Communication(function("CommInitRank", "made size id rank"), after=JOINED),
        Communication(function("CommInitRankConfig", "made size id rank config"), after=JOINED),
        Communication(
            function("CommInitRankScalable", "made size rank length ids config"),
            after="joined(*made, ids, length, rank, size);",
        ),
        Communication(
            function("CommSplit", "comm colour key made config"),
            SPLITTING,
            after="split_off(comm, made, colour);",
        ),
        Communication(function("CommFinalize", "comm")),
        Communication(function("CommDestroy", "comm"), after=REMOVE),
        Communication(function("CommAbort", "comm"), after=REMOVE),
    ]


def main() -> None:
    directory, rows = Path(sys.argv[2]), all_rows()
    functions = [row.function for row in rows]
    library = Library("nccl", "hooks/nccl/vendor.h", "nccl_api", "LEVEL_NCCL", "nccl", 3, functions)
    write_library(library, directory)
    write_handlers("nccl", rows, directory)


if __name__ == "__main__":
    main()
