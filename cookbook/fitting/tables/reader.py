"""Read a study from one long table, a file for each person, or wide tables."""

import re
import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path, PurePath
from typing import Any

import numpy as np

from cookbook.fitting.study import Study, Subject, check_size
from cookbook.fitting.tables import codes, runs
from cookbook.fitting.tables.layout import Layout
from cookbook.fitting.tables.runs import Run, canonical
from cookbook.fitting.tables.sheet import (
    SUBJECT_COLUMNS,
    File,
    Sheet,
    fold,
    from_columns,
    is_blank,
    listed,
    load,
    parse,
)
from cookbook.fitting.tasks.catalogue import built_in
from cookbook.fitting.tasks.task import Task
from cookbook.fitting.trials import NOTHING

Source = str | Path | File


def read_study(
    tables: Source | Sequence[Source] | Any,
    task: str | Task,
    *,
    participants: Source | None = None,
    reliability: float | None = None,
    **layout: Any,
) -> Study:
    """Read choices and outcomes. Whatever is ambiguous raises a `ValueError` that says where.

    Args:
        tables: A file, a folder or a list of them; or columns, as a dict or a data frame.
        task: `"reversal"`, `"bandit"`, or a task of your own.
        participants: A table with a row for each subject, which holds the groups. A file called
            `participants` among the tables is taken for it.
        reliability: For `"reversal"`, how often the better option wins, as subjects were told.
        **layout: The fields of `Layout`.
    """
    if unknown := layout.keys() - Layout.__dataclass_fields__.keys():
        raise ValueError(f"read_study has no option {listed(sorted(unknown))}")
    how = Layout(**layout)
    sheets, people = sheets_of(tables, participants, how)
    group = how.group or "group"
    if how.group and all(sheet.find(group) is None for sheet in sheets):
        (people or sheets[0]).require(group, "--group")
    if how.wide:
        found = list(runs.wide_runs(sheets, how, group))
    else:
        found = [run for sheet in sheets for run in runs.long_runs(sheet, how, group)]
    check_size(sum(len(run.starts) for run in found), max(len(run.starts) for run in found))

    missed = codes.skipped(how, () if isinstance(task, str) else task.choices)
    task = _labelled(task, found, missed, how, reliability)
    by_name: dict[str, list[Run]] = {}
    for run in found:
        by_name.setdefault(run.subject, []).append(run)
    groups = _Groups(people, how, group)
    subjects = tuple(
        _subject(own, task, missed)._replace(group=groups.of(own)) for own in by_name.values()
    )
    notes = [
        *_doubts(sheets, how, missed),
        *_unused_blocks(sheets[0], how),
        *_joins(by_name),
        *_strays(subjects),
        *groups.notes(subjects),
    ]
    return Study(task, subjects, tuple(notes))


def paths_in(sources: Source | Sequence[Source]) -> list[Source]:
    """The sources, with each folder replaced by its tables."""
    paths: list[Source] = []
    for source in [sources] if isinstance(sources, str | Path | File) else sources:
        if isinstance(source, File) or not Path(source).is_dir():
            paths.append(source)
        else:
            below = [*Path(source).glob("*.[ct]sv"), *Path(source).glob("sub-*/**/*.tsv")]
            inside = [path.relative_to(source).as_posix() for path in below]
            paths += [Path(source, name) for name in tables_of_folder(inside)]
    names = [p.name if isinstance(p, File) else str(Path(p).resolve()) for p in paths]
    for name, times in Counter(names).items():
        if times > 1:
            raise ValueError(f"{name} is given twice")
    return paths


def tables_of_folder(paths: Sequence[str]) -> list[str]:
    """Of the paths inside a folder: its BIDS events and participants, or else its own tables."""
    events = [path for path in paths if re.fullmatch(r"sub-.*/.*_events\.tsv", path)]
    wanted = r"participants\.tsv" if events else r"[^./][^/]*\.[ct]sv"
    return sorted(events + [path for path in paths if re.fullmatch(wanted, path)])


def is_participants(file: File) -> bool:
    return PurePath(file.name).stem.casefold() == "participants"


def sheets_of(tables: Any, people: Source | None, how: Layout) -> tuple[list[Sheet], Sheet | None]:
    """The tables of trials, and that of participants if there is one."""
    names = (how.subject,) if how.subject else SUBJECT_COLUMNS
    listing = None if people is None else load(people)
    if hasattr(tables, "items"):
        sheets = [from_columns(tables)]
    else:
        files = [load(path) for path in paths_in(tables)]
        if listing is None and len(files) > 1:
            listing = next(filter(is_participants, files), None)
        files = [file for file in files if listing is None or file.data != listing.data]
        sheets = [parse(file, (how.choice, *names)) for file in files]
    if not sheets:
        raise ValueError("there is no table of choices to read: expected .csv or .tsv files")
    return sheets, listing and parse(listing, (*names, *SUBJECT_COLUMNS))


def _labelled(
    task: str | Task, found: list[Run], missed: set[str], how: Layout, reliability: float | None
) -> Task:
    """The task, with the labels that this table uses."""
    if isinstance(task, str):
        kind = built_in(task)
        if not kind.reverses and (how.hint is not None or reliability is not None):
            raise ValueError(f"--hint and --reliability are for the reversal task, not {task}")
        named_hint = "hint" if kind.reverses and "hint" not in missed else None
        hint = named_hint if how.hint is None else canonical(how.hint)
        census = codes.take_census(found, missed, hint)
        read = codes.win_or_lose_codes(census, how, hint, 2 if kind.reverses else None)
        made = kind.make(len(read.choices), read.hint, reliability)
        return replace(made, choices=read.choices, outcomes=read.outcomes)
    if how.hint is not None or how.hint_outcomes or reliability is not None:
        raise ValueError("--hint, --hint-outcomes and --reliability are for the built-in tasks")
    hint = canonical((how.choices or task.choices)[-1]) if task.hint else None
    census = codes.take_census(found, missed, hint)
    choices, outcomes = how.choices or task.choices, how.outcomes or task.outcomes
    codes.among(census.choices, choices, "--choices", len(task.choices))
    if task.hint:
        codes.among(census.hints, outcomes[2:], "the last two --outcomes", 2)
    ordinary = slice(2 if task.hint else None)
    codes.among(census.outcomes, outcomes[ordinary], "--outcomes", len(task.outcomes[ordinary]))
    return replace(task, choices=tuple(choices), outcomes=tuple(outcomes))


def _subject(own: list[Run], task: Task, missed: set[str]) -> Subject:
    def coded(cells: list[str], labels: Sequence[str], first: int = 0) -> Any:
        index = {canonical(label): i for i, label in enumerate(labels, first)}
        known = {cell: index.get(canonical(cell), NOTHING) for cell in set(cells)}
        return np.array([known[cell] for cell in cells])

    seen = [cell for run in own for cell in run.outcomes.text]
    made = [cell for run in own for cell in run.choices.text]
    choices = coded(made, ["\0" if canonical(c) in missed else c for c in task.choices])
    outcomes = coded(seen, task.outcomes[:2] if task.hint else task.outcomes)
    if task.hint:
        outcomes = np.where(choices == 2, coded(seen, task.outcomes[2:], 2), outcomes)
    starts = np.concatenate([run.starts for run in own])
    return Subject(own[0].subject, choices, np.where(choices < 0, NOTHING, outcomes), starts)


class _Groups:
    """Each subject's group, from their own rows or from the table of participants."""

    def __init__(self, people: Sheet | None, how: Layout, name: str) -> None:
        self.people, self.column = people, people.find(name) if people else None
        self.spellings: dict[str, str] = {"": ""}
        if people and self.column is not None:
            names = people.find(how.subject or "subject", *SUBJECT_COLUMNS) or 0
            self.rows = runs.rows_by_name(people, names)
            self.cells = people.cells(self.column)

    def of(self, own: list[Run]) -> str:
        name = own[0].subject
        said = {
            cell: run.group.place(run.group.text.index(cell))
            for run in own
            if run.group
            for cell in dict.fromkeys(run.group.text)
        }
        if self.people and self.column is not None:
            row = self.rows.get(name, self.rows.get(name.removeprefix("sub-")))
            if row is None:
                raise ValueError(f"{self.people.name} has no row for {name!r}, of {own[0].source}")
            said[self.cells[row]] = self.people.place(row, self.column)
        named = [cell for cell in said if canonical(cell)] or [""]
        for cell in named:
            if canonical(cell) != canonical(named[0]):
                raise ValueError(
                    f"{said[cell]}: {name!r} is in the group {cell!r} here, "
                    f"but in {named[0]!r} at {said[named[0]]}"
                )
        return self.spellings.setdefault(canonical(named[0]), codes.shown(named[0]))

    def notes(self, subjects: Sequence[Subject]) -> Iterator[str]:
        if self.people and self.column is None:
            yield f"{self.people.name} has no column of groups. Name one with --group."
        lone = [subject.name for subject in subjects if not subject.group]
        if 0 < len(lone) < len(subjects):
            yield f"Left out of the comparison of groups, for having none: {listed(lone)}."


def _joins(by_name: dict[str, list[Run]]) -> Iterator[str]:
    if joined := [name for name, own in by_name.items() if len(own) > 1]:
        yield (
            f"Found in several files, which were joined in order as separate blocks: "
            f"{listed(joined)}. If these are different people, give them different names."
        )


def _strays(subjects: Sequence[Subject]) -> Iterator[str]:
    longest = max(len(subject.choices) for subject in subjects)
    if few := [s.name for s in subjects if len(s.choices) <= longest / 10]:
        yield f"These have very few trials; check that no name is mistyped: {listed(few)}."


def _unused_blocks(sheet: Sheet, how: Layout) -> Iterator[str]:
    """A column that holds each of its values for one long stretch may number the blocks."""
    if how.wide or how.block or sheet.find("block") is not None:
        return
    rows = next(iter(runs.rows_of_subjects(sheet, how).values()))
    used = {sheet.find(name) for name in (how.choice, how.outcome, *how.outcome.split("+"))}
    for column, title in enumerate(sheet.header):
        cells = [row[column] if column < len(row) else "" for row in (sheet.rows[r] for r in rows)]
        lengths = [len(list(stretch)) for _, stretch in groupby(cells)]
        if column not in used and 1 < len(lengths) == len(set(cells)) and min(lengths) >= 5:
            yield (
                f"Learning was taken to run on through the column {title!r}, which looks like "
                f"blocks. If each starts afresh, add --block {shlex.quote(title)}."
            )


def _doubts(sheets: Sequence[Sheet], how: Layout, missed: set[str]) -> Iterator[str]:
    """A column that is blank now and then, beside a choice, may be the mark of a missed trial."""
    if not how.wide and len(sheets) == 1 and runs.subject_column(sheets[0], how) is None:
        yield (
            f"{sheets[0].name} has no column 'subject', so it was read as one subject. "
            "If it holds several, name their column with --subject."
        )
    if how.wide or how.missed_if:
        return
    blanks, rows = Counter[str](), 0
    for sheet in sheets:
        choices = sheet.cells(sheet.require(how.choice, "--choice"))
        made = [r for r, c in zip(sheet.rows, choices, strict=True) if canonical(c) not in missed]
        rows += len(made)
        for column, title in enumerate(sheet.header):
            cells = Counter(row[column] if column < len(row) else "" for row in made)
            blanks[title] += sum(n for cell, n in cells.items() if is_blank(cell))
    for title, count in blanks.items():
        if 0 < count < rows / 4 and fold(title) != fold(how.group or "group"):
            yield (
                f"The column {title!r} is blank or NaN in {count:,} rows whose choice was scored. "
                f"If those trials were missed, add --missed-if {shlex.quote(title)}."
            )
