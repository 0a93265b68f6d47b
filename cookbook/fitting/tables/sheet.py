"""One table of text, which knows where each of its cells came from."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import islice
from typing import Any, Self

from cookbook.fitting.tables.files import HEAD, File, Grid, grids

SUBJECT_COLUMNS = ("subject", "participant_id", "participant", "subject_id", "subjID")
BLANKS = frozenset({"", "na", "n/a", "nan", "null", "#n/a", "<na>"})
EMPTY = "empty"


@dataclass(frozen=True)
class Sheet:
    name: str
    header: list[str]
    rows: list[list[str]]
    lines: list[int]  # each row's number, as a spreadsheet shows it
    aside: dict[str, list[int]] = field(default_factory=dict)  # the lines that hold no data, by why
    bare: Sequence[int] = ()  # of the empty lines, those between rows that have their separators
    tab: str = ""  # its name in a workbook that has several sheets
    known: dict[int, list[str]] = field(default_factory=dict)  # the columns looked at so far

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
            titles = listed(filter(None, self.header), 80)
            raise ValueError(
                f"{self.name} has no column {name!r}; it has {titles}. "
                f"Name the right one with {option}."
            )
        return column

    def column(self, given: str | None, role: str) -> int | None:
        """The column given for a role; by default, the one that is called after the role."""
        if given == "none":
            return self.find(given)
        return self.require(given, f"--{role}") if given else self.find(role)

    def cells(self, column: int) -> list[str]:
        if min(map(len, self.rows), default=column + 1) <= column:
            row = next(row for row, cells in enumerate(self.rows) if len(cells) <= column)
            raise ValueError(f"{self.place(row, column)}: the row ends before this column")
        return self.peek(column)

    def peek(self, column: int) -> list[str]:
        """A column's cells, with a blank where a row ends early."""
        if column not in self.known:
            self.known[column] = [r[column].strip() if column < len(r) else "" for r in self.rows]
        return self.known[column]

    def take(self, rows: Sequence[int]) -> Self:
        """Some of the rows, given in order."""
        if len(rows) == len(self.rows):
            return self
        lines = [self.lines[row] for row in rows]
        return replace(self, rows=[self.rows[row] for row in rows], lines=lines, known={})

    def place(self, row: int, column: int) -> str:
        return f"{self.name}, row {self.lines[row]}, column {self.header[column]!r}"


@lru_cache(maxsize=4096)
def fold(name: str) -> str:
    return re.sub(r"[\s_-]+", "", name).casefold()


def is_blank(cell: str) -> bool:
    return cell.strip().casefold() in BLANKS


@lru_cache(maxsize=4096)
def spelt(cell: str) -> str:
    """One spelling for each value: `1.0` is `1`, and `Left` is `left`."""
    value = number(cell := unicodedata.normalize("NFKC", cell))
    return " ".join(cell.split()).casefold() if value is None else f"{value + 0.0:.15g}"


@lru_cache(maxsize=4096)
def canonical(cell: str) -> str:
    """As `spelt`, but `NaN` and its like are blank."""
    return "" if is_blank(text := spelt(cell)) else text


def shown(cell: str) -> str:
    """A word as it was typed, and a number in its shortest form."""
    return cell if number(cell) is None else spelt(cell)


def listed(values: Iterable[str], most: int = 12) -> str:
    """Quote values for a message."""
    values = list(values)
    more = f" and {len(values) - most} more" if len(values) > most else ""
    return ", ".join(map(repr, values[:most])) + more


def number(cell: str) -> float | None:
    """The cell's value, with a point or a comma before the decimals; None if it is not a number."""
    text = cell.replace("−", "-").replace(",", ".")
    return float(text) if re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", text) else None


def mentions(grid: Grid, names: Iterable[str]) -> bool:
    """Whether any of these columns is named near the top."""
    head = islice(filter(any, grid), HEAD)
    return not set(map(fold, filter(None, names))).isdisjoint(fold(c) for r in head for c in r)


def only_sheet(file: File, expected: Sequence[str]) -> Sheet:
    """The table in a file. In a workbook, just one sheet may have an expected column."""
    found = grids(file)
    tabs = [tab for tab, grid in found.items() if mentions(grid, expected)] or list(found)[:1]
    if len(tabs) > 1:
        raise ValueError(f"{file.name} has several tables: {listed(tabs)}. Save one by itself.")
    return parse(file.name, found[tabs[0]], expected)


def parse(name: str, grid: Grid, expected: Sequence[str], tab: str = "") -> Sheet:
    """Find the header, past any title, and the rows of data below it."""
    rows = [(line, row) for line, row in enumerate(grid, 1) if "".join(row).strip()]
    if len(rows) < 2:
        raise ValueError(f"{name} needs a header row and at least one row of data")
    top = _header_row([row for _, row in rows[:HEAD]], expected)
    (first, titles), below = rows[top], rows[top + 1 :]
    body = [(line, row) for line, row in below if row != titles]
    if not body:
        raise ValueError(f"{name} has no rows below its header, row {first}")
    for line, row in body:
        if len(row) > len(titles) and "".join(row[len(titles) :]).strip():
            raise ValueError(
                f"{name}, row {line}, column {len(titles) + 1}: "
                f"the row has {len(row)} cells, but the header has {len(titles)}"
            )
        if "\n" in "".join(row) and _swallows_rows(row, len(titles)):
            raise ValueError(f"{name}, row {line}: a quotation mark is never closed")
    empty = sorted(set(range(first + 1, len(grid) + 1)).difference(line for line, _ in below))
    aside = {
        "above the header": list(range(1, first)),
        "a repeat of the header": [line for line, row in below if row == titles],
        EMPTY: empty,
    }
    bare = [line for line in empty if len(grid[line - 1]) > 1 and line < body[-1][0]]
    header, lines = [title.strip() for title in titles], [line for line, _ in body]
    return Sheet(name, header, [row for _, row in body], lines, aside, bare, tab)


def from_columns(columns: Any) -> Sheet:
    """A sheet of anything whose `items()` are named columns, such as a dict or a data frame."""
    named = {str(k): ["" if v is None else str(v) for v in cells] for k, cells in columns.items()}
    lengths = {len(cells) for cells in named.values()}
    if len(lengths) != 1 or lengths == {0}:
        raise ValueError(f"the columns need one length above zero, not {sorted(lengths)}")
    rows = [list(row) for row in zip(*named.values(), strict=True)]
    return Sheet("the table", list(named), rows, list(range(1, len(rows) + 1)))


def _swallows_rows(row: list[str], width: int) -> bool:
    """Whether the line breaks in a row are the table's own, rather than those of a long text."""
    lines = [line for cell in row for line in cell.splitlines()[1:] if line.strip()]
    alike = max(sum(line.count(mark) == width - 1 for line in lines) for mark in ",;\t")
    return len(row) < width or 2 * alike > len(lines)


def _header_row(rows: Grid, expected: Sequence[str]) -> int:
    """Of the rows that are mostly full, the one that names the most expected columns."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    full = [i for i, count in enumerate(filled) if 2 * count > max(filled)]
    wanted = set(map(fold, filter(None, expected)))

    def merit(i: int) -> tuple[int, bool]:
        # A word that comes again lower in its column is data, even if the word is "choice".
        others = [row for row in rows if row != rows[i]]
        names = {
            fold(cell)
            for c, cell in enumerate(rows[i])
            if fold(cell) in wanted and not any(row[c : c + 1] == [cell] for row in others)
        }
        return len(names), bool(names) and filled[i] == max(filled)

    return max(full, key=merit)
