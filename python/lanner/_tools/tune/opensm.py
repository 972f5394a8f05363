"""Tuned tables as lines that take effect in a site's own opensm.conf."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from lanner._base.errors import InputError
from lanner._base.inputs import InputFiles
from lanner._base.pasted import pasted_lines
from lanner._base.ranges import format_ranges
from lanner._config.setup import Setup
from lanner._site.opensm import read_opensm
from lanner._site.qos import DATA_LANES, DROPPED, HEADERS, SERVICE_LEVELS, USUAL_ENTRIES

_OWN_TO_PORTS = re.compile(r"qos_(?:ca|swe)_(high_limit|vlarb_high|vlarb_low|sl2vl)")


class SiteFile:
    """The opensm.conf of an experiment."""

    def __init__(self, setup: Setup) -> None:
        assert setup.qos_file is not None
        arbiter, qos, count = setup.filled["arbiter"], setup.qos_file.qos, len(setup.classes)
        text = InputFiles(setup.folder, setup.snapshot).text("arbiter.opensm", arbiter["opensm"])
        self.sl2vl = qos.switch.lanes
        words = (line.partition("#")[0].split() for _, line in pasted_lines(text))
        given = {
            line[0]: line[1] for line in words if line[1:] and _OWN_TO_PORTS.fullmatch(line[0])
        }
        self.port_keys = [key for key, value in given.items() if value not in ("(null)", "-1")]
        """Keys for one kind of port, which would win over the general ones."""
        self.lanes = [qos.switch.lanes[level] for level in range(count)]
        """A lane of its own for each class: the file's, if it gives one."""
        if len({*self.lanes} - {DROPPED}) == count:
            return
        every_lane = ",".join(map(str, [*range(DATA_LANES), 0]))
        probe = read_opensm(
            f"{text}\nqos_swe_sl2vl {every_lane}\n", USUAL_ENTRIES, arbiter["port_lanes"], True
        )
        if (usable := len({*probe.switch.lanes.values()})) < count:
            raise InputError(
                f"arbiter.opensm: {count} classes need a lane each, and ports run {usable}; "
                "raise max_op_vls or arbiter.port_lanes, or merge classes"
            )
        self.lanes = list(range(count))


def opensm_lines(
    setup: Setup, arbiter: Mapping[str, Any], lanes: Sequence[int], site: SiteFile | None
) -> list[str]:
    others = {
        level: site.sl2vl[level] if site else None for level in range(len(lanes), SERVICE_LEVELS)
    }
    moved = [level for level, lane in others.items() if lane not in (*lanes, DROPPED)]
    sl2vl = [*lanes, *(lanes[-1] if level in moved else lane for level, lane in others.items())]
    values = {
        "high_limit": arbiter["high_limit"],
        "vlarb_high": arbiter["high"],
        "vlarb_low": arbiter["low"],
        "sl2vl": ",".join(map(str, sl2vl[:SERVICE_LEVELS])),
    }
    levels = ", ".join(f"{level} is {name}" for level, name in enumerate(setup.classes))
    comments = [f"# Service level {levels}."]
    if moved:
        comments.append(
            f"# Levels {format_ranges(moved)} are not in the experiment, and get lane {lanes[-1]}."
        )
    if not setup.values["nic.header"]:
        comments.append(f"# Tuned without headers; real packets have {HEADERS['opensm']} more.")
    if setup.values.get("arbiter.carry_deficit"):
        comments.append("# Tuned with carry_deficit, which opensm.conf cannot ask for.")
    port_keys = site.port_keys if site else []
    return [
        *comments,
        "qos TRUE",
        *(f"qos_{name} {value}" for name, value in values.items()),
        *(f"{key} {values[key.split('_', 2)[2]]}" for key in port_keys),
    ]
