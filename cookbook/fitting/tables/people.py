"""Who each row belongs to, and which group they are in."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import PurePath
from statistics import median

from cookbook.fitting.study import Subject
from cookbook.fitting.tables.files import unpacked
from cookbook.fitting.tables.layout import Layout, Question
from cookbook.fitting.tables.rows import Table
from cookbook.fitting.tables.runs import TrialRun
from cookbook.fitting.tables.sheet import (
    SUBJECT_COLUMNS,
    Sheet,
    canonical,
    fold,
    listed,
    number,
    shown,
)

SUMMARY_ROWS = ("total", "totals", "grand total", "sum", "mean", "average", "median")
LIKELY_NAMES = re.compile(
    r"(subj(ect)?|sub|participant|ppt|pp|vpn?|proband|sujet|person|animal|mouse|rat|worker|user"
    r"|prolific)(private|public)?(p?id|idx|n|nr|no|num|number|code|name)?|[sp]?id|name"
)
PARTS = re.compile(r"block|run$|ses|day|part$|phase|stage|game|round|cond|rev|loop|\.this|set|pair")
SITTING = re.compile(r"(run|ses|session|block|day|part|visit|wave|pre|post)[-_ ]?\d*", re.I)
MOST_CODES = 5  # more numbers than this in the column of groups may be a score


class Roster:
    """The table of participants, which may be absent, and the groups."""

    def __init__(self, people: Sheet | None, how: Layout) -> None:
        self.people, self.how, self.rows = people, how, {}
        self.column = people.find(how.group or "group") if people else None
        self.spellings: dict[str, str] = {"": ""}
        if people:
            names = people.find(how.subject or "subject", *SUBJECT_COLUMNS) or 0
            self.rows = {name: row for row, name in enumerate(people.peek(names)) if name}
            if self.column is not None:
                self.rows, self.cells = rows_by_name(people, names), people.cells(self.column)
        self.alike, self.claimed = defaultdict[str, list[str]](list), dict[int, str]()
        for name in self.rows:
            self.alike[_loosely(name)].append(name)

    def rows_of_subjects(self, tables: Sequence[Table]) -> Iterator[dict[str, list[int]]]:
        """For each table. One with no column of subjects is a subject, named after its path."""
        named = self._after_paths([t.sheet for t in tables if t.columns.subject is None])
        for sheet, columns, *_ in tables:
            rows = defaultdict(list)
            if columns.subject is None:
                self._ask_if_several(sheet, alone=len(tables) == 1)
                rows[named[sheet.name]] = list(range(len(sheet.rows)))
            else:
                for row, name in enumerate(names_in(sheet, columns.subject)):
                    rows[name].append(row)
            yield rows

    def group_of(self, own: list[TrialRun]) -> str:
        name = own[0].subject
        said = {
            cell: run.group.place(run.group.text.index(cell))
            for run in own
            if run.group
            for cell in dict.fromkeys(run.group.text)
        }
        if self.people and self.column is not None:
            if (row := self.rows.get(self._as_listed(name))) is None:
                raise ValueError(
                    f"{self.people.name} has no row for {name!r}, of {own[0].source}. Add one, "
                    "or compare no groups with --group none."
                )
            if (other := self.claimed.setdefault(row, name)) != name:
                raise ValueError(
                    f"{self.people.name}, row {self.people.lines[row]}, could be {other!r} or "
                    f"{name!r}. Spell them alike if they are one subject, or give each a row."
                )
            said[self.cells[row]] = self.people.place(row, self.column)
        named = [cell for cell in said if canonical(cell)] or [""]
        for cell in named:
            if canonical(cell) != canonical(named[0]):
                raise ValueError(
                    f"{said[cell]}: {name!r} is in the group {cell!r} here, but in {named[0]!r} "
                    f"at {said[named[0]]}. Correct it, or compare no groups with --group none."
                )
        if self.how.groups and canonical(named[0]) not in ("", *map(canonical, self.how.groups)):
            groups = listed(self.how.groups)
            raise ValueError(f"{said[named[0]]}: {named[0]!r} is not one of {groups} (--groups)")
        return self.spellings.setdefault(canonical(named[0]), shown(named[0]))

    def ask_if_a_score(self) -> None:
        levels = [level for level in self.spellings if level]
        if self.how.groups or len(levels) <= MOST_CODES or None in map(number, levels):
            return
        levels.sort(key=float)
        raise Question(
            f"the column {self.how.group or 'group'!r} holds {len(levels)} different numbers, from "
            f"{levels[0]} to {levels[-1]}. Is it a score? A score is a covariate, not a set of "
            "groups: fit without it, and then relate it to the estimates in parameters.csv.",
            {
                "it is a score": {"group": "none"},
                "each number is a group": {"groups": ",".join(levels)},
            },
        )

    def notes(self, subjects: Sequence[Subject]) -> Iterator[str]:
        if self.people and self.column is None and not self.how.group:
            yield f"{self.people.name} has no column of groups. Name one with --group."
        present = {self._as_listed(subject.name) for subject in subjects}
        if self.people and (absent := [name for name in self.rows if name not in present]):
            yield f"In {self.people.name}, but with no trials: {listed(absent, len(absent))}."
        lone = [subject.name for subject in subjects if not subject.group]
        if 0 < len(lone) < len(subjects):
            yield f"Left out of the comparison of groups, for having none: {listed(lone)}."

    def _as_listed(self, name: str) -> str:
        spellings = (name, name.removeprefix("sub-"), f"sub-{name}")
        alike = self.alike.get(_loosely(name), [])
        fallback = alike[0] if len(alike) == 1 else name
        return next((each for each in spellings if each in self.rows), fallback)

    def _after_paths(self, sheets: Sequence[Sheet]) -> dict[str, str]:
        paths = {s.name: _path(s) for s in sheets}
        by_file = {name: path.stem for name, path in paths.items()}
        by_folder = _folder_names(paths)
        if self.how.subject:
            return by_folder if self.how.subject == "folder" else by_file
        known = {name: self._known(path) for name, path in paths.items()}
        stems = [by_file[name] for name in paths if not known[name]]
        folders = [by_folder[name] for name in paths if not known[name]]
        chosen = by_file
        if len(set(folders)) > 1 and not all(map(SITTING.fullmatch, folders)):
            starts = all(_begins(stem, top) for stem, top in zip(stems, folders, strict=True))
            shared = [stem for stem, times in Counter(stems).items() if times > 1]
            if (
                len(set(stems)) == 1
                or all(map(SITTING.fullmatch, stems))
                or (starts and all(re.search(r"\d", folder) for folder in folders))
            ):
                chosen = by_folder
            elif shared:
                raise Question(
                    f"several folders hold a file called {shared[0]!r}. Who are the subjects?",
                    {
                        "each folder is one subject": {"subject": "folder"},
                        "files of the same name are one subject": {"subject": "file"},
                    },
                )
        return {name: known[name] or chosen[name] for name in paths}

    def _known(self, path: PurePath) -> str:
        """The name in a BIDS path, or the listed person whose name is in the path."""
        if bids := re.match(r"sub-[A-Za-z0-9]+(?=_)", path.stem):
            return bids[0]
        if self._as_listed(path.stem) in self.rows:
            return path.stem
        words = re.split(r"([\W_]+)", path.stem)
        for first in range(0, len(words), 2):
            for last in range(len(words), first, -2):
                name = "".join(words[first:last])
                # A number further along the name may be that of a run or a date.
                if self._as_listed(name) in self.rows and (not first or number(name) is None):
                    return name
        return path.parent.name if path.parent.name in self.rows else ""

    def _ask_if_several(self, sheet: Sheet, alone: bool) -> None:
        """A column may name people by its title. In a lone file, it may by its long stretches."""
        titles = [] if self.how.subject else list(map(fold, sheet.header))
        named = [c for c, title in enumerate(titles) if LIKELY_NAMES.fullmatch(title)]
        others = [c for c, title in enumerate(titles) if alone and not PARTS.search(title)]
        for likely in named + [c for c in others if _in_stretches(sheet.peek(c))]:
            if len(set(cells := sheet.peek(likely))) < 2:
                continue
            row = next(row for row, cell in enumerate(cells) if cell != cells[0])
            raise Question(
                f"{sheet.place(row, likely)}: is {cells[row]!r} another subject?",
                {
                    "this column names the subjects": {"subject": sheet.header[likely]},
                    "each file is one subject": {"subject": "file"},
                },
            )


def names_in(sheet: Sheet, column: int) -> list[str]:
    names = [unicodedata.normalize("NFC", name) for name in sheet.cells(column)]
    if "" in names:
        advice = "Fill it in, or remove the row" if any(names) else "Try --subject file"
        raise ValueError(
            f"{sheet.place(names.index(''), column)}: the subject has no name. {advice}."
        )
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


def _path(sheet: Sheet) -> PurePath:
    """A workbook that is read whole is like a folder, with a file for each sheet."""
    path = unpacked(
        unicodedata.normalize("NFC", re.sub(r"(?i)(?<=\.xlsx) \[.*\]$", "", sheet.name))
    )
    return path.with_suffix("") / f"{sheet.tab}.xlsx" if sheet.tab else path


def _folder_names(paths: dict[str, PurePath]) -> dict[str, str]:
    """Each file's folder. Inner folders that everyone has, such as `data`, name nobody."""
    parts = {name: path.parent.parts or (path.stem,) for name, path in paths.items()}
    while len(set(parts.values())) > 1 and all(len(each) > 1 for each in parts.values()):
        inner = {each[-1] for each in parts.values()}
        outer = {each[:-1] for each in parts.values()}
        if len(outer) == 1 or (len(inner) > 1 and not all(map(SITTING.fullmatch, inner))):
            break
        parts = {name: each[:-1] for name, each in parts.items()}
    return {name: each[-1] for name, each in parts.items()}


def _in_stretches(cells: list[str]) -> bool:
    lengths = [len(list(stretch)) for _, stretch in groupby(cells)]
    return 3 <= len(lengths) == len(set(cells)) and median(lengths) >= 30


def _loosely(name: str) -> str:
    """A spreadsheet drops the zeros from `007`, and people vary the capitals."""
    return re.sub(r"(?<!\d)0+(?=\d)", "", name.casefold().removeprefix("sub-"))


def _begins(stem: str, name: str) -> bool:
    return stem.startswith(name) and not stem[len(name) :][:1].isalnum()
