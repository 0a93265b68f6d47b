"""Folders named by a hash of what they were made from. Builds may share them at the same time."""

import hashlib
import os
import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from platformdirs import user_cache_path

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
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as scratch:
        draft = Path(scratch) / path.name
        draft.mkdir()
        fill(draft)
        try:
            draft.rename(path)
        except OSError:
            if not path.is_dir():  # otherwise another build finished the same work first
                raise
    return path


def forget_unused() -> None:
    for path in root().glob("[!.]*"):
        if time.time() - path.stat().st_mtime > UNUSED_SECONDS:
            shutil.rmtree(path, ignore_errors=True)
