"""The topologies: their switches, their cables, and what has failed."""
