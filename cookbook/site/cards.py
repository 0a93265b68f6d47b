"""A recipe, run at build time and turned into the parts of its card and the files beside it."""

import json
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from markupsafe import Markup

from cookbook.equations.registry import registry
from cookbook.recipe.checks import predicted, require_runs_in_page
from cookbook.recipe.dials import SEED, Dial, resolve
from cookbook.recipe.module import RecipeModule, blaming
from cookbook.recipe.notebook import notebook
from cookbook.recipe.page import described, panel, view
from cookbook.recipe.program import DEFAULTS, ENDING, program
from cookbook.site.assets.cache import digest
from cookbook.site.maths import typeset
from cookbook.site.memory import code_version, remembered
from cookbook.site.pictures import inline_svg, thumbnail
from cookbook.site.templating import render

PARTS = ("live", "claims", "prediction", "lesson", "workings")
LOG_STEPS = 100
BLANK = '<svg xmlns="http://www.w3.org/2000/svg" width="260" height="130"/>'


class Card(NamedTuple):
    module: RecipeModule
    parts: dict[str, Markup]  # HTML, by the name of its template in `templates/card/`
    files: dict[str, str]  # by name
    has_scenario: bool

    @property
    def path(self) -> str:
        return f"cookbook/{self.module.slug}/"


def _slider(dial: Dial) -> dict[str, float]:
    """The attributes of its input. A log slider's positions are even ratios apart."""
    if not dial.log:
        return {"min": dial.low, "max": dial.high, "step": dial.step, "value": dial.default}
    share = math.log(dial.default / dial.low) / math.log(dial.high / dial.low)
    return {"min": 0, "max": LOG_STEPS, "step": 1, "value": round(share * LOG_STEPS)}


def _make(module: RecipeModule) -> dict[str, Any]:
    require_runs_in_page(module)
    slug, recipe = module.slug, module.recipe
    outcome = module.cook(traced=True)
    shown = view(module, outcome)
    built = json.dumps(shown, separators=(",", ":"), allow_nan=False)
    traced = dict.fromkeys(e.equation_id for e in outcome.trace.events) if outcome.trace else {}
    equations = [registry()[name] for name in recipe.equations or traced]
    config = {
        "slug": slug,
        "source": module.source,
        "built": f"built.json?{digest(built)}",
        "panel": panel(module),
        "seed": described(SEED),
        "logPositions": LOG_STEPS,
        "ending": {"text": ENDING, "settings": DEFAULTS},
        "equations": {e.id: f"{e.title} ({e.number})" if e.number else e.title for e in equations},
    }
    context = {
        "slug": slug,
        "recipe": recipe,
        "config": config,
        "outcome": outcome,
        "equations": equations,
        "sliders": {dial.name: _slider(dial) for dial in recipe.dials if isinstance(dial, Dial)},
    }
    if prediction := recipe.prediction:
        foreseen = module.cook(recipe.preset(prediction.preset).dials)
        context |= {"foreseen": foreseen, "answer": predicted(module, prediction, foreseen)}
    with blaming(module.filename):
        context["figures"] = [(spec["usermeta"], inline_svg(spec)) for spec in shown["figures"]]
        parts = {part: typeset(str(render(f"card/{part}.html", **context))) for part in PARTS}
    files = {
        "built.json": built,
        "thumbnail.svg": thumbnail(shown["figures"][0]) if shown["figures"] else BLANK,
        f"{slug}.py": program(module.source),
        f"{slug}.ipynb": notebook(slug, module.source, {}),
    }
    return {"parts": parts, "files": files, "has_scenario": outcome.scenario is not None}


def embedding(card: Card, words: Sequence[str]) -> dict[str, Any]:
    """What a template needs to show a card, given the words after its name in an embed comment.

    `parts` is the live part and those others that are named. `start` has the settings, as JSON.
    """
    extras = [word for word in words if "=" not in word]
    if unknown := set(extras) - {"claims", "prediction"}:
        raise ValueError(
            f"an embedded recipe has no part called {unknown.pop()!r}; "
            "write claims, prediction, or a setting as NAME=VALUE"
        )
    given = dict(word.split("=", 1) for word in words if "=" in word)
    start = {"seed": SEED.accept(given.pop("seed"))} if "seed" in given else {}
    dials = resolve(card.module.recipe.dials, given)
    start |= {name: dials[name] for name in given}
    return {
        "card": card,
        "parts": Markup("\n").join(card.parts[part] for part in ("live", *extras)),
        "start": json.dumps(start) if start else None,
    }


def build_card(module: RecipeModule) -> Card:
    made = remembered("card", [module.slug, module.source, code_version()], lambda: _make(module))
    parts = {name: Markup(html) for name, html in made["parts"].items()}
    return Card(module, parts, made["files"], made["has_scenario"])
