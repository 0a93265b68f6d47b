"""The Python side of the page's worker, where it is installed as `cookbook_bridge`.

Values cross as JSON. Binary ones travel beside it, and leave `{"$buffer": index}` in their place.
"""

import importlib
import json
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

Send = Callable[[str, str, list[memoryview]], None]
LAPACK = "numpy.linalg._umath_linalg"


class LateLapack(ModuleType):
    """NumPy imports its compiled linear algebra at once, but uses it only when it is called.

    That module is a fifth of NumPy's download, so this stands in for it until then.
    """

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        if sys.modules.get(LAPACK) is self:
            del sys.modules[LAPACK]
        value = getattr(importlib.import_module(LAPACK), name)
        setattr(self, name, value)
        return value


class LeftOut:
    """The last finder to be asked: it fetches a module that the first download left out."""

    def __init__(self, install_pack_with: Callable[[str], bool]) -> None:
        self._install_pack_with = install_pack_with

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: object = None
    ) -> ModuleSpec | None:
        try:
            if not self._install_pack_with(name):
                return None
        except Exception as error:
            raise ImportError(f"could not download {name}: check your connection") from error
        forget_listings()
        return PathFinder.find_spec(name, path)


def start(install_pack_with: Callable[[str], bool]) -> None:
    """Import NumPy, and from now on fetch whatever an import finds missing."""
    sys.meta_path.append(LeftOut(install_pack_with))
    sys.modules[LAPACK] = late = LateLapack(LAPACK)
    vars(importlib.import_module("numpy.linalg"))["_umath_linalg"] = late


def forget_listings() -> None:
    """Make imports see the files of a pack that has just been installed."""
    sys.path_importer_cache.clear()


def call(target: str, arguments: str, buffers: Any, progress: bool, send: Send) -> None:
    """Call `module:function` with keyword arguments, and send its result or its error."""

    def restore(value: dict[str, Any]) -> Any:
        return buffers[value["$buffer"]].to_bytes() if "$buffer" in value else value

    try:
        module, _, function = target.partition(":")
        keywords = json.loads(arguments, object_hook=restore if len(buffers) else None)
        if progress:
            keywords["progress"] = lambda value: send("progress", *encode(value))
        send("result", *encode(getattr(importlib.import_module(module), function)(**keywords)))
    except BaseException as error:  # a reader's `sys.exit()` ends the call, not the worker
        send("error", *encode(describe(error)))


def describe(error: BaseException) -> dict[str, object]:
    line = getattr(error, "lineno", None)
    kind = type(error).__name__
    return {"message": str(error) or kind, "kind": kind, "line": line}


def encode(value: object) -> tuple[str, list[memoryview]]:
    """Strict JSON. Arrays become lists; bytes and memoryviews become typed arrays."""
    import numpy as np  # only after `start`

    buffers: list[memoryview] = []

    def plain(item: object) -> object:
        if isinstance(item, np.ndarray | np.generic):
            return item.tolist()
        if isinstance(item, bytes | bytearray | memoryview):
            buffers.append(np.asarray(memoryview(item)).ravel().data)
            return {"$buffer": len(buffers) - 1}
        raise TypeError(f"a {type(item).__name__} cannot be sent to the page")

    return json.dumps(value, allow_nan=False, separators=(",", ":"), default=plain), buffers
