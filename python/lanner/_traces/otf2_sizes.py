"""From a collective's totals to its block size.

Score-P records what a rank sent and received in all, as if each sent straight to each. That counts
a rank's block to itself, unless the call had MPI_IN_PLACE.
"""

from typing import NamedTuple


class Block(NamedTuple):
    size: int
    may_be_in_place: bool = False
    """The totals fit a larger block too."""


def block_of(operation: str, sent: int, received: int, members: int, rank: int) -> Block:
    if operation == "BCAST":
        return Block(max(received, sent // members))
    if operation in ("SCATTER", "SCATTERV"):
        is_root_in_place = not received and members > 1
        share = sent // (members - is_root_in_place)
        return Block(max(received, share) if operation == "SCATTER" else share)
    if operation in ("REDUCE", "GATHER", "GATHERV"):
        return Block(sent or received // members)
    if operation in ("SCAN", "EXSCAN"):
        counts_itself = operation == "SCAN" and sent * (rank + 1) == received * (members - rank)
        if counts_itself and (sent + received) % (members + 1) == 0:
            # Only the middle rank's totals can fit both ways.
            fits_in_place = members > 1 and sent == received > 0 and 2 * sent % (members - 1) == 0
            return Block((sent + received) // (members + 1), fits_in_place)
        return Block((sent + received) // max(1, members - 1))
    total = received if operation.startswith("ALLGATHER") else sent
    if operation not in ("ALLREDUCE", "ALLGATHER", "ALLTOALL", "REDUCE_SCATTER_BLOCK"):
        # The sizes vary. Rounding down could leave nothing of a few bytes.
        return Block(-(-total // members))
    fits_in_place = total > 0 and members > 1 and total % (members - 1) == 0
    if fits_in_place and total % members:
        return Block(total // (members - 1))
    return Block(total // members, fits_in_place)


def block_across(operation: str, sent: int, remote: int) -> Block:
    """On an intercommunicator, a rank's blocks all go to the other side."""
    return Block(sent if operation in ("REDUCE", "GATHER", "GATHERV") else sent // remote)
