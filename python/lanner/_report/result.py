"""The public result of a run, which can save itself with its report."""

from lanner._base.files import replacing_results
from lanner._base.paths import PathLike, expand_home
from lanner._results.data import STUCK_STATUSES, RunData, read_tables, status_in, write_tables


class Result(RunData):
    """What `run` and `read_result` return. docs/results.md describes every field."""

    def save(self, folder: PathLike) -> None:
        """Writes summary.json, the CSV tables and report.html, but over no file of the user's own.

        If this run was stuck and the one before was not, that one moves to `previous/`.
        """
        from lanner._report.run import write_report

        folder = expand_home(folder)
        keep = self.status in STUCK_STATUSES and status_in(folder) not in (None, *STUCK_STATUSES)
        with replacing_results(folder, "previous" if keep else None) as draft:
            write_tables(self, draft)
            write_report(self, draft / "report.html")


def read_result(folder: PathLike) -> Result:
    """Opens the results that a run saved."""
    return Result(*read_tables(expand_home(folder)))
