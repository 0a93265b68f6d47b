"""Writes the files that the worker loads: Pyodide, and the Python that it runs, in packs.

A pack is gzip of one line of JSON, `[[path, size], ...]`, followed by those files' bytes. The
browser inflates it natively as it arrives, which is much quicker than a zip is under wasm.
"""

import ast
import gzip
import hashlib
import json
import shutil
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from cookbook.locations import PACKAGE
from cookbook.site.assets import bytecode, cache
from cookbook.site.assets.bytecode import Files
from cookbook.site.assets.layout import files_under

NOT_IN_THE_PAGE = {
    "site",
    "cli",
    "web",
    "writing",
    "drawing.py",
    "_bundled",
    "__main__.py",
    "py.typed",
}
# Most cards import none of these, so each is a pack of its own that comes when it is imported.
ON_DEMAND = ["equations", "fitting", "labs", "workbench"]
# NumPy imports these on first use, where no import statement of ours shows it.
IMPLIED_IMPORTS = {"numpy.random", "numpy.ma", "numpy.rec", "numpy.strings", "encodings.utf_8_sig"}


class Reader(NamedTuple):
    """A library that reads one kind of file. Its pack comes when the first such file does."""

    pins: tuple[str, ...]
    implied: tuple[str, ...] = ()  # what it imports only once it has a file to read


READERS = {
    "charset_normalizer": Reader(
        ("charset-normalizer==3.5.3",),
        ("encodings.cp1252", "encodings.utf_16", "encodings.utf_16_be", "encodings.utf_16_le"),
    ),
    "openpyxl": Reader(("openpyxl==3.1.5", "et-xmlfile==2.0.0"), ("encodings.cp437",)),
    "gzip": Reader(()),
}


def engine_sources() -> Files:
    """All of the package that runs in the page, and the worker's side of a call."""
    parts = [path for path in sorted(PACKAGE.glob("[!.]*")) if path.name not in NOT_IN_THE_PAGE]
    parts = [path for path in parts if path.name != "__pycache__"]
    paths = [file for part in parts for file in (files_under(part) if part.is_dir() else [part])]
    sources = {path.relative_to(PACKAGE.parent).as_posix(): path.read_bytes() for path in paths}
    return {**sources, "cookbook_bridge.py": Path(__file__).with_name("bridge.py").read_bytes()}


def write_runtime(engine: Files, public: Path) -> dict[str, Any]:
    """Fill `public/python/`, and describe it as `Manifest` in web/src/runtime/protocol.ts."""
    lock = json.loads((bytecode.PYODIDE / "pyodide-lock.json").read_bytes())
    version = json.loads((bytecode.PYODIDE / "package.json").read_bytes())["version"]
    interpreter = f"python/pyodide-{version}/"
    (public / interpreter).mkdir(parents=True)
    # Not every server knows that `.mjs` is JavaScript, and browsers refuse a module if it does not.
    for source, name in ("asm.mjs", "asm.js"), ("asm.wasm", "asm.wasm"):
        shutil.copyfile(
            bytecode.PYODIDE / f"pyodide.{source}", public / interpreter / f"pyodide.{name}"
        )

    code, *code_rest = _engine_packs(bytecode.compiled(engine))
    imports = IMPLIED_IMPORTS | set(_library_imports(engine)) - {*READERS, "zipfile"}
    needed = set(bytecode.modules_loaded_by(imports))
    readers = [_reader_pack(name, needed) for name in READERS]
    python, python_rest = _split("python", needed)
    numpy, numpy_rest = _split("numpy", needed)

    def publish(folder: Path) -> dict[str, Any]:
        shutil.copyfile(folder / "pack", public / "python" / f"{folder.name}.pack")
        return {"url": f"python/{folder.name}.pack", **json.loads((folder / "about").read_text())}

    return {
        "interpreter": interpreter,
        "wasmSize": (bytecode.PYODIDE / "pyodide.asm.wasm").stat().st_size,
        "lock": {"info": lock["info"], "packages": {}},
        "python": publish(python),
        "packages": [publish(numpy), publish(code)],
        "rest": [publish(pack) for pack in (*readers, python_rest, numpy_rest, *code_rest)],
    }


def _engine_packs(files: Files) -> list[Path]:
    """The pack that every page needs, and then those that come on demand."""
    later = []
    for package in ON_DEMAND:
        own = {
            name: data for name, data in files.items() if name.startswith(f"cookbook/{package}/")
        }
        files = {name: data for name, data in files.items() if name not in own}
        if own:
            later.append(_pack(package, own, [f"cookbook.{package}"]))
    return [_pack("engine", files), *later]


def _reader_pack(name: str, present: set[str]) -> Path:
    """With the parts of the standard library that it adds, so that it is one small download."""
    pins, implied = READERS[name]
    added = set(bytecode.modules_loaded_by([name, *implied], pins)) - present
    files = bytecode.compiled(bytecode.runnable(pins))
    for library in "python", "numpy":
        files |= bytecode.read_zip(bytecode.libraries() / f"{library}.zip")
    return _pack(
        name, {path: data for path, data in files.items() if _module(path) in added}, [name]
    )


def _library_imports(sources: Files) -> Iterator[str]:
    """What the sources may import from NumPy and the standard library."""
    trees = (ast.parse(text, name) for name, text in sources.items() if name.endswith(".py"))
    for statement in (statement for tree in trees for statement in ast.walk(tree)):
        if isinstance(statement, ast.Import):
            names = [alias.name for alias in statement.names]
        elif isinstance(statement, ast.ImportFrom) and statement.module and not statement.level:
            names = [statement.module]
        else:
            continue
        yield from (n for n in names if n.split(".")[0] in {"numpy", *sys.stdlib_module_names})


def _split(library: str, needed: set[str]) -> tuple[Path, Path]:
    """Two packs of a library: the modules that are needed, and the rest."""
    files = bytecode.read_zip(bytecode.libraries() / f"{library}.zip")
    first = {name: data for name, data in files.items() if _module(name) in needed}
    rest = {name: data for name, data in files.items() if name not in first}
    left_out = {module for module in map(_module, rest) if module}
    # An import reaches a submodule only through its package, so the outermost name is enough.
    outermost = sorted(module for module in left_out if module.rpartition(".")[0] not in left_out)
    return _pack(library, first), _pack(f"{library}-rest", rest, outermost)


def _module(path: str) -> str | None:
    if not path.endswith((".pyc", ".so")):
        return None
    return path.split(".")[0].removesuffix("/__init__").replace("/", ".")


def _pack(kind: str, files: Files, modules: Sequence[str] = ()) -> Path:
    index = json.dumps([[name, len(data)] for name, data in files.items()])
    contents = b"".join([index.encode(), b"\n", *files.values()])

    def fill(out: Path) -> None:
        packed = gzip.compress(contents, 6, mtime=0)
        (out / "pack").write_bytes(packed)
        (out / "about").write_text(json.dumps({"size": len(packed), "modules": modules}))

    return cache.folder(cache.entry(kind, hashlib.sha256(contents).hexdigest(), modules), fill)
