"""Runs an unchanged SST script with Lanner's switches for its hr_routers."""

import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lanner._base.checks import require_positive
from lanner._base.engine import PACKAGE
from lanner._base.errors import BAD_INPUT, FATAL, WARNING, EngineError, InputError, print_warning
from lanner._base.files import scratch_in
from lanner._base.ownership import refuse_to_replace
from lanner._base.paths import PathLike, expand_home
from lanner._config.plugins import PluginFiles, with_plugins
from lanner._launch.process import message_of_fatal, simulator_environment, started
from lanner._launch.sst_install import SST_GUIDE, has_element, on_ranks
from lanner._results.files import RESULT_FILES
from lanner._sst.swap_records import SwapRecords

if TYPE_CHECKING:
    from lanner._report.result import Result

# The element library's lines begin so.
STUCK_WARNING = "SST ran out of events"
_REPLACED = "lanner: replaced "


def swap(
    script: PathLike,
    arguments: Sequence[str] = (),
    *,
    router: str | None = None,
    settings: Mapping[str, Any] | None = None,
    ranks: int = 1,
    threads: int = 1,
    sst_options: Sequence[str] = (),
    out: PathLike | None = None,
    plugins: PluginFiles = (),
    on_warning: Callable[[str], None] | None = None,
) -> "Result | None":
    """Runs an SST script with `arguments`, and with Lanner's switches for its hr_routers.

    `router` is the kind of switch, by default "infiniband". `settings` has dotted keys such as
    "arbiter.kind". What the script and SST print goes to this process's output, and so do
    warnings unless `on_warning` takes them. With `out`, the result is saved there and returned.
    """
    script = expand_home(script)
    _check(script, ranks, threads)
    if out is not None:
        out = expand_home(out)
        refuse_to_replace(out, RESULT_FILES)
    with scratch_in(Path(tempfile.gettempdir() if out is None else out)) as folder:
        how = {
            "router": router,
            "settings": dict(settings or {}),
            "out": None if out is None else str(folder),
            "plugins": [str(plugin.library) for plugin in with_plugins((), plugins)],
        }
        request = {"script": str(script), "arguments": list(map(str, arguments)), "swap": how}
        driver = _write_driver(folder, request)
        command = ["sst", f"--num-threads={threads}", *sst_options, str(driver)]
        _run(command, ranks, script, on_warning or print_warning)
        if out is None:
            return None
        from lanner._tools.swap_results import swap_result

        result = swap_result(SwapRecords(folder))
    result.save(out)
    return result


def _check(script: Path, ranks: int, threads: int) -> None:
    require_positive("--ranks", ranks)
    require_positive("--threads", threads)
    if not script.is_file():
        raise InputError(f"{script}: there is no such file; give an SST script")
    if script.suffix != ".py":
        raise InputError(f"{script}: is not a Python script; SST's must end in .py")
    if shutil.which("sst") is None:
        raise InputError(f"swap: sst is not on the PATH; install it ({SST_GUIDE})")
    if not has_element("lanner", "swap_check"):
        raise InputError(
            "swap: SST does not find this release of Lanner's element library; build it with "
            "make install"
        )


def _write_driver(folder: Path, request: Mapping[str, Any]) -> Path:
    request_file, driver = folder / "request.json", folder / "swapped.py"
    request_file.write_text(json.dumps(request, default=str), encoding="utf-8")
    # The package's folder may hold modules that are not for SST's interpreter.
    driver.write_text(
        "import sys\n"
        f"sys.path.insert(0, {str(PACKAGE.parent)!a})\n"
        "from lanner._sst.swap_driver import run_swapped\n"
        "del sys.path[0]\n"
        f"run_swapped({str(request_file)!a})\n"
    )
    return driver


def _run(command: list[str], ranks: int, script: Path, warn: Callable[[str], None]) -> None:
    """Passes SST's messages on. A refusal becomes an error, without SST's backtrace."""
    warned: set[str] = set()
    from_fatal: list[str] = []
    has_swapped = False
    sys.stdout.flush()
    environment = {"PYTHONUNBUFFERED": "1", **simulator_environment()}
    with started(on_ranks(command, ranks), ranks, stderr=subprocess.PIPE, env=environment) as child:
        for line in child.stderr or ():
            has_swapped |= line.startswith(_REPLACED)
            if from_fatal or line.startswith(FATAL):
                from_fatal.append(line)
            elif not line.startswith(WARNING):
                sys.stderr.write(line)
            elif line not in warned:
                # Each rank has its own say.
                warned.add(line)
                warn(line.removeprefix(WARNING).strip())
    if child.returncode == BAD_INPUT and from_fatal:
        raise InputError(f"{script}: {message_of_fatal(from_fatal[0])}")
    sys.stderr.writelines(from_fatal)
    if child.returncode != 0:
        raise EngineError(f"{script}: sst ended with status {child.returncode}")
    if not has_swapped:
        raise InputError(f"{script}: SST ended before it built a network, so nothing was replaced")
