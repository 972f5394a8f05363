import json
import math
from argparse import ArgumentParser, Namespace
from pathlib import Path

import pandas as pd

from lanner._base.ranges import format_ranges
from lanner._cli import display, terminal
from lanner._cli.options import add_plugin_option
from lanner._report.overview import duration
from lanner._site.qos_file import PORT_KEYS
from lanner._tools.explain.explanation import explain
from lanner._tools.explain.fabric import fabric_info


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("file", type=Path, metavar="FILE", help="opensm.conf, opafm.xml, smpquery's output or TOML")
    add(
        "--mtu",
        metavar="SIZE",
        help="each packet's payload (default: 4KiB, or the largest of an experiment's class)",
    )
    add(
        "--header",
        metavar="SIZE",
        help="each packet's header (default: the fabric's, or the experiment's)",
    )
    add("--levels", metavar="LIST", help="the service levels that compete (default: all)")
    add(
        "--bandwidth",
        metavar="RATE",
        help="the link rate, for the waiting times (default: 100Gb/s, or the experiment's)",
    )
    add(
        "--port-entries",
        type=int,
        metavar="N",
        help="entries in each arbitration table of a port (default: 8; 16 for opafm.xml)",
    )
    add(
        "--port-lanes",
        type=int,
        metavar="N",
        help="data virtual lanes that a port supports (default: 8)",
    )
    add("--force-qos", action="store_true", help="apply the tables in spite of qos FALSE")
    add("--fabric", action="store_true", help="list the hosts, switches and cables of FILE instead")
    add_plugin_option(parser)
    add("--json", action="store_true", help="print everything as JSON")


def execute(options: Namespace) -> int:
    names = ("mtu", "header", "levels", "bandwidth", *PORT_KEYS)
    if options.fabric:
        for name in names:
            if getattr(options, name):
                terminal.warn(f"--{name.replace('_', '-')}: has no effect with --fabric")
        return _list_fabric(options)
    found = explain(
        options.file, plugins=options.plugins, **{name: getattr(options, name) for name in names}
    )
    if options.json:
        tables = {"levels": found.levels, "congestion": found.congestion}
        fields = vars(found) | {name: _as_records(table) for name, table in tables.items()}
        print(json.dumps(fields, indent=2, ensure_ascii=False))
        return 0
    for ports, table in found.levels.groupby("ports", sort=False):
        print(f"On {ports} ports, at {found.bandwidth_gbps:.4g} Gb/s, with every lane busy:")
        _print_lanes(table)
    if not found.congestion.empty:
        print("Under congestion control, a flow can be slowed to:")
        _print_throttles(found.congestion)
    for warning in found.warnings:
        print(f"Warning: {warning}.".replace("?.", "?"))
    return 0


def _as_records(table: pd.DataFrame) -> object:
    return json.loads(table.to_json(orient="records"))


def _print_throttles(table: pd.DataFrame) -> None:
    rows = []
    for _, alike in table.groupby(["least_rate", "becns_to_least", "recovery_ns"], sort=False):
        _, rate, becns, recovery = alike.iloc[0]
        back = "never" if math.isinf(recovery) else duration(recovery)
        rows.append([format_ranges(alike["level"]), f"{rate:.1%}", f"{becns:.0f}", back])
    display.print_table(["levels", "least rate", "BECNs to get there", "time to recover"], rows, 1)


def _list_fabric(options: Namespace) -> int:
    found = fabric_info(options.file, plugins=options.plugins)
    tables = {"hosts": found.hosts, "switches": found.switches, "cables": found.cables}
    if options.json:
        rows = {name: _as_records(each) for name, each in tables.items()}
        print(json.dumps(rows | {"warnings": found.warnings}, indent=2, ensure_ascii=False))
        return 0
    for name, table in tables.items():
        print(f"{name.capitalize()}: {len(table):,}")
        cells = table.round(2).astype(object).where(table.notna(), "").astype(str)
        display.print_table(list(table.columns), cells.to_numpy().tolist(), table.shape[1])
    for warning in found.warnings:
        print(f"Warning: {warning}.")
    return 0


def _print_lanes(table: pd.DataFrame) -> None:
    rows = []
    for lane, levels in table.groupby("lane"):
        first = levels.iloc[0]
        wait = first["longest_wait_ns"]
        rows.append(
            {
                "lane": str(lane),
                "levels": format_ranges(levels["level"]),
                "name": ", ".join(filter(None, levels["name"])),
                "packet": f"{levels['packet_bytes'].max()} B",
                "requested": "" if math.isnan(first["requested"]) else f"{first['requested']:.0%}",
                "share": "-" if math.isnan(first["share"]) else f"{first['share']:.1%}",
                "longest wait": "no bound" if math.isinf(wait) else duration(wait),
            }
        )
    shown = [key for key in rows[0] if any(row[key] for row in rows)]
    display.print_table(shown, [[row[key] for key in shown] for row in rows], shown.index("packet"))
