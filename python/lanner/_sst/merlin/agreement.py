"""Checks that the templates of a Merlin script, which do not know each other, fit together."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from lanner._base.errors import print_warning, show
from lanner._base.units import parse

_DEFAULT_VNS = 2
_classes_of_routers: set[tuple[str, ...]] = set()
warn_once = cache(print_warning)


def note_classes_of_router(classes: Sequence[str] | None) -> None:
    if classes:
        _classes_of_routers.add(tuple(classes))


def classes_of_routers() -> Sequence[str]:
    """Empty unless all routers that name their classes so far name them alike."""
    return next(iter(_classes_of_routers)) if len(_classes_of_routers) == 1 else ()


def check_classes_of_nic(classes: Sequence[str] | None) -> None:
    """A class's position is its virtual network, so a name in another place is another class."""
    for position, name in enumerate(classes or ()):
        at_routers = {each.index(name) for each in _classes_of_routers if name in each}
        if at_routers and position not in at_routers:
            warn_once(
                f"classes: {show(name)} is virtual network {position} at a NIC and "
                f"{min(at_routers)} at the routers, so its traffic is served as another class; "
                "list the classes in one order"
            )
            return


def check_when_built(router: Any, classes: Sequence[str] | None, has_shares: bool) -> None:
    """For an hr_router template, whose settings may change until its first router is made."""
    template = type(router)

    def instance_router(self: Any, *arguments: Any) -> Any:
        settings = self._getGroupParams("params")
        if unused := (classes or ())[int(settings.get("num_vns", _DEFAULT_VNS)) :]:
            warn_once(f"classes: {show(unused[0])} has no virtual network; raise num_vns")
        crossbar, link = (
            parse(str(settings.get(key)), "bandwidth") for key in ("xbar_bw", "link_bw")
        )
        if has_shares and crossbar and link and crossbar <= link:
            warn_once(
                "the arbiter has no say in hr_router, whose crossbar delivers no faster than a "
                "link sends; raise xbar_bw above link_bw"
            )
        return template.instanceRouter(self, *arguments)

    checked = type(template.__name__, (template,), {"instanceRouter": instance_router})
    object.__setattr__(router, "__class__", checked)
