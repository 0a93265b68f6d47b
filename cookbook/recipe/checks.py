"""What every recipe is held to, by the test suite and by `cookbook check`."""

import ast
import json
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from cookbook.recipe.dials import Choice, Control, Dial, resolve
from cookbook.recipe.header import Finding, Law, Prediction
from cookbook.recipe.module import RecipeError, RecipeModule, blaming
from cookbook.recipe.page import view
from cookbook.recipe.prose import numbers_in
from cookbook.recipe.result import Outcome, Settings, uses_chance


def at_share(dial: Control, share: float) -> Any:
    """The value that lies this share, from 0 to 1, of the way along a dial."""
    if isinstance(dial, Dial):
        low, high, share = dial.low, dial.high, float(share)
        value = low ** (1 - share) * high**share if dial.log else low * (1 - share) + high * share
        return round(value) if dial.whole else min(max(value, low), high)
    options = dial.options if isinstance(dial, Choice) else (False, True)
    return options[min(int(share * len(options)), len(options) - 1)]


def sweep(dials: Sequence[Control], thorough: bool) -> list[dict[str, Any]]:
    """Settings to try the laws at: the ends of the dials, and seeded points between."""
    rng, count = np.random.default_rng(0), len(dials)
    shares: list[Any] = [
        np.zeros(count),
        np.ones(count),
        np.arange(count) % 2,
        1 - np.arange(count) % 2,
    ]
    shares += list(rng.random((6 if thorough else 1, count)))
    points = [{d.name: at_share(d, s) for d, s in zip(dials, row, strict=True)} for row in shares]
    if thorough:
        points += [{dial.name: at_share(dial, end)} for dial in dials for end in (0, 1)]
    return points


def predicted(module: RecipeModule, prediction: Prediction, outcome: Outcome) -> int:
    """The place of the prediction's right answer, given the run at its preset."""
    with blaming(module.filename):
        answer = int(prediction.answer(Settings(outcome.values, "value")))
        if not 0 <= answer < len(prediction.options):
            raise ValueError(f"field prediction.answer: {answer} is the place of no option")
    return answer


def _judge(module: RecipeModule, outcome: Outcome, where: str) -> Iterator[str]:
    """Laws hold anywhere; findings hold at the defaults and fail at their own preset."""
    place = f"at {where} (seed {outcome.seed})"
    for claim, (text, holds) in zip(module.recipe.claims, outcome.claims, strict=True):
        if not holds and (isinstance(claim, Law) or where == "the defaults"):
            yield f"{place}, this claim fails: {text}"
        if holds and isinstance(claim, Finding) and where == f"preset {claim.fails_at}":
            yield f"{place}, this finding should fail but holds: {text}"
    if '"nan"' in json.dumps(outcome.report(module.slug)["values"]):
        yield f"{place}, a value is NaN"
    for figure in outcome.figures:
        if slip := re.search(r"\b(nan|inf)\b", figure.summary):
            yield f"{place}, the summary of {figure.title!r} says {slip[0]!r}: {figure.summary}"


def _at_defaults(module: RecipeModule, untraced: Outcome) -> Iterator[str]:
    outcome = module.cook(seed=untraced.seed, traced=True)
    json.dumps(view(module, outcome), allow_nan=False)
    if outcome.report(module.slug) != untraced.report(module.slug):
        yield "the same seed gives two results: draw only from `rng`, and keep no state"
    if not module.recipe.equations:  # a draft's card takes its equations from the trace
        return
    traced = {event.equation_id for event in outcome.trace.events} if outcome.trace else set()
    if not traced:
        yield "its trace is empty: compute with the engine's functions"
    if undeclared := traced - set(module.recipe.equations):
        yield f"its trace uses equations that it does not declare: {sorted(undeclared)}"


def _missing_in_page(source: str) -> list[str]:
    """The packages that the source imports, and that the page does not have."""
    imported = set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            imported |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            imported.add(node.module or ".")
    packages = {name.partition(".")[0] or name for name in imported}
    return sorted(packages - {"cookbook", "numpy", *sys.stdlib_module_names})


def require_runs_in_page(module: RecipeModule) -> None:
    """Refuse a recipe that works here, but would fail for a reader."""
    if missing := _missing_in_page(module.source):
        raise RecipeError(
            f"{module.filename} imports {', '.join(missing)}, but the page has only cookbook, "
            "NumPy and the standard library"
        )


def problems(module: RecipeModule, seeds: Sequence[int], thorough: bool = False) -> list[str]:
    """Everything that is wrong with a recipe, as sentences."""
    require_runs_in_page(module)
    recipe, found, answers = module.recipe, [], set()
    seeds = seeds if uses_chance(module.run) else seeds[:1]
    telling = {c.fails_at for c in recipe.claims if isinstance(c, Finding)}
    prediction = recipe.prediction
    telling |= {prediction.preset} if prediction else set()
    runs: list[tuple[str, Mapping[str, Any], Sequence[int]]] = [("the defaults", {}, seeds)]
    runs += [
        (f"preset {p.name}", p.dials, seeds if p.name in telling else seeds[:1])
        for p in recipe.presets
    ]
    runs += [(str(dials), dials, [i]) for i, dials in enumerate(sweep(recipe.dials, thorough))]
    unread = {setting.name for setting in recipe.spec}
    for where, dials, its_seeds in runs:
        try:
            outcomes = [module.cook(dials, seed) for seed in its_seeds]
        except RecipeError as error:
            raise RecipeError(f"{error} (at {where})", error.lineno) from error
        found += [problem for outcome in outcomes for problem in _judge(module, outcome, where)]
        unread &= set(outcomes[0].unread)
        view(module, outcomes[0])
        if where == "the defaults":
            found += _at_defaults(module, outcomes[0])
        elif where.startswith("preset") and outcomes[0].dials == resolve(recipe.dials, {}):
            found.append(f"{where} is the same as the defaults")
        if prediction and where == f"preset {prediction.preset}":
            answers = {predicted(module, prediction, outcome) for outcome in outcomes}
            with blaming(module.filename):
                numbers_in([prediction.because], outcomes[0].names)
    if len(answers) > 1:
        found.append("the prediction's right answer depends on the seed")
    if unread:
        found.append(f"`run` never reads these settings: {sorted(unread)}")
    return found
