"""Ember on some hosts of a Lanner experiment, while its own jobs load the rest.

sst ember_on_experiment.py && lanner collect results/ember
"""

from pathlib import Path

from sst.ember import EmberMPIJob
from sst.lanner import ExperimentTopology, LannerNIC
from sst.merlin.base import PlatformDefinition, System

PlatformDefinition.setCurrentPlatform("firefly-defaults")

topo = ExperimentTopology(Path(__file__).with_name("background.toml"), "results/ember")

job = EmberMPIJob(0, topo.getNumNodes())
job.network_interface = LannerNIC()
for motif in ("Init", "Allreduce iterations=100", "Fini"):
    job.addMotif(motif)

system = System()
system.setTopology(topo)
system.allocateNodes(job, "linear")
system.build()
