"""A task, and the people who did it."""

import io
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from cookbook.engine.probability import Array
from cookbook.engine.showing import Table, as_html, as_text
from cookbook.figures.spreadsheet import write_csv
from cookbook.fitting.tasks.task import Task
from cookbook.fitting.trials import Trials

MAX_TRIALS = 2_000_000
MAX_TRIALS_EACH = 20_000


class Entry(NamedTuple):
    """One line of the account of a study's files: what became of some rows, or of a whole file.

    Attributes:
        file: Its name.
        fate: For rows, `scored`, `missed` or `not a trial`. For a file, `skipped`, or what it
            gave instead of trials: `participants` or `outcomes`.
        why: The reason, for whatever was not scored.
        size: How many trials, or other rows.
        rows: Their numbers, as a spreadsheet shows them. Scored rows are all the rest.
    """

    file: str
    fate: str
    why: str = ""
    size: int = 0
    rows: tuple[int, ...] = ()


class Origin(NamedTuple):
    """Each trial as the researcher's own table has it."""

    blocks: Sequence[int | str]
    trials: Sequence[float]
    files: Sequence[str] = ()
    rows: Sequence[int] = ()  # 0 where a missed trial has none


class Subject(NamedTuple):
    """Choices and outcomes index the task's labels, and are -1 where there was none."""

    name: str
    choices: Array
    outcomes: Array
    starts: Array  # whether each trial begins a block
    group: str = ""
    origin: Origin | None = None

    def numbering(self) -> Origin:
        """The table's own blocks and trial numbers. Without a table, both count from 1."""
        if self.origin and len(self.origin.trials) == len(self.choices):
            return self.origin
        return Origin(self.starts.cumsum().tolist(), range(1, len(self.choices) + 1))

    def place(self, index: int) -> str:
        """Where a trial stands, for a message."""
        _, trials, files, rows = self.numbering()
        row = f", row {rows[index]}" if rows and rows[index] else ""
        return f"{files[index]}{row}, trial {trials[index]}" if files else f"trial {trials[index]}"


@dataclass(frozen=True)
class Study:
    """What `fit` takes.

    Attributes:
        task: The task, with the labels of this study's table.
        subjects: Each subject's trials.
        notes: What the reader of the table had to assume, or thinks you should check.
        simulated: Whether a model made the choices.
        account: What became of each file and row that was read.
    """

    task: Task
    subjects: tuple[Subject, ...]
    notes: tuple[str, ...] = ()
    simulated: bool = False
    account: tuple[Entry, ...] = ()

    def __post_init__(self) -> None:
        if not self.subjects:
            raise ValueError("a study needs at least one subject")
        lengths = [len(subject.choices) for subject in self.subjects]
        check_size(sum(lengths), max(lengths))

    def trials(self, subjects: Sequence[int] | Array | None = None) -> Trials:
        which = range(len(self.subjects)) if subjects is None else subjects
        return Trials.of([self.subjects[i][1:4] for i in which])

    def only(self, models: Sequence[str]) -> Self:
        """The same study with just these candidates."""
        return replace(self, task=self.task.only(models))

    def to_csv(self) -> str:
        """The study as one long table. Text that a spreadsheet would run gets a leading `'`."""
        choices, outcomes = (*self.task.choices, ""), (*self.task.outcomes, "")
        rows = (
            (s.name, s.group, block, choices[choice], outcomes[outcome])
            for s in self.subjects
            for block, choice, outcome in zip(s.starts.cumsum(), s.choices, s.outcomes, strict=True)
        )
        text = io.StringIO()
        write_csv([("subject", "group", "block", "choice", "outcome"), *rows], text)
        return text.getvalue()

    def _tables(self) -> tuple[str, list[Table]]:
        task, count = self.task, len(self.subjects)
        summary = (
            f"A {'simulated ' * self.simulated}study of {count:,} subject{'s' * (count > 1)} in "
            f"the {task.name} task."
        )
        summary = "\n".join([summary, *(f"Check: {note}" for note in self.notes)])
        sizes = Counter[tuple[str, str]]()
        for entry in self.account:
            if entry.size:
                sizes[entry.fate, entry.why] += entry.size
        account = Table("The rows", ["Fate", "Why", "Rows"], [[*k, n] for k, n in sizes.items()])
        header = ["Subject", "Group", "Blocks", "Missed", *(f"Chose {c}" for c in task.choices)]
        rows = [
            [
                s.name,
                s.group,
                s.starts.sum(),
                *np.bincount(s.choices + 1, minlength=len(header) - 3),
            ]
            for s in self.subjects
        ]
        return summary, [Table("Each subject's trials", header, rows), *[account] * bool(sizes)]

    def __repr__(self) -> str:
        return as_text(*self._tables())

    def _repr_html_(self) -> str:
        return as_html(*self._tables())


def check_size(total: int, longest: int) -> None:
    if total > MAX_TRIALS:
        raise ValueError(f"{total:,} trials are over the limit of {MAX_TRIALS:,} in one study")
    if longest > MAX_TRIALS_EACH:
        raise ValueError(
            f"one subject has {longest:,} trials, and the limit is {MAX_TRIALS_EACH:,}. "
            "If the table holds several subjects, name their column with --subject."
        )
