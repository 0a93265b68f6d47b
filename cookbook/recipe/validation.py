"""Refuse a malformed header, naming the field."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, get_args

from cookbook.figures.quantities import QUANTITIES
from cookbook.recipe.dials import Choice, Dial, Fixed, Switch, resolve
from cookbook.recipe.header import (
    Explanations,
    Family,
    Finding,
    Law,
    Level,
    Prediction,
    Preset,
    Recipe,
)

SLUG = re.compile(r"[a-z0-9]+(-[a-z0-9]+)*")
# A card's link uses these names for itself.
RESERVED = ("seed", "frame", "recipe")

Problems = Iterator[tuple[str, str]]


def _is_text(value: Any) -> bool:
    return isinstance(value, str) and bool(value.strip())


def _is_list(value: Any, *kinds: type) -> bool:
    listed = isinstance(value, list) or type(value) is tuple
    return listed and bool(value) and all(isinstance(item, kinds) for item in value)


def _repeated(names: Sequence[str]) -> list[str]:
    return [name for name in names if names.count(name) > 1]


def _shape(recipe: Recipe) -> Problems:
    lists: dict[str, tuple[type, ...]] = {
        "tags": (str,),
        "equations": (str,),
        "things_to_try": (str,),
        "spec": (Dial, Choice, Switch, Fixed),
        "presets": (Preset,),
        "claims": (Law, Finding),
    }
    for field, kinds in lists.items():
        if not _is_list(getattr(recipe, field), *kinds):
            yield field, f"must be a list of one or more {' or '.join(k.__name__ for k in kinds)}"
    for field, kind in (("explain", Explanations), ("prediction", Prediction)):
        if not isinstance(getattr(recipe, field), kind):
            yield field, f"must be {kind.__name__}(...)"


def _facts(recipe: Recipe) -> Problems:
    texts = {"title": recipe.title, "question": recipe.question}
    texts |= {f"explain.{name}": text for name, text in recipe.explain._asdict().items()}
    for field, text in texts.items():
        if not _is_text(text):
            yield field, "must be some text"
    for field, most in (("chapter", 10), ("minutes", 120)):
        if type(value := getattr(recipe, field)) is not int or not 1 <= value <= most:
            yield field, f"must be a whole number from 1 to {most}, not {value!r}"
    for field, options in (("level", get_args(Level)), ("family", get_args(Family))):
        if (value := getattr(recipe, field)) not in options:
            yield field, f"must be one of {', '.join(options)}, not {value!r}"
    for tag in recipe.tags:
        if not SLUG.fullmatch(tag):
            yield "tags", f"{tag!r} must be lower-case words joined by hyphens"
    if not isinstance(recipe.tolerance, float) or not 0 < recipe.tolerance < 1:
        yield "tolerance", f"must lie between 0 and 1, not {recipe.tolerance!r}"


def _spec(recipe: Recipe) -> Problems:
    for name in _repeated([setting.name for setting in recipe.spec]):
        yield "spec", f"has two settings called {name!r}"
    for setting in recipe.spec:
        if not re.fullmatch(r"[a-zA-Z]\w*", str(setting.name)) or setting.name in RESERVED:
            yield "spec", f"{setting.name!r} must be a Python name, and none of {RESERVED}"
        if not _is_text(setting.label):
            yield "spec", f"{setting.name!r} needs a label"
    if not recipe.dials:
        yield "spec", "needs at least one Dial, Choice or Switch"
    for dial in recipe.dials:
        if dial.quantity and dial.quantity not in QUANTITIES:
            yield "spec", f"{dial.quantity!r} is none of the quantities: {', '.join(QUANTITIES)}"
        if isinstance(dial, Choice) and not _is_list(dial.options, str):
            yield "spec", f"the options of {dial.name!r} must be a list of text"
        if isinstance(dial, Dial):
            if not all(isinstance(number, int | float) for number in dial[2:6]):
                yield "spec", f"the default, limits and step of {dial.name!r} must be numbers"
            if not (dial.low < dial.high and dial.step > 0 and (dial.low > 0 or not dial.log)):
                yield "spec", f"{dial.name!r} needs low < high, step > 0, and low > 0 if it is log"


def _presets(recipe: Recipe) -> Problems:
    for name in _repeated([preset.name for preset in recipe.presets]):
        yield "presets", f"has two presets called {name!r}"
    settings = [("spec", {}), *((f"presets, {p.name!r}", p.dials) for p in recipe.presets)]
    for field, dials in settings:
        try:
            resolve(recipe.dials, dict(dials))
        except (TypeError, ValueError) as error:
            yield field, str(error)


def _claims(recipe: Recipe) -> Problems:
    presets, prediction = [preset.name for preset in recipe.presets], recipe.prediction
    for claim in recipe.claims:
        if not _is_text(claim.text) or not callable(claim.holds):
            yield "claims", "each needs a sentence, then a function of the values and settings"
        if isinstance(claim, Finding) and claim.fails_at not in presets:
            yield "claims", f"fails_at={claim.fails_at!r} is none of the presets: {presets}"
    if prediction.preset not in presets:
        yield "prediction.preset", f"{prediction.preset!r} is none of the presets: {presets}"
    if not _is_list(prediction.options, str) or len(prediction.options) < 2:
        yield "prediction.options", "must be a list of two or more answers"
    if not callable(prediction.answer):
        yield "prediction.answer", "must be a function of the values"
    if not (_is_text(prediction.ask) and _is_text(prediction.because)):
        yield "prediction", "needs text in `ask` and `because`"


def validate(recipe: Recipe) -> None:
    """Raise a ValueError at the first problem. Each stage relies on those before it."""
    for stage in (_shape, _facts, _spec, _presets, _claims):
        for field, problem in stage(recipe):
            raise ValueError(f"field {field}: {problem}")
