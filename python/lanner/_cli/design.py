import json
import textwrap
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from lanner._base.checks import refuse_unknown, require_table
from lanner._base.errors import InputError, about, show
from lanner._base.toml import read_toml
from lanner._cli import terminal
from lanner._config.overrides import parse_value
from lanner._tools.design.designer import Design, design
from lanner._tools.design.request import OPTIONS

_EXAMPLE = "--class mpi:0.7:2:256B --class storage:0.3:8:4KiB"


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = f"Example: lanner design {_EXAMPLE}"
    parser.add_argument(
        "file",
        nargs="?",
        type=Path,
        metavar="FILE",
        help="TOML with a table [class.NAME] of share, distance and mtu for each class",
    )
    parser.add_argument(
        "--class",
        action="append",
        default=[],
        dest="classes",
        metavar="NAME:SHARE:DISTANCE:MTU",
        help="one class; may be repeated",
    )
    for option in OPTIONS:
        text = option.help + (f" (default: {option.default})" if option.default else "")
        parser.add_argument(f"--{option.name.replace('_', '-')}", type=parse_value, help=text)
    forms = parser.add_mutually_exclusive_group()
    forms.add_argument("--opensm", action="store_true", help="print only the lines for opensm.conf")
    forms.add_argument("--json", action="store_true", help="print everything as JSON")


def execute(options: Namespace) -> int:
    given = read_toml(options.file) if options.file else {}
    with about(options.file):
        refuse_unknown("", given, ["class", *(option.name for option in OPTIONS)])
        classes = dict(require_table("class", given.pop("class", {})))
        for text in options.classes:
            _add_class(classes, text)
        if not classes:
            raise InputError(f"--class: is required, or a file; try {_EXAMPLE}")
        flags = {option.name: getattr(options, option.name) for option in OPTIONS}
        result = design(
            classes, **given | {name: value for name, value in flags.items() if value is not None}
        )
    for warning in result.warnings:
        terminal.warn(warning)
    if options.json:
        fields = vars(result) | {"classes": result.classes.to_dict("index")}
        print(json.dumps(fields, indent=2, ensure_ascii=False))
    else:
        print("\n".join(result.opensm) if options.opensm else _as_experiment(result))
    return 0


def _add_class(classes: dict[str, Any], text: str) -> None:
    name, *fields = text.rsplit(":", 3)
    if len(fields) != 3:
        raise InputError(f"--class {text}: write NAME:SHARE:DISTANCE:MTU, such as mpi:0.7:2:256B")
    if name in classes:
        raise InputError(f"--class: {show(name)} is given twice; give it once")
    classes[name] = dict(zip(("share", "distance", "mtu"), map(parse_value, fields), strict=True))


def _as_experiment(result: Design) -> str:
    """All but the table is in comments, so that the whole can be pasted."""
    rows = result.classes
    shown = rows[["distance", "entries"]].assign(
        reachable=[
            f"{low:.4f}-{min(high, 1):.4f}"
            for low, high in zip(rows["min_share"], rows["max_share"], strict=True)
        ],
        requested=rows["requested"],
        share=rows["share"],
        weights=[
            f"{low}-{high}"
            for low, high in zip(rows["least_weight"], rows["most_weight"], strict=True)
        ],
        in_opensm=rows["vlarb_share"],
    )
    text = shown.rename_axis(None).to_string(float_format="{:.4f}".format)
    head = f"k = {result.k:g}, w = {result.w:g}\n{text}"
    if rows["requested"].sum() < 1 - 1e-9:
        head += "\nThe requests add up to less than 1, so the rest is shared in proportion."
    tail = "\n".join(
        [
            "The nearest InfiniBand table, for opensm.conf:",
            *(line.removeprefix("# ") for line in result.opensm),
        ]
    )
    return f"{textwrap.indent(head, '# ')}\n\n{result.to_toml()}\n{textwrap.indent(tail, '# ')}"
