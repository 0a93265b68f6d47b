"""The settings of a scenario that Builder and Labs offer as a form, on a model file's data."""

from typing import Any, NamedTuple

from cookbook.workbench.files import Data, dumps


def number(text: str) -> float:
    """A number as someone types it, such as 0.98, 98%, 1/3 or -inf."""
    cleaned = text.strip().replace("−", "-").replace("∞", "inf")
    top, slash, bottom = cleaned.removesuffix("%").partition("/")
    try:
        value = float(top) / (float(bottom) if slash else 1) / (100 if "%" in cleaned else 1)
    except (ValueError, ZeroDivisionError):
        value = float("nan")
    if value != value:
        raise ValueError(f"{text!r:.40} is not a number: write it as 0.25, 25% or 1/4")
    return value


class Setting(NamedTuple):
    """`place` is the path to the mapping that holds it. `options` are by their labels."""

    label: str
    default: Any
    place: tuple[str, ...] = ("agent",)
    options: dict[str, Any] | None = None


_OBJECTIVES = {
    "information and preferences": None,
    "preferences alone": {"pragmatic_value": 1, "state_value": 1},
    "information alone": {"information_gain": 1, "novelty": 1},
}
_PLANNERS = {
    "afresh at each step": None,
    "sophisticated": {"kind": "sophisticated"},
    "whole trial": {"kind": "whole-trial"},
}
_SELECTIONS = {"the best policy": "greedy", "the likeliest move": "marginal", "a draw": "sample"}

SETTINGS = {
    "depth": Setting("Steps planned ahead", 1),
    "gamma": Setting("Policy precision γ", 1.0),
    "terms": Setting("It seeks", None, options=_OBJECTIVES),
    "planner": Setting("Planning", None, options=_PLANNERS),
    "select": Setting("It acts on", "greedy", options=_SELECTIONS),
    "rate": Setting("Learning rate", 1.0, ("agent", "learning")),
    "forgetting": Setting("Forgetting", 0.0, ("agent", "learning")),
    "steps": Setting("Actions in a trial", 10, ()),
    "trials": Setting("Trials", 1, ()),
    "seed": Setting("Seed", 0, ()),
}


def learns(model: Data) -> bool:
    return any(name in model for name in "abde")


def _value(data: Data, name: str) -> Any:
    for key in SETTINGS[name].place:
        data = data.get(key) or {}
    if name == "depth" and data.get("policies"):
        return data.get(name) or len(data["policies"][0])
    return SETTINGS[name].default if data.get(name) is None else data[name]


def form(data: Data) -> list[Data]:
    """Each field, and then each setting that has none and can only be removed."""
    found: list[Data] = []
    for name, setting in SETTINGS.items():
        if "learning" in setting.place and not learns(data["model"]):
            continue
        value = _value(data, name)
        text = f"{value:.12g}" if isinstance(value, float) else dumps(value)
        field: Data = {"name": name, "label": setting.label, "value": text}
        if options := setting.options:
            field["value"] = next((k for k, option in options.items() if option == value), text)
            field["options"] = list(dict.fromkeys([*options, field["value"]]))
        found.append(field)
    for name, value in data["agent"].items():
        if name not in (*SETTINGS, "learning"):
            found.append({"name": name, "label": name, "value": dumps(value), "extra": True})
    return found


def changed(data: Data, name: str, text: str) -> Data:
    """A copy with one setting as typed. The engine judges whether the value will do."""
    if name not in SETTINGS:
        return data | {"agent": {k: v for k, v in data["agent"].items() if k != name}}
    setting = SETTINGS[name]
    if setting.options:
        value = setting.options.get(text, _value(data, name))
    else:
        value = number(text)
        if abs(value) == float("inf"):
            raise ValueError(f"{setting.label} must be finite")
        value = int(value) if type(setting.default) is int and value.is_integer() else value
    if not setting.place:
        return data | {name: value}
    agent = dict(data["agent"])
    if "learning" in setting.place:
        agent["learning"] = (agent.get("learning") or {"kind": "dirichlet"}) | {name: value}
    else:
        agent[name] = value
    return data | {"agent": {key: item for key, item in agent.items() if item is not None}}
