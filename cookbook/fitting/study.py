"""A task, and the people who did it."""

import io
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


class Subject(NamedTuple):
    """Choices and outcomes index the task's labels, and are -1 where there was none."""

    name: str
    choices: Array
    outcomes: Array
    starts: Array  # whether each trial begins a block
    group: str = ""


@dataclass(frozen=True)
class Study:
    """What `fit` takes.

    Attributes:
        task: The task, with the labels of this study's table.
        subjects: Each subject's trials.
        notes: What the reader of the table had to assume, or thinks you should check.
        simulated: Whether a model made the choices.
    """

    task: Task
    subjects: tuple[Subject, ...]
    notes: tuple[str, ...] = ()
    simulated: bool = False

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
        return summary, [Table("Each subject's trials", header, rows)]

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
