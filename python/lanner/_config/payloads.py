"""The packets that each class's jobs send, as far as that is known without a run."""

from collections.abc import Iterator, Sequence

from lanner._config.setup import Setup

_ALIKE = 0.95
"""Packets count as being of one size if their mean is at least this share of the largest."""


def largest_payloads(setup: Setup) -> list[int]:
    """For each class, the most bytes that its jobs put in a packet; without jobs, its MTU."""
    return [_largest(mtu, messages) for mtu, messages in _by_class(setup)]


def has_short_packets(setup: Setup) -> list[bool]:
    """For each class, whether many of its packets may be shorter than its largest."""
    return [_has_short(mtu, messages) for mtu, messages in _by_class(setup)]


def _has_short(mtu: int, messages: Sequence[int | None]) -> bool:
    least = _ALIKE * _largest(mtu, messages)
    return any(size is None or size / -(-size // mtu) < least for size in messages)


def _largest(mtu: int, messages: Sequence[int | None]) -> int:
    return min(mtu, max((size or mtu for size in messages), default=mtu))


def _by_class(setup: Setup) -> Iterator[tuple[int, list[int | None]]]:
    """Each class's MTU and the sizes of its messages. None stands for any size."""
    messages: dict[str, list[int | None]] = {name: [] for name in setup.classes}
    for job in setup.jobs:
        key, table = f"job.{job.name}", setup.filled["job"][job.name]
        others = (
            table.get(each.name) for each in setup.models[key].parameters if each.unit == "class"
        )
        for name in {job.class_name, *others} & messages.keys():
            messages[name] += setup.message_sizes.get(key, [None])
    return zip(setup.per_class("nic.mtu"), messages.values(), strict=True)
