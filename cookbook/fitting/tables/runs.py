"""Cut sheets of any shape into runs: one subject's trials, in order, still as text."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from pathlib import PurePath
from typing import NamedTuple

from cookbook.fitting.tables.layout import Layout
from cookbook.fitting.tables.sheet import SUBJECT_COLUMNS, Sheet, fold, is_blank, listed, number

SUMMARY_ROWS = ("total", "totals", "grand total", "sum", "mean", "average", "median")


class Cells(NamedTuple):
    text: list[str]
    place: Callable[[int], str]  # the file, row and column of an entry


class Run(NamedTuple):
    subject: str
    source: str
    choices: Cells
    outcomes: Cells
    starts: list[bool]  # whether each trial begins a block
    group: Cells | None


@lru_cache(maxsize=4096)
def canonical(cell: str) -> str:
    """One spelling for each value: `1.0` is `1`, `Left` is `left`, and `NaN` is blank."""
    value = number(cell := unicodedata.normalize("NFKC", cell))
    text = " ".join(cell.split()).casefold() if value is None else f"{value + 0.0:.15g}"
    return "" if is_blank(text) else text


def subject_column(sheet: Sheet, layout: Layout) -> int | None:
    if layout.subject:
        return sheet.require(layout.subject, "--subject")
    return sheet.find(*SUBJECT_COLUMNS)


def names_in(sheet: Sheet, column: int) -> list[str]:
    names = sheet.cells(column)
    if "" in names:
        raise ValueError(f"{sheet.place(names.index(''), column)}: the subject has no name")
    spellings: dict[str, str] = {}
    for name, rows in Counter(names).items():
        key = unicodedata.normalize("NFKC", name).casefold()
        if rows == 1 and key in SUMMARY_ROWS:
            place = sheet.place(names.index(name), column)
            raise ValueError(f"{place}: is {name!r} a subject? Remove the row, or rename them.")
        if spellings.setdefault(key, name) != name:
            raise ValueError(
                f"{sheet.place(names.index(name), column)}: is {name!r} the same subject as "
                f"{spellings[key]!r}? Spell them alike, or more differently."
            )
    return names


def rows_by_name(sheet: Sheet, column: int) -> dict[str, int]:
    """For a sheet with one row a subject."""
    rows: dict[str, int] = {}
    for row, name in enumerate(names_in(sheet, column)):
        if rows.setdefault(name, row) != row:
            first = sheet.lines[rows[name]]
            raise ValueError(f"{sheet.place(row, column)}: {name!r} is also in row {first}")
    return rows


def long_runs(sheet: Sheet, layout: Layout, group: str | None) -> Iterator[Run]:
    """A row is a trial."""
    if sheet.find(layout.choice) is None and len(_trial_columns(sheet, "")) > 9:
        raise ValueError(f"{sheet.name} seems to have a column for each trial. If so, add --wide.")
    choice = sheet.require(layout.choice, "--choice")
    several = sheet.find(layout.outcome) is None
    parts = layout.outcome.split("+") if several else [layout.outcome]
    outcome = [sheet.require(part, "--outcome") for part in parts]
    block = sheet.require(layout.block, "--block") if layout.block else sheet.find("block")
    trial = sheet.require(layout.trial, "--trial") if layout.trial else sheet.find("trial")
    grouping = sheet.find(group) if group else None

    choices = sheet.cells(choice)
    if layout.missed_if:
        name, _, value = layout.missed_if.partition("=")
        marks = sheet.cells(sheet.require(name, "--missed-if"))
        mark = canonical(value.strip())
        choices = ["" if canonical(m) == mark else c for c, m in zip(choices, marks, strict=True)]
    outcomes = sheet.cells(outcome[0])
    for column in outcome[1:]:
        pairs = zip(outcomes, sheet.cells(column), strict=True)
        outcomes = [f"{canonical(a)}+{canonical(b)}".strip("+") for a, b in pairs]
    blocks = [""] * len(choices) if block is None else _blocks(sheet, block)
    groups = [] if grouping is None else sheet.cells(grouping)
    counts = [] if trial is None else _trial_numbers(sheet, trial)

    for subject, rows in rows_of_subjects(sheet, layout).items():
        if trial is not None:
            rows = _in_order(sheet, trial, rows, counts, blocks)
        yield Run(
            subject,
            sheet.name,
            _down(sheet, choice, choices, rows),
            _down(sheet, outcome[0], outcomes, rows),
            [True] + [blocks[a] != blocks[b] for a, b in pairwise(rows)],
            None if grouping is None else _down(sheet, grouping, groups, rows),
        )


def wide_runs(sheets: Sequence[Sheet], layout: Layout, group: str | None) -> Iterator[Run]:
    """A row is a subject: one sheet of choices and one of outcomes, or one sheet of both."""
    if len(sheets) > 2:
        raise ValueError(
            f"--wide takes the choices' file and the outcomes', not {len(sheets)} files"
        )
    hold_outcomes = re.compile("outcome|reward|feedback", re.IGNORECASE).search
    sheets = sorted(sheets, key=lambda sheet: bool(hold_outcomes(PurePath(sheet.name).name)))
    choices, outcomes = sheets[0], sheets[-1]
    asked, seen = (
        _trial_columns(sheet, stem) or (_trial_columns(sheet, "") if len(sheets) == 2 else {})
        for sheet, stem in ((choices, layout.choice), (outcomes, layout.outcome))
    )
    if not asked or not seen:
        raise ValueError(
            f"{(outcomes if asked else choices).name} has no numbered columns. --wide takes two "
            f"files with columns 1, 2, ...; or one with {layout.choice}1, {layout.outcome}1, ..."
        )
    who = [rows_by_name(sheet, subject_column(sheet, layout) or 0) for sheet in (choices, outcomes)]
    for kind, odd in ("subjects", who[0].keys() ^ who[1]), ("trials", asked.keys() ^ seen):
        if odd:
            raise ValueError(
                f"the choices in {choices.name} and the outcomes in {outcomes.name} "
                f"differ in the {kind} {listed(map(str, sorted(odd)))}"
            )
    for subject, row in who[0].items():
        rows = (choices, row), (outcomes, who[1][subject])
        found = (_across(s, r, [c]) for s, r in rows if group and (c := s.find(group)) is not None)
        yield Run(
            subject,
            choices.name,
            _across(*rows[0], list(asked.values())),
            _across(*rows[1], list(seen.values())),
            [True] + [False] * (len(asked) - 1),
            next(found, None),
        )


def _down(sheet: Sheet, column: int, cells: list[str], rows: list[int]) -> Cells:
    return Cells([cells[row] for row in rows], lambda i: sheet.place(rows[i], column))


def _across(sheet: Sheet, row: int, columns: list[int]) -> Cells:
    cells = sheet.rows[row]
    if len(cells) <= max(columns):
        raise ValueError(f"{sheet.place(row, len(cells))}: the row ends before this column")
    return Cells([cells[c].strip() for c in columns], lambda i: sheet.place(row, columns[i]))


def _trial_columns(sheet: Sheet, stem: str) -> dict[int, int]:
    """Trial number -> column, for headers such as `choice_7`; with no stem, `7` or `trial 7`."""
    pattern = re.compile(rf"{re.escape(fold(stem)) or '(?:t|trial|x|v)?'}(\d+)")
    found: dict[int, int] = {}
    for column, title in enumerate(sheet.header):
        if (match := pattern.fullmatch(fold(title))) and (
            found.setdefault(int(match[1]), column) != column
        ):
            raise ValueError(f"{sheet.name}, column {column + 1}: trial {match[1]} comes twice")
    return dict(sorted(found.items()))


def rows_of_subjects(sheet: Sheet, layout: Layout) -> dict[str, list[int]]:
    column = subject_column(sheet, layout)
    if column is None:
        likely = sheet.find("id", "subj", "sub", "sid", "pid", "ppt", "person", "animal", "name")
        if likely is not None and len(set(cells := sheet.cells(likely))) > 1:
            row = next(row for row, cell in enumerate(cells) if cell != cells[0])
            raise ValueError(
                f"{sheet.place(row, likely)}: is {cells[row]!r} another subject? If so, add "
                f"--subject {sheet.header[likely]}; if not, add a column 'subject'."
            )
        stem = PurePath(sheet.name).stem
        bids = re.match(r"sub-[A-Za-z0-9]+(?=_)", stem)
        return {bids[0] if bids else stem: list(range(len(sheet.rows)))}
    rows = defaultdict(list)
    for row, name in enumerate(names_in(sheet, column)):
        rows[name].append(row)
    return rows


def _blocks(sheet: Sheet, column: int) -> list[str]:
    blocks = [canonical(cell) for cell in sheet.cells(column)]
    if "" in blocks and any(blocks):
        raise ValueError(f"{sheet.place(blocks.index(''), column)}: the trial has no block")
    sizes = Counter(blocks)
    words = [name for name in sizes if number(name) is None]
    if 0 < len(words) < len(sizes) and (stray := [name for name in words if sizes[name] == 1]):
        place = sheet.place(blocks.index(stray[0]), column)
        raise ValueError(f"{place}: is {stray[0]!r} a block of one trial? The others are numbered.")
    return blocks


def _trial_numbers(sheet: Sheet, column: int) -> list[float]:
    cells = sheet.cells(column)
    values = {cell: number(re.sub(r"(?<=\d)[,\s](?=\d{3}\b)", "", cell)) for cell in set(cells)}
    counts = []
    for row, cell in enumerate(cells):
        if (count := values[cell]) is None:
            raise ValueError(f"{sheet.place(row, column)}: {cell!r} is not a trial number")
        counts.append(count)
    return counts


def _in_order(
    sheet: Sheet, column: int, rows: list[int], counts: list[float], blocks: list[str]
) -> list[int]:
    """By trial number; where the numbers restart in each block, by block first."""
    if len({counts[row] for row in rows}) == len(rows):
        return sorted(rows, key=counts.__getitem__)
    met: dict[tuple[str, float], int] = {}
    for row in rows:
        if (first := met.setdefault((blocks[row], counts[row]), row)) != row:
            raise ValueError(
                f"{sheet.place(row, column)}: trial {counts[row]:g} is also in row "
                f"{sheet.lines[first]}. If they are different subjects or blocks, name that "
                "column with --subject or --block; if not, remove one."
            )
    names = list(dict.fromkeys(blocks[row] for row in rows))
    if all(number(name) is not None for name in names):
        names.sort(key=float)
    rank = {name: i for i, name in enumerate(names)}
    return sorted(rows, key=lambda row: (rank[blocks[row]], counts[row]))
