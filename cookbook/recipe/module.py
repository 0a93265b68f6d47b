"""A recipe's source text, executed. An error names the file, and the line where there is one."""

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from types import MappingProxyType, ModuleType
from typing import Any, NamedTuple

from cookbook.engine.plain import fields
from cookbook.recipe.dials import SEED, resolve
from cookbook.recipe.header import Recipe
from cookbook.recipe.result import Outcome, Result, cook
from cookbook.recipe.validation import in_plain_words, validate


class RecipeError(ValueError):
    """Something went wrong in a recipe's own code or header."""

    def __init__(self, message: str, lineno: int | None = None) -> None:
        super().__init__(message)
        self.lineno = lineno


@contextmanager
def blaming(filename: str) -> Iterator[None]:
    """Report any error against the file, at the last of its lines that the error came through."""
    try:
        yield
    except RecipeError:
        raise
    except (Exception, SystemExit) as error:
        line, frame, cause = None, error.__traceback__, str(error)
        while frame:
            if frame.tb_frame.f_code.co_filename == filename:
                line = frame.tb_lineno
            frame = frame.tb_next
        if isinstance(error, SyntaxError) and error.filename == filename:
            line, cause = error.lineno, error.msg
        kind = "" if isinstance(error, ValueError) else f"{type(error).__name__}: "
        if sentence := in_plain_words(error):
            kind, cause = "", sentence
        place = filename if line is None else f"{filename}, line {line}"
        raise RecipeError(f"{place}: {kind}{cause}", line) from error


class RecipeModule(NamedTuple):
    """A recipe, ready to run."""

    slug: str
    filename: str
    source: str
    recipe: Recipe
    run: Callable[..., Result]
    card_settings: Mapping[str, Any] = MappingProxyType({})  # as a downloaded file has them

    def cook(
        self, dials: Mapping[str, Any] | None = None, seed: int = 0, traced: bool = False
    ) -> Outcome:
        # A bad setting is no fault of the file's, so it is refused first.
        seed, dials = int(SEED.accept(seed)), resolve(self.recipe.dials, dials or {})
        with blaming(self.filename):
            return cook(self.recipe, self.run, dials, seed, traced)


def execute(slug: str, source: str, filename: str = "") -> RecipeModule:
    """Execute a recipe's source, and check its header."""
    filename = filename or f"{slug}.py"
    module = ModuleType(f"recipe_{slug.replace('-', '_')}")
    sys.modules[module.__name__] = module  # dataclasses look their module up here
    with blaming(filename):
        exec(compile(source, filename, "exec"), vars(module))
        recipe, run = getattr(module, "recipe", None), getattr(module, "run", None)
        if not isinstance(recipe, Recipe):
            raise ValueError("a recipe needs a header: recipe = Recipe(title=...)")
        if run is None or not hasattr(run, "__code__") or run.__code__.co_argcount > 2:
            raise ValueError("a recipe needs a function run(), run(settings) or run(settings, rng)")
        validate(recipe)
        saved = fields(getattr(module, "CARD_SETTINGS", {}), "CARD_SETTINGS", (), ("dials", "seed"))
    return RecipeModule(slug, filename, source, recipe, run, saved)
