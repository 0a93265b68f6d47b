"""Change many files of a folder as if in one step.

Files can only be renamed one at a time. So that nobody sees the folder half changed, even after a
kill, a twin made of hard links stands in for it meanwhile. The folder itself then comes back, and
so keeps its owner, its permissions and any server that was reading from it.

Where there can be no twin, as on Windows, all the old files leave before any new one comes. They
are put back on a failure, or after a kill by the next command that writes there.
"""

import ctypes
import hashlib
import json
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path

from cookbook.writing.files import write_file

Plan = dict[str, str]  # for each name that changes, the hash of its new file, or "" for none

UNFINISHED = ".cookbook-unfinished"
DRAFT, EARLIER, TWIN, PLAN, UNDERWAY = "draft", "earlier", "twin", "plan.json", "underway"
LARGEST_TWIN = 50_000  # files and folders


def files_in(folder: Path) -> list[str]:
    paths = (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
    return sorted(path.relative_to(folder).as_posix() for path in paths)


def fingerprint(path: Path) -> str:
    """The SHA-256 of a file, or "" if there is none."""
    if not path.is_file():
        return ""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def workspace(folder: Path) -> Iterator[Path]:
    """A hidden folder on the same disk: beside `folder` if it may be, and otherwise inside."""
    beside, inside = folder.parent / f".{folder.name}{UNFINISHED}", folder / UNFINISHED
    for work in filter(Path.is_dir, (beside, inside)):
        _clear(work, folder)
    work = inside if folder.exists() else beside
    work.mkdir(parents=True)
    try:
        with suppress(OSError):
            work = work.rename(beside)
        yield work
    finally:
        with suppress(OSError):  # what cannot be cleared now will be cleared next time
            _clear(work, folder)


def carry_out(plan: Plan, work: Path, folder: Path) -> None:
    """Move the planned files from the draft into the folder."""
    if not folder.exists():
        (work / DRAFT).rename(folder)
        return
    write_file(work / PLAN, json.dumps(plan).encode())
    covered = _stand_in(work / TWIN, folder)
    real = work / TWIN if covered else folder
    try:
        (work / UNDERWAY).touch()
        for name in plan:
            if (real / name).exists():
                _move(real, work / EARLIER, name)
        for name in filter(plan.get, plan):
            _move(work / DRAFT, real, name)
        for parent in {Path(name).parent for name in plan if not plan[name]}:
            _prune(real, parent)
        (work / UNDERWAY).unlink()
    finally:
        _undo(plan, work, real)
        if covered:
            exchange(real, folder)


def exchange(one: Path, other: Path) -> None:
    """Give two folders each other's names, in one step."""
    library, names = ctypes.CDLL(None, use_errno=True), (bytes(one), bytes(other))
    if sys.platform == "darwin":
        failed = library.renamex_np(*names, 2)  # RENAME_SWAP
    else:
        failed = library.renameat2(-100, names[0], -100, names[1], 2)  # AT_FDCWD, RENAME_EXCHANGE
    if failed:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def _stand_in(twin: Path, folder: Path) -> bool:
    """Whether a twin could take the folder's place. A shell's own folder is never moved."""
    if os.name == "nt" or twin.is_relative_to(folder) or Path.cwd().is_relative_to(folder):
        return False
    if any(islice(folder.rglob("*"), LARGEST_TWIN, None)):
        return False
    try:
        shutil.copytree(folder, twin, symlinks=True, copy_function=os.link)
        exchange(twin, folder)
    except (OSError, AttributeError):  # this disk or this system has no links, or no exchange
        return False
    return True


def _undo(plan: Plan, work: Path, folder: Path) -> None:
    """Take back a change that was left half done. This too may be stopped and begun again."""
    if not (work / UNDERWAY).exists():
        return
    for name, new in plan.items():
        if new and not (work / DRAFT / name).exists() and fingerprint(folder / name) == new:
            _move(folder, work / DRAFT, name)
            _prune(folder, Path(name).parent)
    for name in files_in(work / EARLIER):
        if not os.path.lexists(folder / name):
            _move(work / EARLIER, folder, name)
    (work / UNDERWAY).unlink()


def _clear(work: Path, folder: Path) -> None:
    """Remove a workspace, but first save whatever has no other copy."""
    plan = json.loads((work / PLAN).read_bytes()) if (work / PLAN).exists() else {}
    _undo(plan, work, folder)
    twin = work / TWIN
    for parent, _, _ in os.walk(twin):
        Path(parent).chmod(0o700)  # the twin of a read-only folder is read-only
    for name in files_in(twin):
        path = twin / name
        if name not in plan and not path.is_symlink() and path.stat().st_nlink == 1:
            free = name  # somebody saved this while the twin stood in
            while os.path.lexists(folder / free):
                free += ".recovered"
            (folder / free).parent.mkdir(parents=True, exist_ok=True)
            path.rename(folder / free)
    if twin.exists():  # before the plan, which says what in it is ours
        shutil.rmtree(twin)
    shutil.rmtree(work)


def _move(source: Path, target: Path, name: str) -> None:
    (target / name).parent.mkdir(parents=True, exist_ok=True)
    (source / name).rename(target / name)


def _prune(folder: Path, inner: Path) -> None:
    with suppress(OSError):  # at the first that is not empty
        for each in (inner, *inner.parents)[:-1]:
            (folder / each).rmdir()
