"""Switch architectures and QoS arbiters for SST. The names in `__all__` are the public API."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from lanner._base.errors import EngineError, InputError

if TYPE_CHECKING:
    from lanner._config.experiment import Experiment, load
    from lanner._report.result import Result, read_result
    from lanner._sst.graph import build_in_sst
    from lanner._studies.reproduce import Reproduction, reproduce
    from lanner._tools.calibrate.calibration import Calibration, calibrate
    from lanner._tools.collect import collect
    from lanner._tools.compare import Comparison, compare
    from lanner._tools.design.designer import Design, design
    from lanner._tools.doctor import doctor
    from lanner._tools.explain.explanation import Explanation, explain
    from lanner._tools.explain.fabric import FabricInfo, fabric_info
    from lanner._tools.interference import Interference, interference
    from lanner._tools.reference import models
    from lanner._tools.run import run
    from lanner._tools.saturation import Saturation, saturation
    from lanner._tools.swap import swap
    from lanner._tools.sweep import Sweep, sweep
    from lanner._tools.trace_info import TraceInfo, trace_info
    from lanner._tools.tune.tuner import Tuning, tune

# Imported on first use: most need pandas, which the interpreter inside SST may not have.
_LAZY = {
    "Experiment": "_config.experiment",
    "load": "_config.experiment",
    "build_in_sst": "_sst.graph",
    "Calibration": "_tools.calibrate.calibration",
    "Design": "_tools.design.designer",
    "Explanation": "_tools.explain.explanation",
    "Reproduction": "_studies.reproduce",
    "Result": "_report.result",
    "Sweep": "_tools.sweep",
    "FabricInfo": "_tools.explain.fabric",
    "fabric_info": "_tools.explain.fabric",
    "TraceInfo": "_tools.trace_info",
    "calibrate": "_tools.calibrate.calibration",
    "collect": "_tools.collect",
    "design": "_tools.design.designer",
    "doctor": "_tools.doctor",
    "explain": "_tools.explain.explanation",
    "models": "_tools.reference",
    "read_result": "_report.result",
    "reproduce": "_studies.reproduce",
    "run": "_tools.run",
    "swap": "_tools.swap",
    "sweep": "_tools.sweep",
    "trace_info": "_tools.trace_info",
    "Comparison": "_tools.compare",
    "compare": "_tools.compare",
    "Interference": "_tools.interference",
    "interference": "_tools.interference",
    "Saturation": "_tools.saturation",
    "saturation": "_tools.saturation",
    "Tuning": "_tools.tune.tuner",
    "tune": "_tools.tune.tuner",
}

__all__ = [
    "Calibration",
    "Comparison",
    "Design",
    "EngineError",
    "Experiment",
    "Explanation",
    "FabricInfo",
    "InputError",
    "Interference",
    "Reproduction",
    "Result",
    "Saturation",
    "Sweep",
    "TraceInfo",
    "Tuning",
    "build_in_sst",
    "calibrate",
    "collect",
    "compare",
    "design",
    "doctor",
    "explain",
    "fabric_info",
    "interference",
    "load",
    "models",
    "read_result",
    "reproduce",
    "run",
    "saturation",
    "swap",
    "sweep",
    "trace_info",
    "tune",
]


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("lanner._base.engine").version()
    if name in _LAZY:
        return getattr(import_module(f"lanner.{_LAZY[name]}"), name)
    raise AttributeError(f"module 'lanner' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
