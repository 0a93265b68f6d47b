"""Actions that belong to controls and not to factors, so that one can move several factors."""

from dataclasses import replace

import numpy as np

from cookbook.workbench.builder.design import Design
from cookbook.workbench.builder.tables import Table
from cookbook.workbench.files import Data


def _without(item: Data, key: str) -> Data:
    return {name: value for name, value in item.items() if name != key}


def share(design: Design) -> Design:
    """Make each factor's actions a control. No array changes."""
    steered = [f for f, factor in enumerate(design.factors) if len(factor["actions"]) > 1]
    controls = [{key: design.factors[f][key] for key in ("name", "actions")} for f in steered]
    factors = [
        _without(factor, "actions") | {"moved_by": [steered.index(f)] if f in steered else []}
        for f, factor in enumerate(design.factors)
    ]
    if not controls:
        raise ValueError("first give one factor some actions, which the others can then share")
    return replace(design, factors=factors, controls=controls)


def move(design: Design, i: int, control: int, on: bool) -> Design:
    """Give a factor's B an axis for a control, or average that axis away."""
    old = design.factors[i]["moved_by"]
    if on == (control in old):
        return design
    new = [*old, control] if on else [c for c in old if c != control]
    result = design.described("states", i, moved_by=new)
    if ("B", i) not in design.tables:
        return result
    form, values, typed = design.tables["B", i]
    if on:
        shape = result.plain(("B", i)).values.shape
        values, typed = (
            np.broadcast_to(x[..., None] if old else x, shape).copy() for x in (values, typed)
        )
    else:
        axis = old.index(control) - len(old)
        values = values.mean(axis, keepdims=not new)
        typed = np.asarray(typed.all(axis, keepdims=not new))
    return result.with_table(("B", i), Table(form, values, typed))


def add_control(design: Design) -> Design:
    """A new control, which at first moves the first factor."""
    control = {"name": design.fresh_name("actions", "control"), "actions": ["stay", "go"]}
    return move(
        replace(design, controls=[*design.controls, control]), 0, len(design.controls), True
    )


def remove_control(design: Design, i: int) -> Design:
    for f in range(len(design.factors)):
        design = move(design, f, i, False)
    controls = [control for c, control in enumerate(design.controls) if c != i]
    factors = [
        x | {"moved_by": [c - (c > i) for c in x["moved_by"]]}
        if controls
        else _without(x, "moved_by") | {"actions": ["0"]}
        for x in design.factors
    ]
    return replace(design, factors=factors, controls=controls)


def require_used(design: Design) -> None:
    for c, control in enumerate(design.controls):
        if not any(c in factor["moved_by"] for factor in design.factors):
            raise ValueError(
                f"The control “{control['name']}” moves no factor. Choose one for it, or remove it."
            )
