"""What a trace holds, without simulating it."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from lanner._base.engine import ask_engine
from lanner._base.paths import PathLike, expand_home
from lanner._results.programs import communicating
from lanner._traces.locate import locate


@dataclass(frozen=True)
class TraceInfo:
    """What `trace_info` returns. The matrix holds the point-to-point messages."""

    ranks: int
    calls: pd.DataFrame
    """For each MPI function: its `calls`, and how many of them a replay has `skipped`."""
    matrix: pd.DataFrame
    """A row for each `sender` and `receiver`, with `messages` and `bytes`."""
    times: pd.DataFrame = field(default_factory=pd.DataFrame)
    """For each rank, as recorded: `compute_ns` between its calls, and `mpi_ns` in them."""
    first_communication_ns: float | None = None
    warnings: tuple[str, ...] = ()

    @property
    def duration_ns(self) -> float:
        """From the end of a rank's first call to the end of its last, for the longest."""
        return float(self.times.sum(axis=1).max())

    def to_dict(self) -> dict[str, Any]:
        return {
            "ranks": self.ranks,
            "calls": int(self.calls["calls"].sum()),
            "messages": int(self.matrix["messages"].sum()),
            "bytes": int(self.matrix["bytes"].sum()),
            "duration_ns": self.duration_ns,
            "first_communication_ns": self.first_communication_ns,
            "times": self.times.reset_index().to_dict("records"),
            "warnings": list(self.warnings),
            "by_function": self.calls["calls"].to_dict(),
            "skipped": self.calls.query("skipped > 0")["skipped"].to_dict(),
            "matrix": self.matrix.to_dict("records"),
        }

    def plot(self, path: PathLike) -> None:
        """Draws the matrix, in the format that the file's suffix names."""
        from lanner._report.matrix import save_matrix

        save_matrix(self.matrix, self.ranks, expand_home(path))


def trace_info(path: PathLike) -> TraceInfo:
    """Reads a DUMPI or OTF2 trace, given as for a trace job."""
    trace = locate(Path(path))
    rows: defaultdict[str, list[list[str]]] = defaultdict(list)
    for word, *fields in (line.split("\t") for line in ask_engine("trace", trace.located)):
        rows[word].append(fields)
    counts = sorted((name, int(calls), int(skipped)) for name, calls, skipped in rows["call"])
    calls = pd.DataFrame(counts, columns=["function", "calls", "skipped"]).set_index("function")
    flows = pd.DataFrame(rows["flow"], columns=["sender", "receiver", "messages", "bytes"])
    times = pd.DataFrame(rows["time"], columns=["compute_ns", "mpi_ns"]).astype("int64") / 1000
    warnings = [text for (text,) in rows["warning"]]
    if names := communicating(calls.index[calls["skipped"] > 0]):
        warnings.append(f"a replay skips calls that communicate: {', '.join(names)}")
    return TraceInfo(
        trace.ranks,
        calls.sort_values("calls", ascending=False, kind="stable"),
        # A get is listed by its receiver, so a pair may come twice.
        flows.astype("int64").groupby(["sender", "receiver"]).sum().reset_index(),
        times.rename_axis("rank"),
        next((int(time) / 1000 for (time,) in rows["first"]), None),
        tuple(warnings),
    )
