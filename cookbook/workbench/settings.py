"""The settings of a scenario that Builder and Labs offer as a form, on a model file's data."""

from typing import Any, NamedTuple

from cookbook.workbench import rates
from cookbook.workbench.files import Data
from cookbook.workbench.origin import meant_seed, shown_seed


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
    "alpha": Setting("Precision of the draw α", None),
    "horizon": Setting("Horizon, if it has one", None),
    "steps": Setting("Actions in a trial", 10, ()),
    "trials": Setting("Trials", 1, ()),
    "seed": Setting("Seed", 0, ()),
}


RATES = {"rate": "Learning rate", "forgetting": "Forgetting"}
MAX_ROWS = 16  # with more outcomes than this, an array's rates are set together


def _value(data: Data, name: str) -> Any:
    for key in SETTINGS[name].place:
        data = data.get(key) or {}
    if name == "depth" and data.get("policies"):
        return data.get(name) or len(data["policies"][0])
    return SETTINGS[name].default if data.get(name) is None else data[name]


def _text(value: Any) -> str:
    """A setting as it is typed, or in words if it cannot be."""
    if isinstance(value, dict):
        return ", ".join(
            f"{key} {_text(x)}".replace("_", " ").removeprefix("kind ") for key, x in value.items()
        )
    if isinstance(value, list):
        return ", ".join(map(_text, value))
    return f"{value:.12g}" if isinstance(value, float) else "" if value is None else str(value)


def _policies(data: Data) -> str:
    """The policies that a file lists, by the names of their actions."""
    controls = data["model"].get("controls") or data["model"]["factors"]
    steered = [
        (c, dict(enumerate(x["actions"]))) for c, x in enumerate(controls) if x["actions"][1:]
    ]

    def named(move: Any) -> str:
        each = dict(enumerate(move)) if isinstance(move, list) else {c: move for c, _ in steered}
        return " + ".join(str(labels.get(each.get(c, 0), each.get(c))) for c, labels in steered)

    return "; ".join(" → ".join(map(named, policy)) for policy in data["agent"]["policies"])


def _rate_fields(data: Data) -> list[Data]:
    """A field for all that is learned, and then for each array and each of its rows.

    A field is `telling` if it says something that the field above it does not.
    """
    arrays, learning = rates.learned(data["model"]), data["agent"].get("learning") or {}
    found: list[Data] = []

    def field(name: str, label: str, values: list[Any], **more: Any) -> None:
        same = rates.alike(values)
        hint = {} if same else {"hint": "These differ. A number here sets them all."}
        found.append(
            {"name": name, "label": label, "value": _text(values[0]) * same, **hint, **more}
        )

    for name, label in RATES.items() if arrays else ():
        default = rates.DEFAULTS[name]
        each = [rates.spread(learning.get(name, default), array, default) for array in arrays]
        field(name, label, every := [rate for rows in each for rate in rows])
        for array, rows in zip(arrays, each, strict=True):
            group, own = (
                f"Learning {array.letter.upper()} for {array.name}",
                f"{name} {array.letter} {array.number}",
            )
            field(own, f"{label} for all of it", rows, group=group, telling=not rates.alike(every))
            for r, row in enumerate(array.rows if 1 < len(rows) <= MAX_ROWS else ()):
                field(
                    f"{own} {r}",
                    f"{label} for “{row}”",
                    [rows[r]],
                    group=group,
                    telling=not rates.alike(rows),
                )
    # Each rate of learning is followed by its rate of forgetting.
    half = len(found) // 2
    return [x for pair in zip(found[:half], found[half:], strict=True) for x in pair]


def form(data: Data, origin: Data) -> list[Data]:
    """Each field, and then each setting that has none and can only be removed."""
    found: list[Data] = []
    for name, setting in SETTINGS.items():
        value = _value(data, name)
        if name == "alpha" and value is None and _value(data, "select") != "sample":
            continue
        field: Data = {"name": name, "label": setting.label, "value": _text(value)}
        if name == "seed" and (seed := shown_seed(value, origin)) != value:
            hint = f"This is the card's seed. The recipe turns it into {value}, which a file holds."
            field |= {"value": str(seed), "hint": hint}
        if options := setting.options:
            field["value"] = next((k for k, x in options.items() if x == value), field["value"])
            field["options"] = list(dict.fromkeys([*options, field["value"]]))
        found.append(field)
    found += _rate_fields(data)
    for name, value in data["agent"].items():
        if name not in (*SETTINGS, "learning") and value is not None:
            text = _policies(data) if name == "policies" else _text(value)
            found.append({"name": name, "label": name, "value": text, "extra": True})
    return found


def _finite(label: str, text: str) -> float:
    if abs(value := number(text)) == float("inf"):
        raise ValueError(f"{label} must be finite")
    return value


def _with_rate(data: Data, text: str, name: str, *place: str) -> Data:
    """`place` narrows it to an array's letter and number, and then to a row."""
    learning = data["agent"].get("learning") or {"kind": "dirichlet"}
    arrays, default, value = (
        rates.learned(data["model"]),
        rates.DEFAULTS[name],
        _finite(RATES[name], text),
    )
    each = [
        [
            value if (array.letter, str(array.number), str(r))[: len(place)] == place else rate
            for r, rate in enumerate(rates.spread(learning.get(name, default), array, default))
        ]
        for array in arrays
    ]
    learning = learning | {name: rates.gathered(arrays, each)}
    return data | {"agent": data["agent"] | {"learning": learning}}


def changed(data: Data, name: str, text: str, origin: Data) -> Data:
    """A copy with one setting as typed. The engine judges whether the value will do."""
    if name.split()[0] in RATES:
        return _with_rate(data, text, *name.split())
    setting, value = SETTINGS.get(name), None
    if setting and setting.options:
        value = setting.options.get(text, _value(data, name))
    elif setting and (text.strip() or setting.default is not None):
        value = _finite(setting.label, text)
        value = int(value) if type(setting.default) is not float and value.is_integer() else value
        if not setting.place:
            return data | {name: meant_seed(value, origin) if name == "seed" else value}
    agent = data["agent"] | {name: value}
    return data | {"agent": {key: item for key, item in agent.items() if item is not None}}
