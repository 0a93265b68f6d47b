"""Find recipes on disk: the cookbook's own, and those in a reader's folders."""

import difflib
from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path
from typing import get_args

from cookbook.equations.registry import registry
from cookbook.locations import CONTENT
from cookbook.recipe.header import Level
from cookbook.recipe.module import RecipeModule, blaming, execute
from cookbook.recipe.validation import SLUG


def find(folders: Iterable[Path] = (), only: str = "*") -> dict[str, Path]:
    """Each recipe's file, by slug. `only` is a pattern such as `bayes-*`, or several with commas.

    A recipe is a `.py` file in the folder or one level below, whose name has no leading `_` or `.`.
    """
    found: dict[str, Path] = {}
    for folder in (CONTENT / "recipes", *folders):
        if not folder.is_dir():
            raise ValueError(f"{folder} is not a folder of recipes")
        for path in sorted([*folder.glob("[!_.]*.py"), *folder.glob("[!_.]*/[!_.]*.py")]):
            if not SLUG.fullmatch(path.stem):
                raise ValueError(f"{path}: name a recipe in lower-case words joined by hyphens")
            if not found.setdefault(path.stem, path).samefile(path):
                raise ValueError(f"{path} has the same name as {found[path.stem]}; rename it")
    patterns = only.split(",")
    return {s: path for s, path in found.items() if any(fnmatchcase(s, p) for p in patterns)}


def load(path: Path) -> RecipeModule:
    """Read and execute one recipe."""
    if not path.is_file():
        raise ValueError(f"there is no file called {path}")
    with blaming(str(path)):
        module = execute(path.stem, path.read_text(encoding="utf-8-sig"), str(path))
        for name in module.recipe.equations:
            if name not in registry():
                raise ValueError(f"field equations: none has the id {_unknown(name, registry())}")
    return module


def load_named(slug: str, folders: Iterable[Path] = ()) -> RecipeModule:
    """The recipe with this slug, or the one in the file that ends in `.py`."""
    if slug.endswith(".py"):
        return load(Path(slug))
    paths = find(folders)
    if slug not in paths:
        raise ValueError(
            f"there is no recipe called {_unknown(slug, paths)} (--recipes adds yours)"
        )
    return load(paths[slug])


def load_all(folders: Iterable[Path] = (), only: str = "*") -> list[RecipeModule]:
    """In reading order: drafts, then by chapter, and within it the easiest and shortest first."""

    def order(module: RecipeModule) -> tuple[int, int, int, str]:
        recipe = module.recipe
        level = (*get_args(Level), None).index(recipe.level)
        return recipe.chapter or 0, level, recipe.minutes or 0, module.slug

    return sorted(map(load, find(folders, only).values()), key=order)


def _unknown(name: str, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(name, list(known), n=1)
    return f"{name!r}; did you mean {close[0]!r}?" if close else repr(name)
