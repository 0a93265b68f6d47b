"""Run a recipe, and judge its claims."""

import zlib
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import nullcontext
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from cookbook.engine.plain import plain
from cookbook.engine.trace import Trace, recording
from cookbook.figures import Figure
from cookbook.recipe.dials import SEED, Fixed, resolve
from cookbook.recipe.header import Recipe

if TYPE_CHECKING:
    from cookbook.worlds import Scenario


class Settings:
    """Named things, read as `settings.prior` or as `settings["prior"]`."""

    def __init__(self, items: Mapping[str, Any], kind: str = "setting") -> None:
        self._items = items
        self._kind = kind
        self._read: set[str] = set()

    def __getattr__(self, name: str) -> Any:
        if name not in self._items:
            known = f"they are {', '.join(self._items)}" if self._items else "there are none"
            raise AttributeError(f"no {self._kind} is called {name!r}; {known}")
        self._read.add(name)
        return self._items[name]

    __getitem__ = __getattr__

    def __iter__(self) -> Iterator[str]:
        return iter(self._items)

    def __dir__(self) -> list[str]:
        return list(self._items)

    def __repr__(self) -> str:
        return f"Settings({', '.join(f'{name}={item!r}' for name, item in self._items.items())})"


class Labels(NamedTuple):
    """Names for the entries of some arrays, in a result's values or in its trace.

    `Labels("coin", ["fair", "biased"], of="prior, posterior")` names two vectors. For an array
    with several axes, list it in one `Labels` for each, in the order of the axes.
    """

    title: str
    names: Collection[Any]
    of: str


class Result(NamedTuple):
    """What `run` returns. Values are numbers, text, or arrays of them."""

    values: Mapping[str, Any] = MappingProxyType({})
    figures: Sequence[Figure] = ()
    scenario: "Scenario | None" = None
    labels: Sequence[Labels] = ()


class Outcome(NamedTuple):
    """A result, with the settings that gave it, its claims' verdicts and its trace."""

    seed: int
    dials: dict[str, Any]
    values: dict[str, Any]
    figures: Sequence[Figure]
    claims: list[tuple[str, bool]]
    scenario: "Scenario | None"
    trace: Trace | None
    names: dict[str, Any]  # what prose may quote: the settings, then the values
    unread: list[str]  # settings that `run` never looked at
    labels: Sequence[Labels] = ()

    def report(self, slug: str) -> dict[str, Any]:
        """What `cookbook run --json` prints."""
        return {
            "recipe": slug,
            "seed": self.seed,
            "dials": self.dials,
            "values": plain(self.values),
            "claims": [{"text": text, "holds": holds} for text, holds in self.claims],
        }


def _is_data(value: Any) -> bool:
    if isinstance(value, np.ndarray | np.generic):
        return value.dtype.kind in "biufU"
    if isinstance(value, Mapping | list | tuple):
        return all(map(_is_data, value.values() if isinstance(value, Mapping) else value))
    return value is None or isinstance(value, str | int | float)


def _verdict(claim: str, holds: Any) -> bool:
    if isinstance(holds, np.ndarray | list | tuple) and np.size(holds) != 1:
        raise ValueError(
            f"the claim {claim!r} gives {np.size(holds)} answers, but needs one. "
            "If every one must be true, put np.all(...) round them"
        )
    return bool(holds[0] if isinstance(holds, list | tuple) else holds)


def uses_chance(run: Callable[..., Result]) -> bool:
    """A recipe that draws nothing at random leaves `rng` out, and then its card has no seed."""
    return run.__code__.co_argcount == 2


def cook(
    recipe: Recipe,
    run: Callable[..., Result],
    dials: Mapping[str, Any] | None = None,
    seed: int = 0,
    traced: bool = False,
) -> Outcome:
    """Run a recipe with these dials moved from their defaults."""
    seed, dials = int(SEED.accept(seed)), resolve(recipe.dials, dials or {})
    spec = {s.name: s.value if isinstance(s, Fixed) else dials[s.name] for s in recipe.spec}
    settings = Settings(spec)
    arguments: list[Any] = [settings] if run.__code__.co_argcount else []
    if uses_chance(run):
        arguments.append(np.random.default_rng(seed))
    trace_id = f"{zlib.crc32(repr((recipe.title, dials, seed)).encode()):08x}"
    with recording(trace_id) if traced else nullcontext() as trace:
        result = run(*arguments)
    if not isinstance(result, Result):
        raise ValueError(f"run must return Result(values=..., figures=...), not {result!r:.40}")
    if not isinstance(result.values, Mapping):
        raise ValueError('a Result\'s values must be a dictionary, such as {"belief": belief}')
    figures = result.figures
    if not isinstance(figures, list | tuple) or not all(isinstance(f, Figure) for f in figures):
        raise ValueError("a Result's figures must be a list of figures, in square brackets")
    if not all(isinstance(x, Labels) and isinstance(x.of, str) for x in result.labels):
        raise ValueError('a Result\'s labels must be a list of Labels(title, names, of="a, b")')
    unread = [name for name in spec if name not in settings._read]
    values = dict(result.values)
    for name, value in values.items():
        if not _is_data(value):
            raise ValueError(f"the value {name!r} must be a number, text or an array of them")
    judged = Settings(values, "value"), settings
    claims = [(claim.text, _verdict(claim.text, claim.holds(*judged))) for claim in recipe.claims]
    names, scenario = spec | values, result.scenario
    return Outcome(
        seed, dials, values, figures, claims, scenario, trace, names, unread, result.labels
    )
