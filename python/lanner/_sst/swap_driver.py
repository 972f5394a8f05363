"""The whole SST script of `lanner swap`: it swaps the routers, and then runs the user's."""

import json
import os
import sys
from importlib import import_module
from pathlib import Path

from lanner._base.errors import BAD_INPUT, FATAL, InputError


def run_swapped(request_file: str) -> None:
    request = json.loads(Path(request_file).read_text(encoding="utf-8"))
    script = Path(request["script"])
    sys.argv[:] = [str(script), *request["arguments"]]
    # Last, so that it only finds what SST alone would not: emberLoad.py's neighbours, for one.
    sys.path.append(str(script.absolute().parent))
    names = vars(sys.modules["__main__"])
    names["__file__"] = str(script)
    try:
        import_module("sst.lanner").swap_routers(**request["swap"])
        exec(compile(script.read_bytes(), script, "exec"), names)
    except InputError as error:
        sys.stdout.flush()
        print(f"{FATAL}{error}", file=sys.stderr, flush=True)
        os._exit(BAD_INPUT)
