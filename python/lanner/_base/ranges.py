"""Lists of hosts, switches or ports, written like "0-7,12"."""

import re
from collections.abc import Iterable

from lanner._base.checks import as_list
from lanner._base.errors import InputError, show
from lanner._base.pasted import plain

_RANGE = re.compile(r"\s*(\d{1,18})\s*(?:-\s*(\d{1,18})\s*)?", re.ASCII)


def parse_ranges(key: str, value: object, count: int, noun: str = "host") -> list[int]:
    """The numbers in the order written. Each lies below `count` and appears once."""
    numbers: list[int] = []
    seen: set[int] = set()
    for piece in ",".join(str(item) for item in as_list(value)).split(","):
        match = _RANGE.fullmatch(piece)
        if match is None:
            raise InputError(
                f'{key}: {show(piece)} is not a {noun} or a range; write a list such as "0-7,12"'
            )
        first, last = int(match[1]), int(match[2] or match[1])
        if last < first:
            raise InputError(
                f"{key}: the range {first}-{last} runs backwards; write {last}-{first}"
            )
        if last >= count:
            raise InputError(f"{key}: there is no {noun} {last}; choose from 0-{count - 1}")
        added = range(first, last + 1)
        if not seen.isdisjoint(added):
            twice = next(number for number in added if number in seen)
            raise InputError(f"{key}: {noun} {twice} is listed twice; list it once")
        numbers.extend(added)
        seen.update(added)
    return numbers


def split_names(text: str) -> list[str]:
    """Splits at the commas that are outside brackets."""
    return re.split(r",(?![^\[]*\])", text)


def expand_names(key: str, piece: str) -> list[str]:
    """The names that one such as "node[01-04,07]" stands for."""
    match = re.fullmatch(r"([^\[]*)\[\s*((\d+)[^\]A-Za-z]*)\](.*)", plain(piece))
    if match is None:
        return [piece]
    stem, ranges, first, tail = match.groups()
    width = len(first) if first.startswith("0") else 1
    numbers = parse_ranges(key, ranges, 10**6, "name ending in")
    return [f"{stem}{n:0{width}}{rest}" for n in numbers for rest in expand_names(key, tail)]


def format_ranges(numbers: Iterable[int]) -> str:
    runs: list[list[int]] = []
    for number in numbers:
        if runs and runs[-1][1] == number - 1:
            runs[-1][1] = number
        else:
            runs.append([number, number])
    return ",".join(str(first) if first == last else f"{first}-{last}" for first, last in runs)
