"""Switch architectures and QoS arbiters for SST. The names in `__all__` are the public API."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from lanner._errors import EngineError, InputError
from lanner._experiment import Experiment, load
from lanner._sst_graph import build_in_sst

if TYPE_CHECKING:
    from lanner._doctor import doctor
    from lanner._reference import models
    from lanner._result import Result, read_result
    from lanner._run import collect, run

# Imported on first use: they need pandas, which the interpreter inside SST may not have.
_LAZY = {
    "Result": "_result",
    "collect": "_run",
    "doctor": "_doctor",
    "models": "_reference",
    "read_result": "_result",
    "run": "_run",
}

__all__ = [
    "EngineError",
    "Experiment",
    "InputError",
    "Result",
    "build_in_sst",
    "collect",
    "doctor",
    "load",
    "models",
    "read_result",
    "run",
]


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("lanner._catalogue").version()
    if name in _LAZY:
        return getattr(import_module(f"lanner.{_LAZY[name]}"), name)
    raise AttributeError(f"module 'lanner' has no attribute {name!r}")
