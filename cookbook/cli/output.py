"""Results on standard output."""

import codecs
import io
import json
import sys
import unicodedata
from collections.abc import Sequence
from typing import Any

PLAINER = {"−": "-", "∞": "inf", "→": "->", "←": "<-", "≈": "~", "≤": "<=", "≥": ">=", "‖": "||"}


def spell_out_what_cannot_be_printed() -> None:
    """A Windows pipe has no γ, and an old terminal no é. Neither may stop a command."""
    codecs.register_error("spelled-out", _spelled_out)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="spelled-out")


def _spelled_out(error: Any) -> tuple[str, int]:
    letter = error.object[error.start]
    family, _, name = unicodedata.name(letter, "").lower().partition(" letter ")
    if family.startswith("greek"):
        letter = name.title() if "capital" in family else name
    text = PLAINER.get(letter) or unicodedata.normalize("NFKC", letter)
    return text.encode("ascii", "backslashreplace").decode(), error.start + 1


def print_json(data: Any) -> None:
    print(json.dumps(data, indent=2, allow_nan=False))


def print_table(rows: Sequence[Sequence[Any]], indent: str = "") -> None:
    """Rows in aligned columns, with the minus sign that other programs read as a number's."""
    rows = [[str(cell).replace("−", "-") for cell in row] for row in rows]
    widths = [max(len(cell) for cell in column) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (cell.ljust(width) for cell, width in zip(row, widths, strict=True))
        print(indent + "  ".join(cells).rstrip())
