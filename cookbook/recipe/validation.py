"""Refuse a malformed header, naming the field."""

import difflib
import inspect
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, get_args

from cookbook.engine.showing import listed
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
_PARTS = (Recipe, Dial, Choice, Switch, Fixed, Preset, Prediction, Law, Finding, Explanations)

Problems = Iterator[tuple[str, str]]


def _is_text(value: Any) -> bool:
    return isinstance(value, str) and bool(value.strip())


def _is_list(value: Any, *kinds: type) -> bool:
    sequence = isinstance(value, list) or type(value) is tuple
    return sequence and all(isinstance(item, kinds) for item in value)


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
            names = ["texts" if kind is str else f"{kind.__name__}(...)" for kind in kinds]
            yield field, f"must be a list, in square brackets, of {listed(names, 'or')}"
    if not isinstance(recipe.explain, Explanations):
        yield "explain", "must be Explanations(...)"
    if not isinstance(recipe.prediction, Prediction | None):
        yield "prediction", "must be Prediction(...)"


def _facts(recipe: Recipe) -> Problems:
    if not _is_text(recipe.title):
        yield "title", "must be some text"
    texts = {f"explain.{name}": text for name, text in recipe.explain._asdict().items()}
    for field, text in {"question": recipe.question, **texts}.items():
        if not isinstance(text, str):
            yield field, f"must be text, in quotation marks, not {text!r:.40}"
    for field, most in (("chapter", 10), ("minutes", 120)):
        value = getattr(recipe, field)
        if value is not None and (type(value) is not int or not 1 <= value <= most):
            yield field, f"must be a whole number from 1 to {most}, not {value!r}"
    for field, options in (("level", get_args(Level)), ("family", get_args(Family))):
        if (value := getattr(recipe, field)) not in (*options, None):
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
    for dial in recipe.dials:
        if dial.quantity and dial.quantity not in QUANTITIES:
            yield "spec", f"{dial.quantity!r} is none of the quantities: {', '.join(QUANTITIES)}"
        if isinstance(dial, Choice) and not (_is_list(dial.options, str) and dial.options):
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
        if not isinstance(dials, Mapping):
            yield field, 'must give its dials as a dictionary, such as {"prior": 0.5}'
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
    if prediction is None:
        return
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


def in_plain_words(error: BaseException) -> str | None:
    """A sentence for Python's complaint that a part of a header was given the wrong fields."""
    call = re.match(r"(\w+)\.__(?:init|new)__\(\) (.*)", str(error))
    part = call and next((part for part in _PARTS if part.__name__ == call[1]), None)
    if not (isinstance(error, TypeError) and call and part):
        return None
    name, complaint, fields = call[1], call[2], list(inspect.signature(part).parameters)
    quoted = re.findall(r"'\w+'", complaint)
    takes = f"Its fields are {listed(fields)}."
    if complaint.startswith("missing"):
        return f"{name} needs the field{'s' * (len(quoted) > 1)} {listed(quoted)}. {takes}"
    if "unexpected keyword" in complaint:
        close = difflib.get_close_matches(quoted[0].strip("'"), fields, n=1)
        hint = f"Did you mean {close[0]!r}?" if close else takes
        return f"{name} has no field {quoted[0]}. {hint}"
    if "multiple values" in complaint:
        return f"{name} was given the field {quoted[0]} twice, by position and by name. {takes}"
    if part is Recipe:
        return 'Recipe needs the name of each field, as in Recipe(title="My recipe").'
    return f"{name} was given too many values. {takes}"
