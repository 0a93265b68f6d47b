"""What a card shows of a run. The build and the worker both get it from here."""

import io
from collections.abc import Mapping
from contextlib import redirect_stdout
from functools import lru_cache
from typing import Any

from cookbook.engine.plain import plain
from cookbook.figures.vega import vega_lite
from cookbook.recipe.module import RecipeModule, blaming, execute
from cookbook.recipe.prose import numbers_in
from cookbook.recipe.result import Outcome

SHOWN_EVENTS = 60
SHOWN_OUTPUT = 10_000

compiled = lru_cache(maxsize=8)(execute)


def view(module: RecipeModule, outcome: Outcome) -> dict[str, Any]:
    """The report, the figures, the numbers that prose quotes, and the start of the trace."""
    with blaming(module.filename):
        shown: dict[str, Any] = {
            "report": outcome.report(module.slug),
            "figures": [vega_lite(figure, themed=True) for figure in outcome.figures],
            "numbers": numbers_in(module.recipe.live_prose, outcome.names),
        }
    if trace := outcome.trace:
        shown["trace"] = {
            "events": [plain(event._asdict()) for event in trace.events[:SHOWN_EVENTS]],
            "total": len(trace.events) + trace.dropped,
        }
    return shown


def run(
    slug: str, source: str, dials: Mapping[str, Any], seed: int = 0, traced: bool = False
) -> dict[str, Any]:
    """Run the code that the card shows. What it prints comes back as `output`."""
    with redirect_stdout(io.StringIO()) as output:
        module = compiled(slug, source)
        shown = view(module, module.cook(dials, seed, traced))
    return shown | {"output": output.getvalue()[:SHOWN_OUTPUT]}
