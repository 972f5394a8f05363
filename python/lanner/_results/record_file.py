"""Parses the files that src/engine/record_file.h writes.

A line `# KIND name name ...` names the fields of a kind of record before its first use. A record
is `KIND integer integer ...`, and may end with a tab and a text. A histogram's record has its
buckets after the integers that are named.
"""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from lanner._base.errors import EngineError

Rows = np.recarray[Any, Any]


class Fields(dict[str, int]):
    """The named integers of a record."""

    buckets: Sequence[int] = ()
    """Of a histogram: the middle and the count of each bucket, by turns."""


def unknown_record(kind: str) -> EngineError:
    return EngineError(
        f'the simulator wrote a "{kind}" record, so it is from another release than this package; '
        "install both from one release, and repeat the run"
    )


class RecordFiles:
    """Reads the files of one run. `in_bulk` has the wanted fields of the most numerous kinds."""

    def __init__(self, in_bulk: Mapping[str, Sequence[str]]) -> None:
        self._wanted = in_bulk
        self._names: dict[bytes, list[str]] = {}
        # A large network has millions of these lines, so NumPy parses them at once.
        self._bulk = {kind.encode(): bytearray() for kind in in_bulk}

    def read(self, path: Path) -> Iterator[tuple[str, Fields, str]]:
        """Yields the kind, fields and text of each record, except those kept for `rows`."""
        kind = b""
        with path.open("rb") as lines:
            for line in lines:
                kind, _, rest = line.partition(b" ")
                if kind in self._bulk:
                    self._bulk[kind].extend(rest)
                elif not line.endswith(b"\n"):
                    kind = b""
                elif kind == b"#":
                    declared, *names = rest.split()
                    self._names[declared] = [name.decode() for name in names]
                elif kind in self._names:
                    numbers, _, text = rest.partition(b"\t")
                    integers = map(int, numbers.split())
                    fields = Fields(zip(self._names[kind], integers, strict=False))
                    fields.buckets = list(integers)
                    yield kind.decode(), fields, text.decode(errors="replace").strip()
                else:
                    raise EngineError(f"{path} is from another release; repeat the run")
        if kind != b"end":
            raise EngineError(f"{path} is cut short; the run did not finish")

    def rows(self, kind: str) -> Rows:
        """All records of a kind that is read in bulk, from the files read so far."""
        names = self._names.get(kind.encode(), self._wanted[kind])
        numbers = np.fromstring(bytes(self._bulk[kind.encode()]), np.int64, sep=" ")
        table = numbers.view([(name, np.int64) for name in names])
        rows: Rows = table[list(self._wanted[kind])].view(np.recarray)
        return rows
