"""Writes the MPI wrappers and their handlers, from a table of the standard's functions."""

import sys
from dataclasses import dataclass, replace
from pathlib import Path

from hooks.communication import Communication, write_handlers
from hooks.wrappers import Function, Library, write_library

# The types of parameters, by their names. All others are pointers.
HANDLES = {"comm", "type", "send_type", "receive_type", "op", "info", "group"}
COUNTS = {"count", "send_count", "receive_count"}
INTEGERS = {"root", "peer", "tag", "source", "source_tag", "length", "colour", "key", "reorder"}
INTEGERS |= {"required", "out_degree"}

EVEN = "send send_count send_type receive receive_count receive_type"
TO_UNEVEN = "send send_count send_type receive counts offsets receive_type"
UNEVEN = "send counts offsets send_type receive receive_counts receive_offsets receive_type"
MIXED = "send counts offsets send_types receive receive_counts receive_offsets receive_types"
REDUCTION = "send receive count type op"
MESSAGE = "buffer count type peer tag comm"

BYTES = "mpi_bytes(count, type)"
SENT = "mpi_bytes(send_count, send_type)"
RECEIVED = "mpi_bytes(receive_count, receive_type)"
# With MPI_IN_PLACE for a buffer, its count and type may be anything.
OWN_PART = f"mpi_is_in_place(send) ? {RECEIVED} : {SENT}"
OWN_UNEVEN_PART = (
    f"mpi_is_in_place(send) ? mpi_own_bytes(comm, SIZED(counts), receive_type) : {SENT}"
)


@dataclass
class Collective:
    name: str
    kind: str
    parameters: str  # but for the communicator
    size: str = "0"
    is_even: bool = True


COLLECTIVES = [
    Collective("Barrier", "BARRIER", ""),
    Collective("Bcast", "BROADCAST", "buffer count type root", BYTES),
    Collective("Reduce", "REDUCE", f"{REDUCTION} root", BYTES),
    Collective("Allreduce", "ALL_REDUCE", REDUCTION, BYTES),
    Collective("Scan", "SCAN", REDUCTION, BYTES),
    Collective("Exscan", "SCAN", REDUCTION, BYTES),
    Collective("Reduce_scatter_block", "REDUCE_SCATTER", REDUCTION, BYTES),
    Collective(
        "Reduce_scatter",
        "REDUCE_SCATTER",
        "send receive counts type op",
        "mpi_summed_bytes(comm, SIZED(counts), type)",
    ),
    Collective("Gather", "GATHER", f"{EVEN} root", OWN_PART),
    Collective("Allgather", "ALL_GATHER", EVEN, OWN_PART),
    Collective("Alltoall", "ALL_TO_ALL", EVEN, OWN_PART),
    Collective(
        "Scatter", "SCATTER", f"{EVEN} root", f"mpi_is_in_place(receive) ? {SENT} : {RECEIVED}"
    ),
    Collective("Gatherv", "GATHER", f"{TO_UNEVEN} root", OWN_UNEVEN_PART, False),
    Collective("Allgatherv", "ALL_GATHER", TO_UNEVEN, OWN_UNEVEN_PART, False),
    Collective(
        "Scatterv",
        "SCATTER",
        "send counts offsets send_type receive receive_count receive_type root",
        f"mpi_is_in_place(receive) ? mpi_own_bytes(comm, SIZED(counts), send_type) : {RECEIVED}",
        False,
    ),
    Collective(
        "Alltoallv",
        "ALL_TO_ALL",
        UNEVEN,
        "mpi_is_in_place(send) ? mpi_summed_bytes(comm, SIZED(receive_counts), receive_type)"
        " : mpi_summed_bytes(comm, SIZED(counts), send_type)",
        False,
    ),
    Collective(
        "Alltoallw",
        "ALL_TO_ALL",
        MIXED,
        "mpi_is_in_place(send) ? mpi_mixed_bytes(comm, SIZED(receive_counts), receive_types)"
        " : mpi_mixed_bytes(comm, SIZED(counts), send_types)",
        False,
    ),
    Collective("Neighbor_allgather", "NEIGHBOURS", EVEN, SENT, False),
    Collective("Neighbor_allgatherv", "NEIGHBOURS", TO_UNEVEN, SENT, False),
    Collective("Neighbor_alltoall", "NEIGHBOURS", EVEN, SENT, False),
    Collective("Neighbor_alltoallv", "NEIGHBOURS", UNEVEN, is_even=False),
    Collective("Neighbor_alltoallw", "NEIGHBOURS", MIXED, is_even=False),
]

POINT_TO_POINT = {
    **{name: MESSAGE for name in ("Send", "Ssend", "Bsend", "Rsend")},
    **{name: f"{MESSAGE} request" for name in ("Isend", "Issend", "Ibsend", "Irsend", "Irecv")},
    "Recv": f"{MESSAGE} status",
    "Mrecv": "buffer count type message status",
    "Imrecv": "buffer count type message request",
    "Sendrecv": "buffer count type peer tag receive receive_count receive_type source source_tag "
    "comm status",
    "Sendrecv_replace": "buffer count type peer tag source source_tag comm status",
}

WAITS = {
    "Wait": "request status",
    "Waitall": "length requests statuses",
    "Waitany": "length requests index status",
    "Waitsome": "length requests done indices statuses",
    "Probe": "peer tag comm status",
    "Mprobe": "peer tag comm message status",
    "Start": "request",
    "Startall": "length requests",
}

POLLS = {
    "Test": "request flag status",
    "Testall": "length requests flag statuses",
    "Testany": "length requests index flag status",
    "Testsome": "length requests done indices statuses",
    "Iprobe": "peer tag comm flag status",
    "Improbe": "peer tag comm flag message status",
}

# Each is a collective of `comm`, its first parameter, and has `made` as its last.
CONSTRUCTORS = {
    "Comm_dup": "",
    "Comm_dup_with_info": "info",
    "Comm_split": "colour key",
    "Comm_split_type": "colour key info",
    "Comm_create": "group",
    "Cart_create": "length dimensions periods reorder",
    "Cart_sub": "remaining",
    "Graph_create": "length index edges reorder",
    "Dist_graph_create": "length sources degrees destinations weights info reorder",
    "Dist_graph_create_adjacent": "length sources source_weights out_degree destinations weights "
    "info reorder",
}


def declared(name: str, count_type: str) -> str:
    if name in HANDLES:
        return f"mpi_handle {name}"
    if name in COUNTS:
        return f"{count_type} {name}"
    if name.endswith("counts"):
        return f"const {count_type} *{name}"
    return f"int {name}" if name in INTEGERS else f"void *{name}"


def function(name: str, parameters: str, *flags: str) -> Function:
    """A name that ends in _c is MPI 4's twin with large counts, and is reported as the other."""
    count_type = "int64_t" if name.endswith("_c") else "int"
    return Function(
        f"MPI_{name}",
        "int",
        [declared(parameter, count_type) for parameter in parameters.split()],
        name=f"MPI_{name.removesuffix('_c')}",
        handler=f"MPI_{name}",
        flags=list(flags),
        versions=["UNVERSIONED"],
        when_missing=f'return mpi_missing("MPI_{name}");',
    )


def collective_rows(each: Collective, *, is_queued: bool) -> list[Communication]:
    name = f"I{each.name.lower()}" if is_queued else each.name
    parameters = f"{each.parameters} comm {'request' if is_queued else ''}"
    traits = ["COLLECTIVE_QUEUED"] * is_queued + ["COLLECTIVE_UNEVEN"] * (not each.is_even)
    root = "root" if "root" in parameters else "0"
    before = "struct communicator *communicator = mpi_communicator(comm);"
    operation = (
        f"communicator, {{communicator || mpi_is_plain(comm) ? ({each.size}) : 0, 0, "
        f"COLLECTIVE_{each.kind}, {' | '.join(traits) or 0}, {root}}}, NULL, 0"
    )
    return [
        Communication(function(name + suffix, parameters), operation, before)
        for suffix in (["", "_c"] if each.parameters else [""])
    ]


def entering(kind: str, comm: str) -> str:
    return f".communicator = mpi_communicator({comm}), .operation.kind = COLLECTIVE_{kind}"


def all_rows() -> list[Communication]:
    rows = [
        Communication(function("Init", "argc argv"), after="mpi_began(call);"),
        Communication(
            function("Init_thread", "argc argv required provided"), after="mpi_began(call);"
        ),
        Communication(
            function("Finalize", ""), entering("FINALIZE", "mpi_world()"), after="mpi_ended();"
        ),
    ]
    for each in COLLECTIVES:
        rows += collective_rows(each, is_queued=False) + collective_rows(each, is_queued=True)
    for name, parameters in POINT_TO_POINT.items():
        size = f".operation.bytes = {BYTES}"
        rows += [Communication(function(name + end, parameters), size) for end in ("", "_c")]
    rows += [Communication(function(*each)) for each in WAITS.items()]
    rows += [Communication(function(*each, "FUNCTION_POLLS")) for each in POLLS.items()]
    for name, parameters in CONSTRUCTORS.items():
        made = function(name, f"comm {parameters} made")
        rows.append(Communication(made, entering("SPLIT", "comm"), after="mpi_made(comm, made);"))
    for name in ("Comm_free", "Comm_disconnect"):
        rows.append(Communication(function(name, "freed"), before="mpi_freeing(freed);"))
    return rows


def main() -> None:
    directory, rows = Path(sys.argv[2]), all_rows()
    functions = [row.function for row in rows]
    # Fortran's bindings, and tools that come before us, call the PMPI_ names.
    profiling = [replace(each, symbol=f"P{each.symbol}") for each in functions]
    for prefix, wrapped in (("MPI_", functions), ("PMPI_", profiling)):
        name = prefix[:-1].lower()
        library = Library(name, "hooks/mpi/vendor.h", "mpi_api", "LEVEL_MPI", prefix, 2, wrapped)
        write_library(library, directory)
    write_handlers("mpi", rows, directory)


if __name__ == "__main__":
    main()
