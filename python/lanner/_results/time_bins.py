"""The bins into which the results cut a run. Times are in picoseconds."""

from collections.abc import Iterator


class TimeBins:
    """Bins of one width from zero on, of which the last ends with the run.

    A remainder of under half a bin joins the bin before it. A packet counts at one instant, so
    the rate in a sliver of time could be many times that of the link.
    """

    def __init__(self, width: int, end: int) -> None:
        self.width, self.end = width, end
        self.count = max(1, (end + width // 2) // width)

    def __iter__(self) -> Iterator[tuple[int, int]]:
        """The start and the end of each."""
        starts = range(0, self.count * self.width, self.width)
        return zip(starts, [*starts[1:], self.end], strict=True)

    def index_of(self, time: int) -> int:
        return min(time // self.width, self.count - 1)
