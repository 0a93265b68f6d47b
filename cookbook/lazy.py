"""A package's public names, each imported on first use so that a page starts sooner."""

import sys
from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any


def exports(
    package: str, homes: Mapping[str, str]
) -> tuple[Callable[[str], Any], Callable[[], list[str]]]:
    """The package's `__getattr__` and `__dir__`.

    `homes` maps each module, relative to the package, to its names with spaces between them. A
    name that is the module's own gives the module, unless the module defines that name.
    """
    home_of = {name: home for home, names in homes.items() for name in names.split()}

    def find(name: str) -> Any:
        if name not in home_of:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        module = import_module(f"{package}.{home_of[name]}")
        itself = module.__name__.endswith(f".{name}") and not hasattr(module, name)
        found = module if itself else getattr(module, name)
        setattr(sys.modules[package], name, found)
        return found

    return find, lambda: sorted(home_of)
