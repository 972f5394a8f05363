"""Every model's declaration: those of Python, and those that lanner-engine lists."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from lanner._base.checks import choose
from lanner._base.declarations import Model, Parameter
from lanner._base.engine import listing
from lanner._base.errors import InputError
from lanner._config.plugins import Plugins
from lanner._config.sections import CONGESTION, EXTERNAL, JOB, LINKS, RUN, SITE, VFABRIC
from lanner._network.clos import Clos
from lanner._network.dragonfly import Dragonfly
from lanner._network.dragonfly_plus import DragonflyPlus
from lanner._network.failures import FAILURES
from lanner._network.fat_tree import FatTree
from lanner._network.graph import Graph
from lanner._network.grid import FatMesh, Mesh, Torus
from lanner._network.hyperx import HyperX
from lanner._network.single_switch import SingleSwitch
from lanner._network.topology import Topology
from lanner._site.qos_file import FORMATS
from lanner._site.topology import FromFile

TOPOLOGIES: dict[str, type[Topology]] = {
    topology.model.name: topology
    for topology in (
        *(SingleSwitch, FatTree, Clos, Dragonfly, DragonflyPlus),
        *(Torus, Mesh, FatMesh, HyperX, Graph, FromFile),
    )
}
_ENGINE_SECTIONS = ("routing", "switch", "arbiter", "nic", "congestion", "host", "job")
PLUGIN_HINT = "load your own with --plugin FILE or, in Python, with plugins=[FILE]"
_PLUGIN_SECTIONS = ("routing", "arbiter", "congestion")


@cache
def catalogue(plugins: Plugins = ()) -> tuple[Model, ...]:
    """The built-in models and those of these plug-ins, in the order of the reference page."""
    listed = [CONGESTION, JOB]
    for word, *fields in _listing_with(plugins):
        if word == "model":
            section, name, summary, plugin = fields
            listed.append(Model(section, name, summary, (), plugin))
        elif word == "parameter":
            name, unit, default, bounds, text, per_class, synonym = fields
            parameter = Parameter(name, unit, default, bounds, text, per_class == "1", synonym)
            listed[-1] = replace(listed[-1], parameters=(*listed[-1].parameters, parameter))
    listed.sort(key=lambda model: _ENGINE_SECTIONS.index(model.section))
    topologies = (topology.model for topology in TOPOLOGIES.values())
    return (RUN, FAILURES, *topologies, LINKS, *listed, SITE, VFABRIC, EXTERNAL)


def _listing_with(plugins: Plugins) -> list[list[str]]:
    try:
        return listing(*(plugin.library for plugin in plugins))
    except InputError as error:
        # The user knows their own files, not the copies in the cache.
        message = str(error)
        for plugin in plugins:
            message = message.replace(str(plugin.library), plugin.name)
        raise InputError(message) from None


def kinds(section: str, plugins: Plugins = ()) -> dict[str, Model]:
    """The models that a section's `kind` can name. The first is the default."""
    return {m.name: m for m in catalogue(plugins) if m.section == section and m.name != section}


def choose_model(key: str, kind: object, plugins: Plugins) -> Model:
    """The model that `kind` names in the table `key`, such as "arbiter" or "job.mpi"."""
    section = key.partition(".")[0]
    models = kinds(section, plugins)
    try:
        return models[choose(f"{key}.kind", kind, models)]
    except InputError as error:
        if section not in _PLUGIN_SECTIONS or str(error).endswith("?"):
            raise
        raise InputError(f"{error}, or {PLUGIN_HINT}") from None


def keys_left_behind(
    section: str, table: Mapping[str, Any], new_kind: object, plugins: Plugins
) -> set[str]:
    """The keys that the table's present kind has, and `new_kind` lacks."""
    keys = {kind: model.keys for kind, model in kinds(section, plugins).items()}
    if str(new_kind) not in keys:
        return set()
    if "kind" in table:
        old = keys.get(str(table["kind"]), set())
    elif section in ("routing", "congestion"):
        # The topology or a site's file picks the default, so it may be any kind.
        old = {key for each in keys.values() for key in each}
    elif section == "arbiter" and any(form in table for form in FORMATS):
        old = keys["vlarb"]
    else:
        # A topology has no default kind.
        old = set() if section == "topology" else next(iter(keys.values()))
    return old - keys[str(new_kind)]


def other_names(path: Sequence[str], plugins: Plugins) -> set[str]:
    """What else a key may be called in its table, such as depth for depth_packets."""
    models = (model for model in catalogue(plugins) if model.section == path[0])
    pairs = (p.names for model in models for p in model.parameters if p.synonym)
    key = ".".join(path[1:])
    return {
        name.rpartition(".")[2] for pair in pairs if key in pair for name in pair if name != key
    }


def sole_model(section: str) -> Model:
    return next(model for model in catalogue() if model.name == model.section == section)
