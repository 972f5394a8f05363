"""Builds an experiment in a plain SST script.

sst experiment.py && lanner collect results/incast
"""

from pathlib import Path

from sst.lanner import build_in_sst

build_in_sst(Path(__file__).parents[1] / "incast.toml", "results/incast")
