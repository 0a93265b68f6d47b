"""What the registry knows about one equation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

Relation = Literal["as printed", "reconstructed", "corrected", "extension"]


class Symbol(NamedTuple):
    """A symbol of a formula. `key` names its value in the equation's trace events."""

    latex: str
    meaning: str
    key: str = ""


@dataclass(frozen=True, kw_only=True)
class Equation:
    r"""One record.

    Attributes:
        id: Its address on the site, and its name in recipes and traces.
        number: The book's number, such as "2.5" or "Box 8.2". Empty where the book has none.
        title: A few words.
        chapter: The chapter, 1 to 10, that it serves, also where an appendix prints it.
        section: The book's section, such as "2.6" or "B.2.1".
        latex: The formula. `\q{prior}{P(x)}` gives a term its quantity's colour.
        meaning: Markdown: what it says, and when to use it.
        symbols: Every symbol of the formula.
        needs: Ids of the equations that it builds on.
        relation: How it stands to the printed book.
        note: Markdown: what differs from the book, unless it is as printed.
        implementation: The function that computes it, and that the engine calls.
        fused: A faster function that the engine calls in its place, where there is one. The page
            shows both, and a property test holds them equal.
        check: Takes the implementation, and compares it with an independent route.
    """

    id: str
    number: str
    title: str
    chapter: int
    section: str
    latex: str
    meaning: str
    symbols: Sequence[Symbol]
    needs: Sequence[str] = ()
    relation: Relation = "as printed"
    note: str = ""
    implementation: Callable[..., Any] | None = None
    fused: Callable[..., Any] | None = None
    check: Callable[[Any], None] | None = None


class CheckFailed(ValueError):
    """An implementation disagrees with its independent check."""


def agree(got: ArrayLike, expected: ArrayLike, tolerance: float = 1e-9) -> None:
    """Raise `CheckFailed` unless the two have one shape and agree to an absolute tolerance."""
    same_shape = np.shape(got) == np.shape(expected)
    if not (same_shape and np.allclose(got, expected, rtol=0, atol=tolerance)):
        raise CheckFailed(f"got {got!s}, expected {expected!s} to within {tolerance:g}")


def require(condition: bool | np.bool_, what: str) -> None:
    """Raise `CheckFailed` unless the condition holds."""
    if not condition:
        raise CheckFailed(f"expected that {what}")
