"""The JSON Schemas of the two file formats. The run's keeps to the keywords that `files` checks."""

from typing import Any

Schema = dict[str, Any]
DIALECT = "https://json-schema.org/draft/2020-12/schema"


def _record(required: Schema, **optional: Schema) -> Schema:
    return {
        "type": "object",
        "properties": required | optional,
        "required": list(required),
        "additionalProperties": False,
    }


def _list(items: Schema) -> Schema:
    return {"type": "array", "items": items}


def _or_null(schema: Schema) -> Schema:
    kinds = schema["type"]
    return schema | {"type": [*([kinds] if isinstance(kinds, str) else kinds), "null"]}


TEXT: Schema = {"type": "string"}
SWITCH: Schema = {"type": "boolean"}
MAPPING: Schema = {"type": "object"}
COUNT: Schema = {"type": "integer", "minimum": 0, "maximum": 2**53 - 1}
NUMBER: Schema = {"type": ["number", "string"], "pattern": "^(-?inf|nan)$"}
CHANCE: Schema = {"type": "number", "minimum": 0, "maximum": 1.000001}
TERMS = "risk", "ambiguity", "information_gain", "pragmatic_value", "novelty", "state_value"

_NAMES = _or_null(_list(TEXT))
_FACTORS = _list({"type": ["integer", "string"]})
_ARRAY: Schema = {"$ref": "#/$defs/array"}
_ARRAYS = _or_null(_list(_ARRAY))
_MODEL = _record(
    {},
    factors=_list(
        _record(
            {"name": TEXT}, states=_NAMES, actions=_NAMES, moved_by=_FACTORS, depends_on=_FACTORS
        )
    ),
    controls=_list(_record({"name": TEXT}, actions=_NAMES)),
    modalities=_list(_record({"name": TEXT}, outcomes=_NAMES, depends_on=_FACTORS)),
    **dict.fromkeys(("A", "B", "C", "D", "a", "b", "c", "d", "log_C", "state_log_C"), _ARRAYS),
    E=_ARRAY,
    e=_ARRAY,
) | {"anyOf": [{"required": ["A"]}, {"required": ["a"]}]}
_STATE: Schema = {"type": ["integer", "string"]}
_CHANGE = _record(
    {}, step=COUNT, trial=COUNT, A=_ARRAYS, B=_ARRAYS, D=_ARRAYS, state=_list(_or_null(_STATE))
)
_WORLD = _record(
    {"process": {"$ref": "#/$defs/model"}},
    changes=_list(_CHANGE),
    stop=_list(_list(_STATE)),
    layout=_or_null(MAPPING),
)
_NUMBERS: Schema = {"$ref": "#/$defs/numbers"}

MODEL: Schema = {
    "$schema": DIALECT,
    "title": "Active Inference Cookbook model file",
    **_record(
        {"version": {"const": 1}, "model": {"$ref": "#/$defs/model"}},
        world=_or_null(_WORLD),
        agent=MAPPING,
        steps=COUNT,
        trials=COUNT | {"minimum": 1},
        seed=COUNT,
    ),
    "$defs": {
        "model": _MODEL,
        "numbers": _list({"anyOf": [NUMBER, _NUMBERS]}),
        "array": {"anyOf": [{"type": "null"}, _NUMBERS, _record({"per_agent": _NUMBERS})]},
    },
}

_POLICY = _record(
    {"actions": _list(_list(COUNT)), "probability": CHANCE, **dict.fromkeys(("G", *TERMS), NUMBER)}
)
_AGENT = _record(
    {
        "state": _list(COUNT),
        "observation": _list(_or_null(COUNT)),
        "beliefs": _list(_list(CHANCE)),
        **dict.fromkeys(("F", "complexity", "accuracy"), NUMBER),
        "active": SWITCH,
        "policies": _list(_POLICY),
        "action": _or_null(_list(COUNT)),
    },
    soft=_list(_or_null(_list({"type": "number", "minimum": 0}))),
)
_STEP = _record(
    {
        "trial": COUNT,
        "time": COUNT,
        "chosen": _list({"enum": ["observation", "action"]}),
        "agents": _list(_AGENT),
    }
)
_EVENT = _record(
    {
        **dict.fromkeys(("equation_id", "trace_id", "bundle_id", "agent"), TEXT),
        **dict.fromkeys(("span_id", "world_run_id", "step"), COUNT),
        "values": MAPPING,
    },
    trial=COUNT,
)
_RECIPE = _record(
    {
        "title": TEXT,
        "edited": SWITCH,
        "recipe": TEXT | {"pattern": "^[a-z0-9-]+$"},
        "seed": COUNT,
        "dials": MAPPING,
        "values": MAPPING,
        "claims": _list(_record({"text": TEXT, "holds": SWITCH})),
    }
)

_ORIGIN = _record(
    {}, card=_record({"seed": COUNT, "drawn": COUNT}), world=_record({"name": TEXT, "id": TEXT})
)

# What a copied link holds. Each step is what was chosen by hand at it.
LINK = _record(
    {"version": {"const": 1}, "name": TEXT, "scenario": MAPPING, "origin": _ORIGIN},
    steps=_list(_record({}, observation={"type": "array"}, action=_list(COUNT))),
)

RUN: Schema = {
    "$schema": DIALECT,
    "title": "Active Inference Cookbook run file",
    **_record(
        {
            "format": {"const": "cookbook-run"},
            "version": {"const": 1},
            "name": TEXT,
            "recipe": _or_null(_RECIPE),
            "scenario": _or_null(MAPPING),
            "steps": _list(_STEP),
            "checkpoint": _or_null(MAPPING),
            "trace": _record({"dropped": COUNT, "events": _list(_EVENT)}),
        },
        origin=_ORIGIN,
    ),
}
