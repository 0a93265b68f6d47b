"""Cut tables into runs: one subject's trials from one file, in order, still as text."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from cookbook.fitting.study import check_size
from cookbook.fitting.tables.layout import Layout, Question
from cookbook.fitting.tables.rows import Table
from cookbook.fitting.tables.sheet import Sheet, canonical, number, shown

NO_ROW = "with no row, where the trial numbers skip"
LONGEST_GAP = 5  # more trials than this in a row are not taken for misses unasked


class Cells(NamedTuple):
    text: list[str]
    place: Callable[[int], str]  # the file, row and column of an entry


class TrialRun(NamedTuple):
    """Each list has an entry for each trial. An empty one stands for a column that is not there."""

    subject: str
    source: str
    choices: Cells  # blank where the trial was missed
    outcomes: Cells
    missed: list[str]  # why; blank where the trial is scored
    lines: list[int]  # 0 where the trial has no row
    blocks: list[str]
    numbers: list[float]
    group: Cells | None


def long_runs(table: Table, subjects: dict[str, list[int]], how: Layout) -> Iterator[TrialRun]:
    """A run for each subject, given their rows."""
    sheet, columns = table.sheet, table.columns
    blocks = [] if columns.block is None else _blocks(sheet, columns.block)
    numbers = [] if columns.trial is None else _trial_numbers(sheet, columns.trial)
    if numbers:
        subjects = {s: _in_order(table, rows, numbers, blocks, how) for s, rows in subjects.items()}
    counting = bool(numbers) and _counts_trials(sheet, list(subjects.values()), numbers, how)
    taken = _numbers_of_others(table) if counting else {}
    grouping = sheet.find(how.group or "group")
    groups = [] if grouping is None else sheet.cells(grouping)
    choices = ["" if why else c for c, why in zip(table.choices, table.missed, strict=True)]

    def cells(text: list[str], column: int, lines: list[int], rows: Sequence[int | None]) -> Cells:
        return Cells(
            ["" if row is None else text[row] for row in rows],
            lambda i: f"{sheet.name}, row {lines[rows[i] or 0]}, column {sheet.header[column]!r}",
        )

    for subject, own in subjects.items():
        trials = [(row, numbers[row] if numbers else 0, True) for row in own]
        if counting:
            others = taken.get("" if columns.subject is None else subject, set())
            trials = list(_with_gaps(table, own, numbers, blocks, others, how))
        rows = [row if present else None for row, _, present in trials]
        yield TrialRun(
            subject,
            sheet.name,
            cells(choices, columns.choice, sheet.lines, rows),
            cells(table.outcomes, columns.outcomes[0], table.outcome_lines, rows),
            [NO_ROW if row is None else table.missed[row] for row in rows],
            [0 if row is None else sheet.lines[row] for row in rows],
            [blocks[row] for row, _, _ in trials] if blocks else [],
            [count for _, count, _ in trials] if numbers else [],
            None if grouping is None else cells(groups, grouping, sheet.lines, rows),
        )


def starts_of(runs: Sequence[TrialRun], how: Layout, afresh: bool) -> list[bool]:
    """Where one subject's learning starts anew. `afresh` is whether the task's blocks always do."""
    starts: list[bool] = []
    for before, run in zip([None, *runs], runs, strict=False):
        changes = [a != b for a, b in pairwise(run.blocks or [""] * len(run.lines))]
        if how.block is None and not afresh and run.numbers:
            if any(changes) and all(a < b for a, b in pairwise(run.numbers)):
                _ask_about_rests(run, changes.index(True) + 1, "block")
            if before and before.numbers and before.numbers[-1] < run.numbers[0]:
                _ask_about_rests(run, 0, "file")
        starts.append(before is None or how.block != "none")
        starts += [change and how.block not in ("none", "file") for change in changes]
    return starts


def ask_about_shared_gaps(runs: Sequence[TrialRun], how: Layout) -> None:
    """People do not all miss the same trial."""
    if how.gaps or len(runs) < 3:
        return
    gaps = (
        {n for n, line in zip(run.numbers, run.lines, strict=False) if not line} for run in runs
    )
    if shared := set.intersection(*gaps):
        raise _gap_question(f"{runs[0].source}: nobody has a row for trial {min(shared):.15g}.")


def _ask_about_rests(run: TrialRun, trial: int, unit: str) -> None:
    raise Question(
        f"{run.source}, row {run.lines[trial]}: a new {unit} begins, but the trial numbers run on. "
        "Did the task start afresh here?",
        {
            "it was only a rest, and what was learned still held": {"block": "none"},
            f"each {unit} starts afresh": {"block": unit},
        },
    )


def _gap_question(what: str) -> Question:
    answers = {
        "the trials with no row were missed": {"gaps": "missed"},
        "only the numbers skip, and no trial was missed": {"gaps": "ignored"},
    }
    return Question(what, answers)


def _blocks(sheet: Sheet, column: int) -> list[str]:
    """Each row's block, in one spelling; an empty list if the column is blank throughout."""
    cells = sheet.cells(column)
    blocks = list(map(canonical, cells))
    if "" in blocks and any(blocks):
        raise ValueError(f"{sheet.place(blocks.index(''), column)}: the trial has no block")
    sizes = Counter(blocks)
    words = [name for name in sizes if number(name) is None]
    if 0 < len(words) < len(sizes) and (stray := [name for name in words if sizes[name] == 1]):
        place = sheet.place(blocks.index(stray[0]), column)
        raise ValueError(f"{place}: is {stray[0]!r} a block of one trial? The others are numbered.")
    spellings = {canonical(cell): shown(cell) for cell in reversed(dict.fromkeys(cells))}
    return [spellings[block] for block in blocks] if any(blocks) else []


def _trial_number(cell: str) -> float | None:
    return number(re.sub(r"(?<=\d)[,\s](?=\d{3}\b)", "", cell))


def _trial_numbers(sheet: Sheet, column: int) -> list[float]:
    cells = sheet.cells(column)
    values = {cell: _trial_number(cell) for cell in set(cells)}
    counts = []
    for row, cell in enumerate(cells):
        if (count := values[cell]) is None:
            raise ValueError(
                f"{sheet.place(row, column)}: {cell!r} is not a trial number. Correct it, or "
                "add --trial none to take the rows in their order."
            )
        counts.append(count)
    return counts


def _in_order(
    table: Table, rows: list[int], numbers: list[float], blocks: list[str], how: Layout
) -> list[int]:
    """By trial number; where the numbers restart in each block, by block first."""
    if len({numbers[row] for row in rows}) == len(rows):
        return sorted(rows, key=numbers.__getitem__)
    if (
        not blocks
        and how.block == "none"
        and all(numbers[a] != numbers[b] for a, b in pairwise(rows))
    ):
        return rows
    met: dict[tuple[str, float], int] = {}
    for row in rows:
        if (first := met.setdefault((blocks[row] if blocks else "", numbers[row]), row)) != row:
            raise ValueError(
                f"{table.sheet.place(row, table.columns.trial or 0)}: trial {numbers[row]:g} is "
                f"also in row {table.sheet.lines[first]}. If they are different subjects or "
                "blocks, name that column with --subject or --block. If a trial has several rows, "
                "pick out those with its choice by --rows COLUMN=VALUE. Otherwise remove one."
            )
    names = list(dict.fromkeys(blocks[row] for row in rows))
    if all(number(name) is not None for name in names):
        names.sort(key=float)
    rank = {name: i for i, name in enumerate(names)}
    return sorted(rows, key=lambda row: (rank[blocks[row]], numbers[row]))


def _counts_trials(sheet: Sheet, runs: list[list[int]], numbers: list[float], how: Layout) -> bool:
    """Whether a number with no row is a missed trial. A count of screens goes 2, 5, 8 instead."""
    if how.gaps:
        return how.gaps == "missed"
    steps = Counter(numbers[b] - numbers[a] for rows in runs for a, b in pairwise(rows))
    screens = how.trial == "trial_index" and "time_elapsed" in sheet.header
    return not screens and steps[1] == max(steps.values(), default=1)


def _numbers_of_others(table: Table) -> dict[str, set[float | None]]:
    """For each subject, the numbers on rows that are not trials."""
    others, columns, taken = table.others, table.columns, dict[str, set[float | None]]()
    names = [""] * len(others.rows) if columns.subject is None else others.peek(columns.subject)
    for name, cell in zip(names, others.peek(columns.trial or 0), strict=True):
        taken.setdefault(name, set()).add(_trial_number(cell))
    return taken


def _with_gaps(
    table: Table,
    rows: list[int],
    numbers: list[float],
    blocks: list[str],
    others: set[float | None],
    how: Layout,
) -> Iterator[tuple[int, float, bool]]:
    """Each trial's row, its number, and whether that row is its own or the one before the gap."""
    # Where a trial's number is on all of its screens, those screens do not explain a gap.
    others = others if others.isdisjoint(numbers[row] for row in rows) else set()
    total, taken = len(rows), sorted(n for n in others if n is not None)
    for row, following in pairwise([*rows, rows[-1]]):
        yield row, numbers[row], True
        last, resumed = numbers[row], numbers[following]
        if resumed <= last + 1 or last % 1 or resumed % 1:
            continue
        size = int(resumed - last) - 1 - (bisect(taken, resumed) - bisect(taken, last))
        if size > LONGEST_GAP and not how.gaps:
            # Blocks are often numbered from 101, 201 and so on.
            if resumed % 100 < 2 or (blocks and blocks[row] != blocks[following]):
                continue
            place = table.sheet.place(following, table.columns.trial or 0)
            raise _gap_question(f"{place}: the numbers jump from {last:.15g} to {resumed:.15g}.")
        check_size(total := total + size, total)
        yield from ((row, n, False) for n in range(int(last) + 1, int(resumed)) if n not in others)
