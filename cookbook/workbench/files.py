"""Read and write model files and run files. Whatever is wrong with one is a ValueError."""

import json
import re
from collections.abc import Sequence
from typing import Any

from cookbook.engine.plain import check_version, fields
from cookbook.workbench.schemas import RUN, Schema
from cookbook.worlds import Scenario

Data = dict[str, Any]

FORMAT, VERSION = "cookbook-run", 1
MAX_BYTES = 64_000_000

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
    try:
        _conform(data, RUN, "run")
    except ValueError as error:
        raise ValueError(f"the run is damaged: {error}") from None


def _conform(value: Any, schema: Schema, place: str) -> None:
    if not _fits(value, schema):
        raise ValueError(f"{place} cannot be {value!r:.40}")
    if type(value) is list and "items" in schema:
        for i, item in enumerate(value):
            _conform(item, schema["items"], f"{place}[{i}]")
    elif type(value) is dict and "properties" in schema:
        for key, item in fields(value, place, schema["required"], schema["properties"]).items():
            _conform(item, schema["properties"][key], f"{place}.{key}")


def _fits(value: Any, schema: Schema) -> bool:
    if "type" not in schema:
        return value in (schema.get("enum") or [schema["const"]])
    kinds = [schema["type"]] if isinstance(schema["type"], str) else schema["type"]
    if not any(type(value) in _TYPES[kind] for kind in kinds):
        return False
    if type(value) is int:
        return schema.get("minimum", -1e308) <= value <= schema.get("maximum", 1e308)
    return not (type(value) is str and "pattern" in schema) or bool(
        re.search(schema["pattern"], value)
    )
