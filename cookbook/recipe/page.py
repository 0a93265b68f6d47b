"""What a card shows of a run. The build and the worker both get it from here."""

import io
from collections.abc import Callable, Mapping
from contextlib import redirect_stdout, suppress
from functools import lru_cache
from typing import Any

from cookbook.figures.vega import vega_lite
from cookbook.recipe.dials import Control, Dial, resolve
from cookbook.recipe.module import RecipeModule, blaming, execute
from cookbook.recipe.naming import Names, value_tables
from cookbook.recipe.prose import numbers_in
from cookbook.recipe.result import Outcome, uses_chance

SHOWN_EVENTS = 60
SHOWN_OUTPUT = 10_000

compiled = lru_cache(maxsize=8)(execute)


def described(dial: Control) -> dict[str, Any]:
    """A dial as the page's script knows it."""
    about = dial._asdict() | {"kind": type(dial).__name__.lower(), "allowed": dial.allowed}
    return about | ({"whole": dial.whole} if isinstance(dial, Dial) else {})


def panel(module: RecipeModule) -> dict[str, Any]:
    """The card's dials and presets, and whether it has a seed."""
    recipe = module.recipe
    return {
        "controls": [described(dial) for dial in recipe.dials],
        "presets": [
            {"name": p.name, "label": p.label, "dials": resolve(recipe.dials, p.dials)}
            for p in recipe.presets
        ],
        "seeded": uses_chance(module.run),
    }


def view(module: RecipeModule, outcome: Outcome) -> dict[str, Any]:
    """The report, the figures, the numbers that prose quotes, and the values and trace by name."""
    with blaming(module.filename):
        shown: dict[str, Any] = {
            "report": outcome.report(module.slug),
            "figures": [vega_lite(figure, themed=True) for figure in outcome.figures],
            "numbers": numbers_in(module.recipe.live_prose, outcome.names),
            "values": value_tables(outcome.values, outcome.labels),
        }
        if trace := outcome.trace:
            names = Names(outcome.labels)
            events = [
                {"equation": event.equation_id, "episode": event.world_run_id, "step": event.step}
                | names.event(event.equation_id, event.values, source)
                for event, source in zip(trace.events[:SHOWN_EVENTS], trace.sources, strict=False)
            ]
            shown["trace"] = {"events": events, "total": len(trace.events) + trace.dropped}
    return shown


class Printed(io.StringIO):
    """Passes on what is printed as it comes, so that neither an error nor Stop loses it."""

    def __init__(self, send: Callable[[str], None]) -> None:
        super().__init__()
        self._send, self._room = send, SHOWN_OUTPUT

    def write(self, text: str) -> int:
        if self._room >= 0:
            cut = "\n… The rest is not shown." * (len(text) > self._room)
            self._send(text[: self._room] + cut)
            self._room -= len(text)
        return len(text)


def run(
    slug: str,
    source: str,
    dials: Mapping[str, Any],
    seed: int = 0,
    traced: bool = False,
    edited: bool = False,
    afresh: bool = False,
    progress: Callable[[str], None] = lambda text: None,
) -> dict[str, Any]:
    """Run the code that the card shows. What it prints goes to `progress`.

    `edited` code may have other dials, so they are sent back, and a value that they refuse gives
    way to the default. With `afresh`, the lines outside any function run again too.
    """
    if afresh:
        compiled.cache_clear()
    with redirect_stdout(Printed(progress)):
        module = compiled(slug, source)
        if not edited:
            return view(module, module.cook(dials, seed, traced))
        kept = {}
        for dial in module.recipe.dials:
            with suppress(KeyError, ValueError):
                kept[dial.name] = dial.accept(dials[dial.name])
        return view(module, module.cook(kept, seed, traced)) | {"panel": panel(module)}
