"""Compiles Python for the page with pyodide-build, which runs inside Pyodide under Node.

Bytecode belongs to one version of Python, so the page's own interpreter must write it.
"""

import json
import shutil
import sys
import tempfile
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path

from cookbook.site.assets import cache, node
from cookbook.site.assets.layout import WEB

Files = dict[str, bytes]

PYODIDE = node.MODULES / "pyodide"
PLATFORM = ["--platform", "pyemscripten_2026_0_wasm32", "--python-version", "3.14"]
NUMPY = ["numpy==2.6.0"]
COMPILER = [
    "pyodide-build==0.39.2",
    "click==8.5.1",
    "packaging==26.4",
    "platformdirs==4.16.0",
    "rich==15.0.0",
]


def wheel(pin: str) -> Path:
    """A package's own wheel for Pyodide, as published."""
    download = partial(_pip, ["download", pin, "--dest"])
    return next(cache.folder(cache.entry("wheel", [pin], PLATFORM), download).glob("*.whl"))


def numpy_wheel() -> Path:
    return wheel(*NUMPY)


def runnable(pins: Iterable[str]) -> Files:
    """What the page needs of these packages' wheels."""
    files = (item for pin in pins for item in read_zip(wheel(pin)).items())
    return {name: data for name, data in files if _is_runnable(name)}


def libraries() -> Path:
    """A folder with `python.zip` and `numpy.zip`, compiled without their docstrings."""

    def fill(out: Path) -> None:
        print("Compiling Python and NumPy for the page (once)...", file=sys.stderr)
        shutil.copy(PYODIDE / "python_stdlib.zip", out / "python.zip")
        write_zip(out / "numpy.zip", runnable(NUMPY))
        _in_pyodide(out, {"compile": ["python.zip", "numpy.zip"], "optimise": True})

    return cache.folder(cache.entry("libraries", *_versions()), fill)


def compiled(sources: Files) -> Files:
    """The same files with each `.py` as a `.pyc`. Only those not seen before are compiled."""
    versions = _versions()
    entries = {
        name: cache.entry("module", versions, name, source)
        for name, source in sources.items()
        if name.endswith(".py")
    }
    fresh = _compile({name: sources[name] for name, path in entries.items() if not path.is_dir()})
    files = {name: data for name, data in sources.items() if name not in entries}
    for name, path in entries.items():
        cache.folder(path, lambda out, name=name: (out / "pyc").write_bytes(fresh[f"{name}c"]))  # type: ignore[misc]
        files[f"{name}c"] = (path / "pyc").read_bytes()
    return files


def modules_loaded_by(imports: Iterable[str], pins: Sequence[str] = ()) -> list[str]:
    """Every module that Pyodide reads to start and make these imports. Frozen ones it has."""
    names, source = sorted(imports), libraries()

    def fill(out: Path) -> None:
        with tempfile.TemporaryDirectory() as work, zipfile.ZipFile(source / "numpy.zip") as numpy:
            numpy.extractall(work)
            for pin in pins:
                shutil.unpack_archive(wheel(pin), work, "zip")
            loaded = _in_pyodide(Path(work), {"import": names, "stdlib": f"{source}/python.zip"})
        (out / "modules.json").write_text(loaded)

    script = (WEB / "scripts" / "python.mjs").read_bytes()
    folder = cache.folder(cache.entry("imports", source.name, script, names, *pins), fill)
    return json.loads((folder / "modules.json").read_text())


def read_zip(path: Path) -> Files:
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist() if not name.endswith("/")}


def write_zip(path: Path, files: Files) -> None:
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)


def _compile(sources: Files) -> Files:
    if not sources:
        return {}
    with tempfile.TemporaryDirectory() as work:
        archive = Path(work) / "sources.zip"
        write_zip(archive, sources)
        _in_pyodide(Path(work), {"compile": [archive.name], "stdlib": f"{libraries()}/python.zip"})
        return read_zip(archive)


def _is_runnable(name: str) -> bool:
    """False for the parts of NumPy's wheel that serve only its tests, type checkers and C."""
    path = Path(name)
    if {"tests", "include", "_examples", "_pyinstaller"} & set(path.parts):
        return False
    return path.suffix in {".py", ".so"} and path.name != "conftest.py"


def _versions() -> list[object]:
    return [node.locked_packages()["node_modules/pyodide"]["version"], NUMPY, COMPILER]


def _in_pyodide(work: Path, request: Mapping[str, object]) -> str:
    install = partial(_pip, ["install", "--no-compile", *COMPILER, "--target"])
    compiler = cache.folder(cache.entry("compiler", COMPILER, PLATFORM), install)
    return node.run("python.mjs", {"work": str(work), "compiler": str(compiler), **request})


def _pip(arguments: list[str], out: Path) -> None:
    command = [sys.executable, "-m", "pip", *arguments, str(out), *PLATFORM]
    # These run under the page's Python, but an older pip checks them against its own.
    command.append("--ignore-requires-python")
    node.execute("fetch the page's Python packages", [*command, "--no-deps", "--only-binary=:all:"])
