"""Sentences that follow a run: `{{ posterior[1]:.0% }}` stands for a value or a setting."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cookbook.engine.showing import listed, number

NUMBER = re.compile(r"\{\{\s*([A-Za-z_]\w*(?:\[-?\d+\])*(?::[^{}\s]+)?)\s*\}\}")


def render_number(expression: str, names: Mapping[str, Any]) -> str:
    """The text of one expression, such as `posterior[1]:.2f`."""
    path, _, style = expression.partition(":")
    name, *indices = re.findall(r"-?\w+", path)
    try:
        value = names[name]
        for index in indices:
            value = value[int(index)]
        if isinstance(value, str):
            return format(value, style)
        return number(value, style or (".3g" if isinstance(value, float) else ""))
    except (LookupError, TypeError, ValueError) as error:
        raise ValueError(f"cannot fill in {{{{ {expression} }}}}: {error!r}") from None


def numbers_in(texts: Iterable[str], names: Mapping[str, Any]) -> dict[str, str]:
    """The text of every expression that the texts hold."""
    return {found: render_number(found, names) for text in texts for found in NUMBER.findall(text)}


@dataclass(frozen=True)
class Best:
    """The names that share the best score. In a sentence it reads "a", or "a and b"."""

    names: list[str]

    @property
    def tied(self) -> bool:
        """Whether more than one name has that score."""
        return len(self.names) > 1

    def __str__(self) -> str:
        return listed(self.names)


def best(
    names: Iterable[Any], scores: ArrayLike, lowest: bool = False, within: float = 1e-9
) -> Best:
    """Who has the highest score, or the `lowest`, so that a caption names no winner among ties.

    Scores that are `within` this distance of the best count as equal to it.
    """
    signed = np.asarray(scores, float) * (-1 if lowest else 1)
    ahead = signed >= np.nanmax(signed) - within
    return Best([str(name) for name, leads in zip(names, ahead, strict=True) if leads])
