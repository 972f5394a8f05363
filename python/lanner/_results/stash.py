"""What the tiled switches say of their stashes at the end of a run."""

from collections.abc import Iterator
from typing import Any

from lanner._results.records import Records


def stash_figures(records: Records) -> dict[str, Any]:
    capacities, held = (records.figures[name] for name in ("stash_capacity", "stash_held"))
    if not capacities:
        return {}
    return {"stash": {"bytes_per_switch": max(capacities), "held_bytes": sum(held)}}


def warnings_about_stash(records: Records) -> Iterator[str]:
    if max(records.figures["stash_capacity"], default=None) == 0:
        yield (
            "switch.stash.capacity: nothing is stashed, as no port's part can hold the largest "
            "packet; raise it or the shares of the ports' buffers, or send smaller packets"
        )
    if limits := records.figures["most_stash_copies"]:
        yield (
            f"switch.stash: a switch reached Lanner's limit of {limits[0]:,} copies, which held "
            "its hosts back as a full stash would; send larger packets"
        )
