"""Folders named by a hash of what they were made from. Builds may share them at the same time."""

import hashlib
import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from cookbook.writing import remove_folder, write_folder

UNUSED_SECONDS = 30 * 24 * 3600


def root() -> Path:
    return user_cache_path("active-inference-cookbook")


def digest(*inputs: object) -> str:
    """A short hash of bytes, strings, numbers, and lists and dictionaries of them."""
    return hashlib.sha256(ascii(inputs).encode()).hexdigest()[:16]


def entry(kind: str, *inputs: object) -> Path:
    """Where the user's cache keeps the thing of this kind that is made from these inputs."""
    return root() / f"{kind}-{digest(*inputs)}"


def folder(path: Path, fill: Callable[[Path], object]) -> Path:
    """`path`, filled first if it is missing. It appears whole or not at all."""
    if path.is_dir():
        os.utime(path)
        return path
    write_folder(path, fill)
    return path


def forget_unused() -> None:
    for path in root().glob("*-" + "[0-9a-f]" * 16):  # as `entry` names them
        with suppress(FileNotFoundError):  # another build has just removed it
            if time.time() - path.stat().st_mtime > UNUSED_SECONDS:
                remove_folder(path)
