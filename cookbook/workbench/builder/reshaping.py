"""What a change in a model's structure does to its world's extras and to its agent's settings."""

from collections.abc import Callable

import numpy as np

from cookbook.workbench import rates
from cookbook.workbench.builder import controls
from cookbook.workbench.builder.design import Design
from cookbook.workbench.files import Data

OPERATIONS: dict[str, Callable[..., Design]] = {
    "rename": Design.rename,
    "relabel": Design.relabel,
    "depend": Design.depend,
    "add": Design.add,
    "remove": Design.remove,
    "share": controls.share,
    "move": controls.move,
    "add_control": controls.add_control,
    "remove_control": controls.remove_control,
}


def _moved(old: list[Data], new: list[Data], kind: str) -> bool:
    """Whether any value of the old variables has come, gone or changed its place."""
    pairs = [(x[kind], y[kind]) for x, y in zip(old, new, strict=False)]
    return len(old) > len(new) or any(
        len(x) != len(y) or any(a != b and a in y for a, b in zip(x, y, strict=True))
        for x, y in pairs
    )


def extras_after(extras: Data, old: Design, new: Design) -> Data:
    """A map and stopping states last while the states do, and changes while every axis does."""
    if _moved(old.factors, new.factors, "states"):
        return {}
    same = old.tables.keys() == new.tables.keys() and all(
        len(old.axes(key)) == len(new.axes(key))
        and not any(
            _moved([{"values": old.labels(was)}], [{"values": new.labels(now)}], "values")
            for was, now in zip(old.axes(key), new.axes(key), strict=True)
        )
        for key in old.tables
    )
    return {name: value for name, value in extras.items() if same or name != "changes"}


def agent_after(agent: Data, old: Design, new: Design) -> Data:
    """Rates and listed policies stay with the names that they were given for."""
    agent, before, after = dict(agent), old.write(), new.write()
    learning = agent.pop("learning", None)
    if learning and rates.learned(after):
        agent["learning"] = learning | {
            name: rates.carried(learning[name], before, after, default)
            for name, default in rates.DEFAULTS.items()
            if name in learning
        }
        if "a" not in after:
            agent["learning"].pop("expected_log", None)
    was, now = old.group("actions"), new.group("actions")
    if agent.get("policies") is not None and was != now:
        policies = np.array(agent["policies"])
        if policies.dtype.kind == "i" and policies.ndim in (2, 3):
            agent["policies"] = _policies_after(policies, was, now)
    return agent


def _policies_after(policies: np.ndarray, old: list[Data], new: list[Data]) -> list[object]:
    """Without those that use an action that has gone. A new control takes its first action."""
    if policies.ndim == 2:  # only one control had a choice
        policies = policies[..., None] * [len(x["actions"]) > 1 for x in old]
    found = np.zeros((*policies.shape[:2], len(new)), dtype=int)
    for c, place in enumerate(rates.origins([x["name"] for x in old], [x["name"] for x in new])):
        if place >= 0:
            now = {
                was: u
                for u, was in enumerate(rates.origins(old[place]["actions"], new[c]["actions"]))
            }
            found[..., c] = [[now.get(u, -1) for u in row] for row in policies[..., place].tolist()]
    return found[(found >= 0).all(axis=(1, 2))].tolist()
