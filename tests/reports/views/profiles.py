"""Edits real profiles in place, for what one machine cannot record. See report/format/profile.h."""

import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

HEADER_FIELDS = {
    "flags": (32, "I"),
    "pid": (36, "i"),
    "rank": (40, "i"),
    "rank_count": (44, "i"),
    "job": (56, "Q"),
    "start_unix_ns": (64, "Q"),
    "start_tick": (72, "Q"),
    "ns_per_tick": (88, "d"),
    "host": (96, "I"),
    "timeline_offset": (104, "Q"),
    "timeline_size": (112, "Q"),
    "timeline_blocks_taken": (120, "Q"),
}
GRANULE, TEXT_START = 64, 12
BLOCK, BLOCK_COUNT_AT, BLOCK_EVENTS_AT = 4096, 4, 32
EVENT = struct.Struct("QQQIHH")  # start, length, value, subject, kind, queue
EVENT_COMMAND = 2


class Profile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.bytes = bytearray(path.read_bytes())

    def __getitem__(self, field: str) -> Any:
        offset, code = HEADER_FIELDS[field]
        return struct.unpack_from(code, self.bytes, offset)[0]

    def __setitem__(self, field: str, value: float) -> None:
        offset, code = HEADER_FIELDS[field]
        struct.pack_into(code, self.bytes, offset, value)

    def set_host(self, name: str) -> None:
        assert TEXT_START + len(name) <= GRANULE
        at = self["host"] * GRANULE + TEXT_START - 4
        struct.pack_into(f"I{len(name)}s", self.bytes, at, len(name), name.encode())

    def event_offsets(self) -> Iterator[int]:
        start = self["timeline_offset"]
        for block in range(start, start + self["timeline_size"], BLOCK):
            (count,) = struct.unpack_from("H", self.bytes, block + BLOCK_COUNT_AT)
            first = block + BLOCK_EVENTS_AT
            yield from range(first, first + count * EVENT.size, EVENT.size)

    def save(self) -> None:
        self.path.write_bytes(self.bytes)
