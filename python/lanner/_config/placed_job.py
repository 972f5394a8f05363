"""A job with the hosts that it was given."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class PlacedJob:
    name: str
    class_name: str
    hosts: Sequence[int]
    ranks: int
    """The number of MPI ranks; zero for any other kind of job."""
    ranks_per_host: int

    def host_of(self, rank: int) -> int:
        return self.hosts[rank // self.ranks_per_host]

    @property
    def used_hosts(self) -> Sequence[int]:
        """Without those for which an MPI job has no ranks left."""
        return self.hosts[: -(-self.ranks // self.ranks_per_host)] if self.ranks else self.hosts
