"""QoS files for tests, and a contest that shows their shares."""

from pathlib import Path

import lanner
from helpers import CASE_FILES, experiment

CASES = CASE_FILES / "site"


def written(text):
    Path("qos").write_text(text, encoding="utf-8")
    return Path("qos").absolute()


def elements(tag, **members):
    def inner(settings):
        return "".join(f"<{key}>{value}</{key}>\n" for key, value in settings.items())

    return "".join(f"<{tag}>{inner({'Name': n, **s})}</{tag}>" for n, s in members.items())


def opafm(groups="", **vfabrics):
    listed = elements("VirtualFabric", **{n: {"Enable": 1} | s for n, s in vfabrics.items()})
    return f'<?xml version="1.0"?>\n<Config><Common>{groups}{listed}</Common></Config>\n'


def percents(**shares):
    return opafm(**{name: {"QOS": 1, "Bandwidth": f"{n}%"} for name, n in shares.items()})


def contest(classes, settings, sizes=None, same_host=False):
    """Every class floods one port."""
    jobs = {
        name: {
            "class": name,
            "hosts": 0 if same_host else level,
            "pattern": "fixed",
            "targets": 7,
            "arrivals": "constant",
            "load": 1.0,
            "message": f"{sizes[level] if sizes else 4096}B",
        }
        for level, name in enumerate(classes)
    }
    run = {"warmup": "20us", "duration": "400us"}
    return experiment({"classes": classes, "run": run, "switch.speedup": 8, "job": jobs} | settings)


def measured(described):
    rates = lanner.run(described).classes["accepted_gbps"]
    return list(rates / rates.sum())


def shares(source, **options):
    return list(lanner.explain(source, **options).levels["share"])
