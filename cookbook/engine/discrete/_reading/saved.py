"""A model's arguments as JSON data, and back.

Factors and modalities are lists of records, since JavaScript reorders the keys of an object.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from cookbook.engine import checks
from cookbook.engine.discrete._reading.arguments import CHECKS
from cookbook.engine.discrete._reading.names import check_labels
from cookbook.engine.plain import fields, plain

FACTOR = ("name", "states", "actions", "depends_on")
MOVED_FACTOR = ("name", "states", "moved_by", "depends_on")
CONTROL = ("name", "actions")
MODALITY = ("name", "outcomes", "depends_on")


def to_dict(given: Mapping[str, Any]) -> dict[str, Any]:
    """The saved form of a full set of arguments."""

    def records(keys: Sequence[str], *columns: Any) -> list[dict[str, Any]]:
        return [dict(zip(keys, row, strict=True)) for row in zip(*columns, strict=True)]

    states, outcomes, actions = given["states"], given["outcomes"], given["actions"].values()
    movers = given["B_action_dependencies"]
    keys, third = (FACTOR, actions) if movers is None else (MOVED_FACTOR, movers)
    data = {
        "factors": records(keys, states, states.values(), third, given["B_dependencies"]),
        "modalities": records(MODALITY, outcomes, outcomes.values(), given["A_dependencies"]),
    }
    if movers is not None:
        data["controls"] = records(CONTROL, given["actions"], actions)
    return plain(data | {name: to_plain(given[name]) for name in CHECKS if name in given})


def from_dict(data: Any) -> dict[str, Any]:
    """The arguments that `to_dict` described."""
    given = fields(data, "the model", (), ("factors", "modalities", "controls", *CHECKS))
    controls = _records(given.pop("controls", None), "actions", CONTROL)
    factors = _records(given.pop("factors", None), "states", MOVED_FACTOR if controls else FACTOR)
    modalities = _records(given.pop("modalities", None), "outcomes", MODALITY)
    found = {name: from_plain(name, value) for name, value in given.items()}
    if factors:
        found["states"] = {x["name"]: x.get("states") for x in factors}
        found["actions"] = {x["name"]: x.get("actions") for x in factors}
        found["B_dependencies"] = [x.get("depends_on", [f]) for f, x in enumerate(factors)]
    if controls:
        found["actions"] = {x["name"]: x.get("actions") for x in controls}
        found["B_action_dependencies"] = [x.get("moved_by", []) for x in factors]
    if modalities:
        found["outcomes"] = {x["name"]: x.get("outcomes") for x in modalities}
    if any("depends_on" in x for x in modalities):
        found["A_dependencies"] = [x.get("depends_on", range(len(factors))) for x in modalities]
    return found


def _records(items: Any, argument: str, keys: Sequence[str]) -> list[dict[str, Any]]:
    if not isinstance(items, list | None):
        raise checks.ModelError(f"the descriptions of {argument} must be a list", argument)
    found = [fields(x, f"{argument}[{i}]", keys[:1], keys[1:]) for i, x in enumerate(items or [])]
    check_labels(argument, None, [record["name"] for record in found], len(found))
    return found


def to_plain(value: Any) -> Any:
    """An array, or a list of them, with each that is per agent marked as such."""
    if isinstance(value, checks.PerAgent):
        return {"per_agent": value.values}
    return [to_plain(item) for item in value] if isinstance(value, list | tuple) else value


def from_plain(name: str, value: Any) -> Any:
    """A saved argument, with each array that is marked as per agent wrapped again."""
    if isinstance(value, Mapping):
        return checks.PerAgent(fields(value, name, ["per_agent"])["per_agent"])
    if isinstance(value, list) and name not in ("E", "e"):
        return [from_plain(name, item) if isinstance(item, Mapping) else item for item in value]
    return value
