"""Warns of a DTable that was sized for packets without their headers."""

from collections.abc import Iterator

from lanner._base.errors import show
from lanner._config.payloads import largest_payloads
from lanner._config.setup import Setup


def warnings_about_dtable(setup: Setup) -> Iterator[str]:
    header, flit = setup.values["nic.header"], setup.values["switch.flit"]
    if not header or setup.filled["arbiter"]["kind"] != "dtable":
        return
    payloads, busy = largest_payloads(setup), {job.class_name for job in setup.jobs}
    for level, weight in setup.values["arbiter.table"]:
        name, room = setup.classes[level], weight * flit
        if name in busy and payloads[level] <= room < payloads[level] + header:
            yield (
                f"arbiter.table: an entry of weight {weight} holds a packet of class {show(name)} "
                "only without nic.header, so the packet waits for a second turn; raise the weight, "
                f"or give lanner design --header {header}B"
            )
            return
