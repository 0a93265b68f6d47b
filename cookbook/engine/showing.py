"""Numbers, lists and tables as a person reads them, in a sentence, a terminal or a notebook."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

SHOWN_ROWS = 30
SHOWN_COLUMNS = 16

_NEGATIVE_ZERO = re.compile(r"(?<![\w.)%])[-−](?=0(?:\.0+)?(?!\.?\d|\w))")
_MINUS = re.compile(r"(?<![\w.)%])-(?=\d)")


def number(value: Any, style: str = ".3g") -> str:
    """A number in a Python format style, with a true minus sign and never a negative zero."""
    text = format(value, style)
    if "nan" in text:
        return "n/a"
    return re.sub(r"^-(?=[0.%]*$)", "", text).replace("-", "−").replace("inf", "∞")


def typeset(sentence: str) -> str:
    """Give the numbers already written in a sentence the signs that `number` would."""
    return _MINUS.sub("−", _NEGATIVE_ZERO.sub("", sentence))


def listed(words: Iterable[Any], last: str = "and") -> str:
    """The words as they stand in a sentence: "a", "a and b", or "a, b and c"."""
    *before, final = [str(word) for word in words] or [""]
    return f"{', '.join(before)} {last} {final}" if before else final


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


class Table(NamedTuple):
    """A titled table. The first cell of each row names the row, and a long table is cut short."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Any]]

    def _cells(self) -> list[list[str]]:
        cells = [
            [number(c) if isinstance(c, float | np.floating) else str(c) for c in shown]
            + ["…"] * (len(row) > len(shown))
            for row in (self.header, *self.rows[:SHOWN_ROWS])
            for shown in [row[: SHOWN_COLUMNS + 1]]
        ]
        if len(self.rows) > SHOWN_ROWS:
            cells.append([f"… {len(self.rows):,} in all"] + [""] * (len(cells[0]) - 1))
        return cells

    def __repr__(self) -> str:
        cells = self._cells()
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        lines = [
            "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip()
            for row in cells
        ]
        return "\n".join([self.title, *lines])

    def _repr_html_(self) -> str:
        header, *rows = [[escape(cell) for cell in row] for row in self._cells()]
        head = "".join(f'<th scope="col">{cell}</th>' for cell in header)
        body = "".join(
            f'<tr><th scope="row">{name}</th>{"".join(f"<td>{c}</td>" for c in cells)}</tr>'
            for name, *cells in rows
        )
        return (
            f'<table><caption style="caption-side:top;text-align:left">{escape(self.title)}'
            f"</caption><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
        )


def as_html(summary: str, tables: Iterable[Table]) -> str:
    """What an object's `_repr_html_` returns: one line about it, and then its tables."""
    return f"<p>{escape(summary)}</p>" + "".join(table._repr_html_() for table in tables)


def as_text(summary: str, tables: Iterable[Table]) -> str:
    """The same for its `__repr__`."""
    return "\n\n".join([summary, *map(repr, tables)])
