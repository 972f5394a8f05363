"""Picks hosts by name, where they have names."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from lanner._base.checks import as_list
from lanner._base.errors import InputError, show, suggest
from lanner._base.pasted import plain
from lanner._base.ranges import expand_names, parse_ranges, split_names


def pick_hosts(key: str, value: object, names: Sequence[str], lost: Sequence[str]) -> list[int]:
    """Takes numbers, ranges, names, patterns such as "gpu*", and lists such as "node[01-04,07]".

    A name is a host's whole description, or its first word, which is the machine's. The hosts that
    are `lost` have no working cable.
    """
    picked: list[int] = []
    index = _Index(names)
    for item in as_list(value):
        for piece in [str(item)] if str(item) in index.whole else split_names(str(item)):
            if re.fullmatch(r"[\d\s-]*", piece):
                picked += parse_ranges(key, piece, len(names))
            else:
                picked += _named(key, plain(piece).strip(), index, lost)
    return parse_ranges(key, picked, len(names))


def _named(key: str, piece: str, names: "_Index", lost: Sequence[str]) -> Iterator[int]:
    if piece in names.whole:
        yield names.whole[piece]
        return
    for pattern in expand_names(key, piece):
        found = names.matching(pattern)
        if not found and _Index(lost).matching(pattern):
            raise InputError(
                f"{key}: {show(pattern)} has no working cable to a switch; leave it out"
            )
        if not found:
            hint = suggest(pattern, (name.split(" ")[0] for name in names.whole))
            hint = hint if hint.endswith("?") else "lanner explain --fabric lists them"
            raise InputError(f"{key}: no host is named {show(pattern)}; {hint}")
        yield from found


def machine_of(name: str) -> str:
    """A port's description without its adapter, as in "HCA-1", "mlx5_0" or "hfi1_0", and port."""
    return re.sub(r"( (HCA-\d+|(mlx|hfi|qib|mthca|ib)\w*\d))?( port \d+)?$", "", name)


class _Index:
    def __init__(self, names: Sequence[str]) -> None:
        self._names = names
        self.whole = {name: number for number, name in reversed(list(enumerate(names)))}
        self._by_first_word: dict[str, list[int]] = defaultdict(list)
        for number, name in enumerate(names):
            self._by_first_word[name.partition(" ")[0]].append(number)

    def matching(self, pattern: str) -> list[int]:
        if re.search(r"[*?\[ ]", pattern) is None:
            return self._by_first_word[pattern]
        # "store*1" means a machine, and not every store whose adapter is HCA-1.
        words = () if pattern.startswith("*") else self._by_first_word
        machines = [word for word in words if fnmatchcase(word, pattern)]
        return sorted(number for word in machines for number in self._by_first_word[word]) or [
            number
            for number, name in enumerate(self._names)
            if fnmatchcase(name, pattern) or fnmatchcase(name, f"{pattern} *")
        ]


def natural_order(name: str) -> list[tuple[int, str]]:
    """A sort key that puts node2 before node10."""
    pieces = re.split(r"([0-9]+)", name)
    return [(len(p.lstrip("0")), p.lstrip("0")) if n % 2 else (0, p) for n, p in enumerate(pieces)]
