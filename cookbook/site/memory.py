"""Keep slow steps' results between builds, so that editing one recipe rebuilds one card."""

import json
from collections.abc import Callable
from functools import cache
from importlib.metadata import version
from typing import Any

from cookbook.locations import PACKAGE
from cookbook.site.assets.cache import digest, entry, folder

LIBRARIES = ("numpy", "markdown", "pygments", "pymdown-extensions", "vl-convert-python")


@cache
def code_version() -> str:
    """A hash of the package and its libraries, as this process first saw them."""
    parts = [path for path in PACKAGE.iterdir() if path.name not in ("web", "_bundled", "cli")]
    files = sorted(file for part in parts for file in (part, *part.rglob("*")))
    contents = [file.read_bytes() for file in files if file.suffix in (".py", ".html", ".txt")]
    return digest(contents, [version(library) for library in LIBRARIES])


def remembered(kind: str, inputs: Any, compute: Callable[[], Any]) -> Any:
    """The JSON that `compute` gives, from the cache if it has seen these inputs."""

    def fill(draft: Any) -> None:
        (draft / "value.json").write_text(json.dumps(compute()), encoding="utf-8")

    return json.loads((folder(entry(kind, inputs), fill) / "value.json").read_bytes())
