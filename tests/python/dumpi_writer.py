"""Writes DUMPI files, for the tests and the trace benchmark."""

import struct
from pathlib import Path

MAGIC = b"\xff\xaa\xddDUMPI"
BYTE, WORLD = 5, 2


def ints(values):
    return struct.pack(f">I{len(values)}i", len(values), *values)


def record(function, fields="", *values, tail=b"", start=0, stop=0, statuses=None, thread=0):
    """With wall-clock times, in nanoseconds. A status is a source, a tag and whether cancelled."""
    head = struct.pack(">HB", function, 8 | 64 * bool(thread) | 2 * (statuses is not None))
    head += struct.pack(">H", thread) if thread else b""
    times = struct.pack(">HIHI", *divmod(start, 10**9), *divmod(stop, 10**9))
    if statuses is not None:
        tail += struct.pack(">I", len(statuses))
        tail += b"".join(struct.pack(">iibbi", 0, at, off, 0, tag) for at, tag, off in statuses)
    return head + times + struct.pack(f">{fields}", *values) + tail


def send(to, size, tag=0, function=0, **times):
    return record(function, "ihiih", size, BYTE, to, tag, WORLD, **times)


def recv(source, tag=0, **times):
    return record(1, "ihiih", 0, BYTE, source, tag, WORLD, **times)


def isend(to, size, request, tag=0):
    return record(8, "ihiihi", size, BYTE, to, tag, WORLD, request)


def irecv(source, request, tag=0):
    return record(12, "ihiihi", 0, BYTE, source, tag, WORLD, request)


def waitall(*requests):
    return record(18, "i", len(requests), tail=ints(requests))


def pause(nanoseconds):
    """Two calls that do nothing, so far apart. The clock starts anew at the first."""
    return waitall() + record(18, "i", 0, tail=ints([]), start=nanoseconds, stop=nanoseconds)


def write_trace(folder, programs, ignored=None):
    """`programs` gives each rank's records, and `ignored` its unrecorded calls of each function."""
    folder = Path(folder)
    folder.mkdir(exist_ok=True)
    ranks = 0
    for ranks, records in enumerate(programs, 1):
        body = MAGIC + bytes(8) + b"".join(records) + struct.pack(">H", 293)
        index = MAGIC + struct.pack(">7Q", 0, 0, 0, 0, len(MAGIC), len(body) if ignored else 0, 0)
        if ignored:
            body += MAGIC + struct.pack(">291I", *(ignored.get(n, 0) for n in range(291))) * 2
        (folder / f"t-{ranks - 1:04}.bin").write_bytes(body + index)
    (folder / "t.meta").write_text(f"numprocs={ranks}\nfileprefix=t\n")
    return folder
