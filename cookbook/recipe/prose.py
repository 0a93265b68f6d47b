"""Sentences that follow a run: `{{ posterior[1]:.0% }}` stands for a value or a setting."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from cookbook.engine.showing import number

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
