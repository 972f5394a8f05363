"""Compiles lanner-engine into the Python package, and puts the plug-ins' headers beside it."""

import os
import re
import shlex
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.bdist_wheel import bdist_wheel
from setuptools.command.build_ext import build_ext

LISTS = Path("src/sources.am").read_text()
SOURCES = [*re.findall(r"src/\S+\.cc", LISTS), "src/engine/main.cc"]
PLUGIN_HEADERS = re.findall(r"src/(\S+\.h)\b", LISTS)
VERSION = Path("VERSION").read_text().strip()
# Fused multiply-adds would round differently from one machine to the next.
FLAGS = ["-std=c++17", "-O3", "-ffp-contract=off", "-Isrc", f'-DLANNER_VERSION="{VERSION}"']
# Loading two fields as one vector stalls the processor if they have just been written singly.
FLAGS += ["-fno-tree-slp-vectorize"]


class BuildEngine(build_ext):
    """Builds a program, where setuptools expects an extension module."""

    def get_ext_filename(self, fullname: str) -> str:
        return str(Path(*fullname.split(".")))

    def build_extension(self, ext: Extension) -> None:
        compiler = shlex.split(os.environ.get("CXX", "c++"))
        command = [*compiler, *FLAGS, *shlex.split(os.environ.get("CXXFLAGS", ""))]
        target = Path(self.get_ext_fullpath(ext.name))
        for folder in (target.parent, Path(self.build_temp)):
            folder.mkdir(parents=True, exist_ok=True)

        def compile_folder(folder: Path) -> str:
            """As one unit, since most of the time goes to the headers that its files share."""
            first, *others = (source for source in SOURCES if Path(source).parent == folder)
            compiled = str(Path(self.build_temp, f"{folder.name}.o"))
            included = [word for source in others for word in ("-include", source)]
            subprocess.run([*command, *included, "-c", first, "-o", compiled], check=True)
            return compiled

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            objects = list(
                pool.map(compile_folder, sorted({Path(each).parent for each in SOURCES}))
            )
        # Plug-ins call into the program that loads them.
        subprocess.run([*command, *objects, "-rdynamic", "-ldl", "-o", str(target)], check=True)
        for header in PLUGIN_HEADERS:
            installed = target.parent / "include" / header
            installed.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(Path("src", header), installed)


class AnyPythonWheel(bdist_wheel):
    """The engine depends on the platform but not on the interpreter."""

    def get_tag(self) -> tuple[str, str, str]:
        return "py3", "none", super().get_tag()[2]


setup(
    ext_modules=[Extension("lanner.lanner-engine", SOURCES)],
    cmdclass={"build_ext": BuildEngine, "bdist_wheel": AnyPythonWheel},
)
