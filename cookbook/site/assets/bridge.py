"""The Python side of the page's worker, where it is installed as `cookbook_bridge`.

Values cross as JSON. Binary ones travel beside it, and leave `{"$buffer": index}` in their place.
"""

import importlib
import json
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from typing import Any

import numpy as np

Send = Callable[[str, str, list[memoryview]], None]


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


def fetch_on_import(install_pack_with: Callable[[str], bool]) -> None:
    sys.meta_path.append(LeftOut(install_pack_with))


def forget_listings() -> None:
    """Make imports see the files of a pack that has just been installed."""
    sys.path_importer_cache.clear()


def inflate(packed: Any) -> bytes:
    import zlib

    return zlib.decompress(packed.to_bytes(), wbits=31)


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
    buffers: list[memoryview] = []

    def plain(item: object) -> object:
        if isinstance(item, np.ndarray | np.generic):
            return item.tolist()
        if isinstance(item, bytes | bytearray | memoryview):
            buffers.append(np.asarray(memoryview(item)).ravel().data)
            return {"$buffer": len(buffers) - 1}
        raise TypeError(f"a {type(item).__name__} cannot be sent to the page")

    return json.dumps(value, allow_nan=False, separators=(",", ":"), default=plain), buffers
