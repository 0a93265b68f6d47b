"""Read and write model files and run files. Whatever is wrong with one is a ValueError."""

import json
import re
import sys
from collections.abc import Callable, Sequence
from typing import Any

from cookbook.engine.plain import check_version
from cookbook.workbench.schemas import LINK, RUN, TERMS, Schema
from cookbook.worlds import Scenario

Data = dict[str, Any]

FORMAT, VERSION = "cookbook-run", 1
MAX_BYTES = 64_000_000
LARGEST = sys.float_info.max

# Values of a trace's events that are numbers in every equation, and the equations whose priors and
# posteriors are probabilities.
_NUMERIC = {"F", "G", "complexity", "accuracy", *TERMS}
_BELIEFS = "filtering", "factorised-perception", "policy-posterior", "precision-update"

_TYPES: dict[str, tuple[type, ...]] = {
    "object": (dict,),
    "array": (list,),
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
    "null": (type(None),),
}


def dumps(data: Any) -> str:
    return json.dumps(data, separators=(",", ":"), allow_nan=False)


def require_size(size: int) -> None:
    if size > MAX_BYTES:
        raise ValueError(f"the file has {size / 1e6:.1f} MB, and the limit is {MAX_BYTES // 10**6}")


def _refuse(text: str) -> None:
    raise ValueError(f'{text} is not a finite number; write an infinity as "inf" or "-inf"')


def parse(text: str | bytes) -> Any:
    require_size(len(text))
    try:
        return json.loads(text, parse_constant=_refuse)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"the file is not valid JSON: {error}") from None


def is_run(data: Any) -> bool:
    return isinstance(data, dict) and "format" in data


def scenario_of(data: Any) -> Scenario:
    """The scenario of a model file, or of a run that has one, checked as far as its first step."""
    if is_run(data):
        check_version(data, "run", VERSION)
        if (data := data.get("scenario")) is None:
            raise ValueError("this run has no model in it")
    try:
        scenario = Scenario.from_dict(data)
        scenario.start(record=False)
    except (TypeError, KeyError, IndexError, AttributeError) as error:
        raise ValueError(f"the model is damaged: {error}") from None
    return scenario


def interface(outcomes: Sequence[int], actions: Sequence[int]) -> str:
    """The numbers of outcomes and of actions, which a model and its world must share."""
    return f"{list(outcomes)} {[size for size in actions if size > 1]}"


def require_run(data: Any) -> None:
    """Refuse what does not follow the run's schema."""
    check_version(data, "run", VERSION)
    if fault := _checker(RUN)(data):
        raise ValueError(f"the run is damaged: run{fault}")
    for i, event in enumerate(data["trace"]["events"]):
        for key, value in event["values"].items():
            chance = key in ("prior", "posterior") and event["equation_id"] in _BELIEFS
            if (chance or key in _NUMERIC) and (bad := _misfits(value, chance)):
                where = f"run.trace.events[{i}].values.{key}"
                raise ValueError(f"the run is damaged: {where} cannot hold {bad[0]!r:.40}")


def require_link(data: Any) -> None:
    check_version(data, "link", VERSION)
    if fault := _checker(LINK)(data):
        raise ValueError(f"This link is damaged: link{fault}")


def _misfits(value: Any, chance: bool) -> list[Any]:
    """Whatever in an event's value is not a number, or not a probability."""
    if isinstance(value, dict):  # numbers by name, or the shape and range of a large array
        value = [item for name, item in value.items() if name != "shape"]
    if isinstance(value, list):
        return [bad for item in value for bad in _misfits(item, chance)]
    if type(value) in (int, float):
        fits = -1e-6 <= value <= 1 + 1e-6 if chance else abs(value) <= LARGEST
    else:
        fits = not chance and value in ("inf", "-inf", "nan")
    return [] if fits else [value]


def _checker(schema: Schema) -> Callable[[Any], str]:
    """A function that says where a value departs from the schema, and how; or gives ""."""
    options = schema.get("enum", [schema.get("const")]) if "type" not in schema else None
    kinds = schema.get("type", list(_TYPES))
    types = {x for kind in ([kinds] if isinstance(kinds, str) else kinds) for x in _TYPES[kind]}
    low, high = schema.get("minimum", -LARGEST), schema.get("maximum", LARGEST)
    pattern, required = schema.get("pattern"), schema.get("required", ())
    each = _checker(schema["items"]) if "items" in schema else None
    named = {key: _checker(part) for key, part in schema.get("properties", {}).items()}

    def check(value: Any) -> str:
        kind = type(value)
        if (
            kind not in types
            or (options and value not in options)
            or (kind in (int, float) and not low <= value <= high)
            or (kind is str and pattern and not re.fullmatch(pattern, value))
        ):
            return f" cannot be {value!r:.40}"
        if kind is list and each:
            for i, item in enumerate(value):
                if fault := each(item):
                    return f"[{i}]{fault}"
        elif kind is dict and named:
            for key in required:
                if key not in value:
                    return f" has no {key!r}"
            for key, item in value.items():
                if fault := named[key](item) if key in named else " is unknown":
                    return f".{key}{fault}"
        return ""

    return check
