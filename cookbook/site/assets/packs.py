"""Writes the files that the worker loads: Pyodide, and the Python that it runs, in packs.

A pack is Brotli of one line of JSON, `[[path, size], ...]`, followed by those files' bytes. Static
hosts offer only gzip, which is a third larger, so the worker does the unpacking itself.
"""

import ast
import hashlib
import json
import shutil
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from cookbook.locations import PACKAGE
from cookbook.site.assets import bytecode, cache, node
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
# A card needs few of these, so each is a pack of its own that comes when it is imported.
ON_DEMAND = [
    *("equations", "fitting", "labs", "workbench", "worlds"),
    *("engine.discrete", "engine.continuous", "engine.estimation"),
]
NUMPY_ON_DEMAND = ["random", "ma", "linalg._umath_linalg"]  # for the last, see bridge.py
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
    shutil.copyfile(bytecode.PYODIDE / "pyodide.asm.mjs", public / interpreter / "pyodide.asm.js")
    wasm = _packed("interpreter", (bytecode.PYODIDE / "pyodide.asm.wasm").read_bytes())

    code, *code_rest = _apart("engine", bytecode.compiled(engine), "cookbook", ON_DEMAND)
    imports = IMPLIED_IMPORTS | set(_library_imports(engine)) - {*READERS, "zipfile"}
    needed = set(bytecode.modules_loaded_by(imports))
    readers = [_reader_pack(name, needed) for name in READERS]
    python, python_rest = _split("python", needed)
    numpy_files, numpy_rest = _split("numpy", needed)
    numpy, *numpy_later = _apart("numpy", numpy_files, "numpy", NUMPY_ON_DEMAND)

    def publish(folder: Path) -> dict[str, Any]:
        shutil.copyfile(folder / "pack", public / "python" / f"{folder.name}.pack")
        return {"url": f"python/{folder.name}.pack", **json.loads((folder / "about").read_text())}

    return {
        "interpreter": interpreter,
        "wasm": publish(wasm),
        "lock": {"info": lock["info"], "packages": {}},
        "python": publish(_pack("python", python)),
        "packages": [publish(numpy), publish(code)],
        "rest": [
            publish(pack) for pack in (*readers, *numpy_later, python_rest, numpy_rest, *code_rest)
        ],
    }


def _apart(kind: str, files: Files, package: str, parts: Sequence[str]) -> list[Path]:
    """The pack that every page needs, and then one for each part that comes on demand."""
    later = []
    for part in parts:
        path = f"{package}.{part}".replace(".", "/")
        own = {
            name: data for name, data in files.items() if name.startswith((f"{path}/", f"{path}."))
        }
        files = {name: data for name, data in files.items() if name not in own}
        later.append(_pack(part.partition("._")[0], own, [f"{package}.{part}"]))
    return [_pack(kind, files), *later]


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


def _split(library: str, needed: set[str]) -> tuple[Files, Path]:
    """The modules of a library that are needed, and a pack of the rest."""
    files = bytecode.read_zip(bytecode.libraries() / f"{library}.zip")
    first = {name: data for name, data in files.items() if _module(name) in needed}
    rest = {name: data for name, data in files.items() if name not in first}
    left_out = {module for module in map(_module, rest) if module}
    # A folder that arrived without its `__init__` would import as an empty namespace package.
    folders = {folder for name in rest for folder in PurePosixPath(name).parents}
    rest |= {name: first[name] for f in sorted(folders) if (name := f"{f}/__init__.pyc") in first}
    # An import reaches a submodule only through its package, so the outermost name is enough.
    outermost = sorted(module for module in left_out if module.rpartition(".")[0] not in left_out)
    return first, _pack(f"{library}-rest", rest, outermost)


def _module(path: str) -> str | None:
    if not path.endswith((".pyc", ".so")):
        return None
    return path.split(".")[0].removesuffix("/__init__").replace("/", ".")


def _pack(kind: str, files: Files, modules: Sequence[str] = ()) -> Path:
    index = json.dumps([[name, len(data)] for name, data in files.items()])
    return _packed(kind, b"".join([index.encode(), b"\n", *files.values()]), modules)


def _packed(kind: str, contents: bytes, modules: Sequence[str] = ()) -> Path:
    # The best quality is thirty times slower, which the large and rare downloads do not repay.
    quality = 9 if kind.endswith("-rest") else 11

    def fill(out: Path) -> None:
        (out / "pack").write_bytes(contents)
        node.run("compress.mjs", {"path": str(out / "pack"), "quality": quality})
        about = {"size": (out / "pack").stat().st_size, "modules": modules}
        (out / "about").write_text(json.dumps(about))

    digest = hashlib.sha256(contents).hexdigest()
    return cache.folder(cache.entry(kind, digest, modules, "brotli", quality), fill)
