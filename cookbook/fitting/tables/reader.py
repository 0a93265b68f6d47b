"""Read a study from one long table, a file for each person, or wide tables."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import repeat
from typing import Any

import numpy as np

from cookbook.engine.probability import Array
from cookbook.fitting.study import Origin, Study, Subject, check_size
from cookbook.fitting.tables import account, codes, rows, runs, unused, wide
from cookbook.fitting.tables.account import SAME_BY_CHANCE
from cookbook.fitting.tables.files import unpacked
from cookbook.fitting.tables.folders import Source, read_tables
from cookbook.fitting.tables.layout import Layout
from cookbook.fitting.tables.people import Roster
from cookbook.fitting.tables.runs import TrialRun
from cookbook.fitting.tables.screens import ask_about_screens
from cookbook.fitting.tables.sheet import Sheet, listed, spelt
from cookbook.fitting.tasks.catalogue import built_in
from cookbook.fitting.tasks.task import Task
from cookbook.fitting.trials import NOTHING

# What file managers and browsers add to the name of a second copy.
COPY_OF = re.compile(r"^copy of |( ?\(\d+\)|[ _-]+(copy|kopie|copie|copia|backup)( \d+)?)+$", re.I)


def read_study(
    tables: Source | Sequence[Source] | Any,
    task: str | Task,
    *,
    participants: Source | None = None,
    reliability: float | None = None,
    **layout: Any,
) -> Study:
    """Read choices and outcomes. The study's `account` says what became of each file and row.

    Where a table could mean two things, a `ValueError` says where, and which option settles it.

    Args:
        tables: A file, a folder or a list of them; or columns, as a dict or a data frame.
        task: `"reversal"`, `"bandit"`, or a task of your own.
        participants: A table with a row for each subject, which holds the groups. A file called
            `participants` among the tables is taken for it.
        reliability: For `"reversal"`, how often the better option wins, as subjects were told.
        **layout: Any option of `cookbook fit` that describes the table, such as
            `rows="screen=pick"` or `missed_if="rt"`.
    """
    if unknown := layout.keys() - Layout.__dataclass_fields__.keys():
        raise ValueError(f"read_study has no option {listed(sorted(unknown))}")
    how = Layout(**layout)
    sheets, people, files = read_tables(tables, participants, how)
    if how.group and all(sheet.find(how.group) is None for sheet in sheets):
        (people or sheets[0]).column(how.group, "group")
    roster = Roster(people, how)
    words = (
        rows.Words(how) if isinstance(task, str) else rows.Words(how, task.choices, task.outcomes)
    )
    if how.wide:
        found, notes = list(wide.wide_runs(sheets, how, words)), list[str]()
    else:
        sheets, found, notes = _long(sheets, how, words, roster)
    by_name, copies = _by_subject(found)
    found = [run for own in by_name.values() for run in own]
    check_size(sum(len(run.lines) for run in found), max(len(run.lines) for run in found))

    task = _labelled(task, found, how, reliability)
    subjects = tuple(_subject(own, task, how, roster.group_of(own)) for own in by_name.values())
    roster.ask_if_a_score()
    entries = (*account.entries(sheets, found, copies), *files)
    notes += [*account.doubts(entries, by_name, subjects, how), *roster.notes(subjects)]
    return Study(task, subjects, tuple(notes), account=account.shortened(entries))


def _long(
    sheets: list[Sheet], how: Layout, words: rows.Words, roster: Roster
) -> tuple[list[Sheet], list[TrialRun], list[str]]:
    """The sheets with their other rows set aside, the runs of trials, and any doubts."""
    wide.ask_if_wide(sheets[0], how)
    every = [rows.trials_in(sheet, how, words) for sheet in sheets]
    rows.refuse_if_none(every, how)
    tables = [table for table in every if table.choices]
    ask_about_screens(tables, how)
    owners = list(roster.rows_of_subjects(tables))
    found = [run for pair in zip(tables, owners, strict=True) for run in runs.long_runs(*pair, how)]
    runs.ask_about_shared_gaps(found, how)
    for table, subjects in zip(tables, owners, strict=True):
        unused.ask_about_order(table, subjects, how)
    notes = list(unused.marks_of_misses(tables, how))
    unused.ask_about_sides(tables, how)
    if len(tables) == 1 and tables[0].columns.subject is None and not how.subject:
        notes.insert(
            0,
            f"{tables[0].sheet.name} has no column 'subject', so it was read as one subject. "
            "If it holds several, name their column with --subject.",
        )
    notes += unused.likely_blocks(tables[0], next(iter(owners[0].values())), how)
    present = {run.subject for run in found}
    for table in every:
        names = [] if table.columns.subject is None else table.others.peek(table.columns.subject)
        if how.rows and (lost := sorted(set(names) - present - {""})):
            notes.append(f"In {table.sheet.name}, no row is a trial of {listed(lost, len(lost))}.")
    return [table.sheet for table in every], found, notes


def _by_subject(found: list[TrialRun]) -> tuple[dict[str, list[TrialRun]], list[TrialRun]]:
    """Each subject's runs in order, and apart from them any run that repeats another."""
    by_name: dict[str, list[TrialRun]] = {}
    copies = []
    for run in sorted(found, key=lambda run: bool(COPY_OF.search(run.subject))):
        own = [
            r for name in {run.subject, COPY_OF.sub("", run.subject)} for r in by_name.get(name, ())
        ]
        again = len(run.lines) >= SAME_BY_CHANCE and len(set(run.choices.text) - {""}) > 1
        if again and any(_played(run) == _played(earlier) for earlier in own):
            copies.append(run)
            continue
        if again and not run.numbers:
            _refuse_if_pasted_twice(run)
        by_name.setdefault(run.subject, []).append(run)
    by_name = {run.subject: by_name[run.subject] for run in found if run.subject in by_name}
    for own in by_name.values():
        numbers = [n for run in own for n in run.numbers]
        if all(run.numbers for run in own) and len(set(numbers)) == len(numbers):
            own.sort(key=lambda run: run.numbers[0])
    return by_name, copies


def _refuse_if_pasted_twice(run: TrialRun) -> None:
    """Nobody makes a long series of choices again without a change, unless it is a pattern."""
    plays = list(zip(run.choices.text, run.outcomes.text, run.blocks or repeat(""), strict=False))
    size = len(plays)
    period = next(n for n in range(1, size + 1) if not size % n and plays[n:] == plays[:-n])
    if SAME_BY_CHANCE <= period < size:
        raise ValueError(
            f"{run.choices.place(period)}: from here on, the {period} trials of {run.subject!r} "
            "come again. Remove the copy. If they were really played again, number the trials "
            "in a column 'trial'."
        )


def _played(run: TrialRun) -> list[str]:
    return [spelt(cell) for cell in run.choices.text + run.outcomes.text]


def _labelled(
    task: str | Task, found: list[TrialRun], how: Layout, reliability: float | None
) -> Task:
    """The task, with the labels that this table uses."""
    if isinstance(task, str):
        kind = built_in(task)
        if not kind.reverses and (how.hint is not None or reliability is not None):
            raise ValueError(f"--hint and --reliability are for the reversal task, not {task}")
        hint = ("hint" if kind.reverses else None) if how.hint is None else spelt(how.hint)
        census = codes.take_census(found, hint)
        read = codes.win_or_lose_codes(census, how, hint, 2 if kind.reverses else None)
        made = kind.make(len(read.choices), read.hint, reliability)
        task = replace(made, choices=read.choices, outcomes=read.outcomes)
    else:
        if how.hint is not None or how.hint_outcomes or reliability is not None:
            raise ValueError("--hint, --hint-outcomes and --reliability are for the built-in tasks")
        hint = spelt((how.choices or task.choices)[-1]) if task.hint else None
        census = codes.take_census(found, hint)
        choices, outcomes = how.choices or task.choices, how.outcomes or task.outcomes
        codes.among(census.choices, choices, "--choices", len(task.choices))
        if task.hint:
            codes.among(census.hints, outcomes[2:], "the last two --outcomes", 2)
        ordinary = slice(2 if task.hint else None)
        codes.among(census.outcomes, outcomes[ordinary], "--outcomes", len(task.outcomes[ordinary]))
        task = replace(task, choices=tuple(choices), outcomes=tuple(outcomes))
    if task.wins and not how.blank_outcome:
        codes.ask_about_blanks(found, task.outcomes, hint)
    elif not task.wins and how.blank_outcome in ("loss", "win"):
        raise ValueError("--blank-outcome is for tasks whose outcomes are a loss and a win")
    return task


def _subject(own: list[TrialRun], task: Task, how: Layout, group: str) -> Subject:
    def coded(
        cells: list[str], labels: Sequence[str], first: int = 0, blank: int = NOTHING
    ) -> Array:
        index = {spelt(label): i for i, label in enumerate(labels, first)} | {"": blank}
        known = {cell: index.get(spelt(cell), NOTHING) for cell in set(cells)}
        return np.array([known[cell] for cell in cells])

    seen = [cell for run in own for cell in run.outcomes.text]
    choices = coded([cell for run in own for cell in run.choices.text], task.choices)
    blank = {"loss": 0, "win": 1}.get(how.blank_outcome or "", NOTHING)
    outcomes = coded(seen, task.outcomes[:2] if task.hint else task.outcomes, blank=blank)
    if task.hint:
        outcomes = np.where(choices == 2, coded(seen, task.outcomes[2:], 2), outcomes)
    starts = np.array(runs.starts_of(own, how, task.blocks_afresh))
    outcomes = np.where(choices < 0, NOTHING, outcomes)
    return Subject(own[0].subject, choices, outcomes, starts, group, _origin(own))


def _origin(own: list[TrialRun]) -> Origin:
    """Without columns of their own, files are numbered as blocks, and trials from 1."""
    files = [run.source for run in own for _ in run.lines]
    numbers = [n for run in own for n in run.numbers]
    labels = [block for run in own for block in set(run.blocks)]
    blocks: list[int | str] = []
    for i, run in enumerate(own, 1):
        file = f"{unpacked(run.source).stem}: " * (len(set(labels)) < len(labels))
        named = {b: int(b) if b.isdecimal() and not file else file + b for b in set(run.blocks)}
        blocks += [named[block] for block in run.blocks] or [i] * len(run.lines)
    if len(numbers) < len(files):
        numbers = list(range(1, len(files) + 1))
    lines = [line for run in own for line in run.lines]
    return Origin(blocks, [n if n % 1 else int(n) for n in numbers], files, lines)
