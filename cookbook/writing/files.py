"""One file, or one folder that is all ours, which appears whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path


def write_file(path: Path, content: bytes) -> None:
    """Write or replace a file. A link still leads to it, and its permissions are kept."""
    path = path.resolve()
    with _beside(path) as scratch:
        draft = Path(scratch, path.name)
        draft.write_bytes(content)
        flush(draft)
        with suppress(FileNotFoundError):
            shutil.copymode(path, draft)
        draft.replace(path)


def write_new(path: Path, content: bytes) -> None:
    """Write a file under a name that must be free."""
    if os.path.lexists(path):
        raise ValueError(f"{path} already exists; choose another name")
    write_file(path, content)


def write_folder(path: Path, fill: Callable[[Path], object]) -> None:
    """Make an entry of a cache. If another process makes it first, that one stands."""
    with _beside(path) as scratch:
        draft = Path(scratch, path.name)
        draft.mkdir()
        fill(draft)
        try:
            draft.rename(path)
        except OSError:
            if not path.is_dir():
                raise


def remove_folder(path: Path) -> None:
    """Remove an entry of a cache. It loses its name first, so half of it is never taken for all."""
    with suppress(OSError), _beside(path) as scratch:
        path.rename(Path(scratch, path.name))


def flush(path: Path) -> None:
    """Wait for the disk, which may only now say that it is full."""
    with suppress(PermissionError), path.open("r+b") as file:
        os.fsync(file.fileno())


def _beside(path: Path) -> tempfile.TemporaryDirectory[str]:
    path.parent.mkdir(parents=True, exist_ok=True)
    return tempfile.TemporaryDirectory(
        dir=path.parent, prefix=".cookbook-", ignore_cleanup_errors=True
    )
