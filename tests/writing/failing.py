"""Stop an action at its nth change to the disk, as a kill or a full disk would.

As a program: `python -m tests.writing.failing HOW N FOLDER ARGUMENTS...` runs a command so.
"""

import errno
import itertools
import os
import sys
import traceback
import warnings
from pathlib import Path

import pytest

from cookbook.writing import swap

CHANGES = {"os.rename", "os.link", "os.symlink", "os.mkdir", "os.remove", "os.rmdir", "os.chmod"}
FINISHED, STOPPED = 70, 71
# `once` is a disk that has room again at once; on a `full` one, nothing more can be created.
WAYS = [
    "kill",
    "full",
    *(pytest.param(way, marks=pytest.mark.full) for way in ("once", "interrupt")),
]


def contents(folder):
    return {
        p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()
    }


def fail_here(action, how, n, under):
    """Never returns. Only changes under one folder count, so that a warm cache shifts nothing."""
    count = 0

    def change(creates):
        nonlocal count
        count += 1
        if count == n and how == "kill":
            os._exit(STOPPED)
        if count == n and how == "interrupt":
            raise KeyboardInterrupt
        if count == n or (count > n and how == "full" and creates):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    def hook(event, arguments):
        writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if (writes or event in CHANGES) and any(
            map(counts, arguments[:2] if not writes else arguments[:1])
        ):
            change(creates=event not in ("os.remove", "os.rmdir"))

    def counts(path):
        return isinstance(path, str | Path) and Path(path).absolute().is_relative_to(under)

    def preceded(real):
        return lambda *given: change(creates=True) or real(*given)

    swap.exchange, os.fsync = preceded(swap.exchange), preceded(os.fsync)
    sys.addaudithook(hook)
    try:
        action()
    except BaseException:
        if count < n:
            traceback.print_exc()
            os._exit(1)
    os._exit(FINISHED if count < n else STOPPED)


def failing(action, how, n, under):
    """Whether the action had n changes to make, so that it met the failure."""
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        child = os.fork()
    if not child:
        fail_here(action, how, n, under)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (FINISHED, STOPPED)
    return status == STOPPED


def at_every_step(restore, fail, folder, again):
    """Each failure leaves all the earlier files or all the new, and the next try succeeds."""
    restore()
    earlier = contents(folder)
    again()
    new, seen = contents(folder), []
    for n in itertools.count(1):
        restore()
        if not fail(n):
            break
        left = {k: v for k, v in contents(folder).items() if swap.UNFINISHED not in k}
        assert left in (earlier, new), f"step {n} left a mixture"
        seen.append(left == new)
        again()
        assert contents(folder) == new and not any(folder.parent.glob(".*")), f"after step {n}"
    assert earlier != new and seen.count(False) > 10
    return len(seen)


if __name__ == "__main__":
    from cookbook.cli import main

    how, n, under, *arguments = sys.argv[1:]
    fail_here(lambda: main(arguments), how, int(n), under)
