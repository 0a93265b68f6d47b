"""Collect the records, and compute each one's verification status."""

import importlib
import pkgutil
import re
from functools import cache
from typing import Literal

from cookbook.engine.trace import untraced
from cookbook.equations import records
from cookbook.equations.record import CheckFailed, Equation

Status = Literal["verified", "scaffolded"]


def _book_order(equation: Equation) -> tuple[int, int, list[int], str]:
    """By chapter; within it the chapter's own numbers, then boxes, appendices and extensions."""
    kinds = (r"\d", "Box", r"[AB]\.", "")
    kind = next(i for i, start in enumerate(kinds) if re.match(start, equation.number))
    digits = [int(n) for n in re.findall(r"\d+", equation.number)]
    return equation.chapter, kind, digits, equation.id


@cache
def registry() -> dict[str, Equation]:
    """Every record by id, in the book's order."""
    found: dict[str, Equation] = {}
    for module in pkgutil.iter_modules(records.__path__, f"{records.__name__}."):
        for equation in importlib.import_module(module.name).EQUATIONS:
            if found.setdefault(equation.id, equation) is not equation:
                raise ValueError(f"two equations have the id {equation.id!r}")
    return {equation.id: equation for equation in sorted(found.values(), key=_book_order)}


def verification_status(equation: Equation) -> Status:
    """Run the equation's check. One that fails raises `CheckFailed`, which stops a build."""
    if equation.implementation is None or equation.check is None:
        return "scaffolded"
    try:
        with untraced():
            equation.check(equation.implementation)
    except CheckFailed as failure:
        raise CheckFailed(f"equation {equation.id!r} fails its check: {failure}") from failure
    return "verified"
