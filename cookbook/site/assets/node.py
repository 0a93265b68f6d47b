"""Runs the build's outside programs, and says plainly when one is missing or fails."""

import json
import shutil
import subprocess
import sys
from collections.abc import Sequence
from typing import Any

from cookbook.site.assets import cache
from cookbook.site.assets.layout import WEB
from cookbook.writing import write_file

MODULES = WEB / "node_modules"
LOCK = WEB / "package-lock.json"
OLDEST_NODE = 20


def execute(purpose: str, command: Sequence[str], stdin: str = "") -> str:
    """A command's output. Its failure is an OSError that quotes its complaint."""
    done = subprocess.run(command, input=stdin, cwd=WEB, capture_output=True, encoding="utf-8")
    if done.returncode:
        raise OSError(f"could not {purpose}:\n{(done.stderr or done.stdout).strip()[-4000:]}")
    return done.stdout


def run(script: str, request: dict[str, Any]) -> str:
    """Give a request to one of web/scripts as JSON, and return what it prints."""
    return execute(f"run {script}", [_program("node"), f"scripts/{script}"], json.dumps(request))


def install_packages() -> None:
    """Make node_modules match the lock. One that is a link is somebody else's to keep current."""
    version = execute("start Node", [_program("node"), "--version"]).strip()
    if int(version.lstrip("v").split(".")[0]) < OLDEST_NODE:
        raise _needs_node(f"this is {version}")
    stamp, wanted = MODULES / ".installed-from", cache.digest(LOCK.read_bytes())
    if MODULES.is_symlink() or (stamp.is_file() and stamp.read_text() == wanted):
        return
    print("Installing the site's npm packages...", file=sys.stderr)
    flags = ["--include=dev", "--no-audit", "--no-fund"]
    execute("install the npm packages", [_program("npm"), "ci", *flags])
    write_file(stamp, wanted.encode())


def locked_packages() -> dict[str, dict[str, Any]]:
    """The lock's record of each package, by its path under web/."""
    return json.loads(LOCK.read_bytes())["packages"]


def _program(name: str) -> str:
    path = shutil.which(name)
    if path is None:
        raise _needs_node(f"`{name}` is not on the PATH")
    return path


def _needs_node(problem: str) -> OSError:
    return OSError(
        f"building the site from source needs Node {OLDEST_NODE} or later, but {problem}. "
        "Install it from nodejs.org, or install a built wheel of the cookbook."
    )
