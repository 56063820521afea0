"""Edits a real profile's bytes, as a disk, another host or another version of gputrace would."""

import struct
from pathlib import Path

GRANULE = 64
HEADER = {
    "version": (8, "I"),
    "header_size": (12, "I"),
    "used": (16, "Q"),
    "file_size": (24, "Q"),
    "flags": (32, "I"),
    "pid": (36, "i"),
    "rank": (40, "i"),
    "rank_count": (44, "i"),
    "run": (48, "Q"),
    "job": (56, "Q"),
    "start_unix_ns": (64, "Q"),
    "ns_per_tick": (88, "d"),
    "host": (96, "I"),
    "timeline_offset": (104, "Q"),
    "timeline_size": (112, "Q"),
    "features": (176, "I"),
    "required_features": (180, "I"),
}
TEXT, API, DEVICE, CALLS, COUNTERS, WORK, MODULE, SCRIPT, STACK, ALLOCATIONS = range(1, 11)


class ProfileFile:
    def __init__(self, path):
        self.bytes = bytearray(Path(path).read_bytes())

    def read(self, offset, layout):
        return struct.unpack_from(layout, self.bytes, offset)[0]

    def write(self, offset, layout, *values):
        struct.pack_into(layout, self.bytes, offset, *values)

    def __getitem__(self, field):
        return self.read(*HEADER[field])

    def set(self, **fields):
        for field, value in fields.items():
            self.write(*HEADER[field], value)
        return self

    def records(self, kind):
        """The offsets of the records of one type."""
        offset, found = self["header_size"], []
        while offset < self["used"]:
            if self.read(offset, "I") == kind:
                found.append(offset)
            offset += self.read(offset + 4, "I") * GRANULE
        return found

    def add(self, kind, body):
        """Appends a record and returns the reference to it."""
        granules = -(-(8 + len(body)) // GRANULE)
        start, size = self["used"], granules * GRANULE
        record = struct.pack("II", kind, granules) + body
        self.bytes[start : start + size] = record.ljust(size, b"\0")
        self.set(used=start + size, file_size=len(self.bytes))
        return start // GRANULE

    def add_text(self, text):
        data = text if isinstance(text, bytes) else text.encode()
        return self.add(TEXT, struct.pack("I", len(data)) + data)

    def text(self, reference):
        start = reference * GRANULE
        return bytes(self.bytes[start + 12 : start + 12 + self.read(start + 8, "I")])

    def work_of(self, kernel):
        names = {offset: self.read(offset + 16, "I") for offset in self.records(WORK)}
        return [at for at, name in names.items() if name and self.text(name) == kernel.encode()]

    def rename_kernel(self, old, new):
        rows, name = self.work_of(old), self.add_text(new)
        for offset in rows:
            self.write(offset + 16, "I", name)
        return self

    def move_modules(self, path):
        name = self.add_text(str(path))
        for offset in self.records(MODULE):
            self.write(offset + 8, "I", name)
        return self

    def set_script_stack(self, frames):
        """Gives every allocation these (function, file, line)."""
        body = struct.pack("II", len(frames), 0)
        for function, file, line in frames:
            script = self.add(SCRIPT, struct.pack("II", *map(self.add_text, (function, file))))
            body += struct.pack("IIQ", script, line, 0)
        stack = self.add(STACK, body)
        for offset in self.records(ALLOCATIONS):
            self.write(offset + 16, "I", stack)
        return self

    def save(self, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(self.bytes)
        return path
