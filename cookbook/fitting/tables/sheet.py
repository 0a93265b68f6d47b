"""One table of text, which knows where each of its cells came from."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from cookbook.fitting.study import MAX_TRIALS

MAX_BYTES = 200_000_000
HEAD = 50  # the rows in which to look for a header
SUBJECT_COLUMNS = ("subject", "participant_id", "participant", "subject_id", "subjID")
BLANKS = frozenset({"", "na", "n/a", "nan", "null", "#n/a", "<na>"})


class File(NamedTuple):
    """A table that is already in memory."""

    name: str
    data: bytes


@dataclass(frozen=True)
class Sheet:
    name: str
    header: list[str]
    rows: list[list[str]]
    lines: list[int]  # each row's number, as a spreadsheet shows it

    def find(self, *names: str) -> int | None:
        """The first of these columns that is there. Case, spaces and underscores do not count."""
        for name in names:
            found = [i for i, title in enumerate(self.header) if fold(title) == fold(name)]
            if len(found) > 1:
                columns = " and ".join(str(i + 1) for i in found)
                raise ValueError(f"{self.name}: columns {columns} are both called {name!r}")
            if found:
                return found[0]
        return None

    def require(self, name: str, option: str) -> int:
        if (column := self.find(name)) is None:
            raise ValueError(
                f"{self.name} has no column {name!r}; it has {listed(self.header)}. "
                f"Name the right one with {option}."
            )
        return column

    def cells(self, column: int) -> list[str]:
        for row, cells in enumerate(self.rows):
            if len(cells) <= column:
                raise ValueError(f"{self.place(row, column)}: the row ends before this column")
        return [cells[column].strip() for cells in self.rows]

    def place(self, row: int, column: int) -> str:
        return f"{self.name}, row {self.lines[row]}, column {self.header[column]!r}"


def fold(name: str) -> str:
    return re.sub(r"[\s_-]+", "", name).casefold()


def is_blank(cell: str) -> bool:
    return cell.strip().casefold() in BLANKS


def listed(values: Iterable[str], most: int = 12) -> str:
    """Quote values for a message."""
    values = list(values)
    more = f" and {len(values) - most} more" if len(values) > most else ""
    return ", ".join(map(repr, values[:most])) + more


def number(cell: str) -> float | None:
    """The cell's value, with a point or a comma before the decimals; None if it is not a number."""
    text = cell.replace("−", "-").replace(",", ".")
    return float(text) if re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", text) else None


def load(source: str | Path | File) -> File:
    if isinstance(source, File):
        return source
    _refuse_if_large(str(source), Path(source).stat().st_size)
    return File(str(source), Path(source).read_bytes())


def parse(file: File, expected: Sequence[str] = ()) -> Sheet:
    """Split a file on commas, semicolons or tabs, past any title and blank rows.

    The header is the first row to name an expected column, or else the first that is mostly full.
    """
    _refuse_if_large(file.name, len(file.data))
    try:
        text = file.data.decode("utf-8-sig")
        delimiter = max("\t;,", key=lambda mark: _width(text[:1_000_000], mark))
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
        filled = ((line, row) for line, row in enumerate(reader, 1) if "".join(row).strip())
        rows = list(islice(filled, MAX_TRIALS + HEAD + 1))
    except UnicodeDecodeError as error:
        line = file.data.count(b"\n", 0, error.start) + 1
        raise ValueError(f"{file.name}, row {line}: not UTF-8 text. Save as CSV UTF-8.") from None
    except csv.Error as error:
        raise ValueError(f"{file.name} cannot be read as a table: {error}") from None
    if len(rows) > MAX_TRIALS + HEAD:
        raise ValueError(f"{file.name} has more rows than the limit of {MAX_TRIALS:,} trials")
    if len(rows) < 2:
        raise ValueError(f"{file.name} needs a header row and at least one row of data")
    top = _header_row([row for _, row in rows[:HEAD]], expected)
    header = [cell.strip() for cell in rows[top][1]]
    body = [(line, row) for line, row in rows[top + 1 :] if row != rows[top][1]]
    if not body:
        raise ValueError(f"{file.name} has no rows below its header, row {rows[top][0]}")
    for line, row in body:
        if len(row) > len(header) and "".join(row[len(header) :]).strip():
            raise ValueError(
                f"{file.name}, row {line}, column {len(header) + 1}: "
                f"the row has {len(row)} cells, but the header has {len(header)}"
            )
        if any("\n" in cell and cell.count(delimiter) >= len(header) for cell in row):
            raise ValueError(f"{file.name}, row {line}: a quotation mark is never closed")
    return Sheet(file.name, header, [row for _, row in body], [line for line, _ in body])


def from_columns(columns: Any) -> Sheet:
    """A sheet of anything whose `items()` are named columns, such as a dict or a data frame."""
    named = {str(k): ["" if v is None else str(v) for v in cells] for k, cells in columns.items()}
    lengths = {len(cells) for cells in named.values()}
    if len(lengths) != 1 or lengths == {0}:
        raise ValueError(f"the columns need one length above zero, not {sorted(lengths)}")
    rows = [list(row) for row in zip(*named.values(), strict=True)]
    return Sheet("the table", list(named), rows, list(range(1, len(rows) + 1)))


def _width(text: str, delimiter: str) -> int:
    """The commonest number of cells in the first rows."""
    lines = (line for line in text.splitlines() if line.strip())
    widths = Counter(
        len(next(csv.reader([line], delimiter=delimiter))) for line in islice(lines, HEAD)
    )
    return max(widths, key=lambda width: (widths[width], width), default=0)


def _header_row(rows: list[list[str]], expected: Sequence[str]) -> int:
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    full = [i for i, count in enumerate(filled) if 2 * count > max(filled)]
    wanted = set(map(fold, expected))
    return next((i for i in full if wanted & set(map(fold, rows[i]))), full[0])


def _refuse_if_large(name: str, size: int) -> None:
    if size > MAX_BYTES:
        raise ValueError(f"{name} holds {size:,} bytes; the limit is {MAX_BYTES:,} a file")
