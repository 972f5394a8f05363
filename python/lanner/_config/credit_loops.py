"""Refuses a fabric's routes before any run, so that a script can fall back on others."""

import tempfile
from pathlib import Path

from lanner._base.engine import ask_engine
from lanner._base.errors import InputError
from lanner._config.netlist_file import write_netlist
from lanner._config.setup import Setup


def refuse_credit_loop(setup: Setup) -> None:
    is_from_file = setup.filled["topology"]["kind"] == "file"
    if not is_from_file or setup.filled["routing"].get("credit_loops") != "refuse":
        return
    libraries = [plugin.library for plugin in setup.plugins]
    with tempfile.TemporaryDirectory() as folder:
        netlist = Path(folder, "netlist")
        write_netlist(netlist, setup, libraries, [0] * setup.topology.switches, False)
        try:
            ask_engine("routes", str(netlist))
        except InputError as error:
            # The engine's other refusals may depend on how it is run, and so wait until then.
            if "credit loop" in str(error):
                raise
