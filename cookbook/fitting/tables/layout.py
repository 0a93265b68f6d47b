"""What a researcher may need to say about their tables, and how the reader asks for it."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

Options = Mapping[str, Any]


@dataclass(frozen=True, kw_only=True)
class Layout:
    """Each field is also an option of `cookbook fit`.

    Attributes:
        subject: The column of subjects' names; or `file` or `folder`, if each of those is one.
        choice: The column of choices.
        outcome: The column of outcomes.
        block: A column whose change starts the task afresh; or `file`; or `none`.
        trial: A column that numbers the trials; `trial`, if there is one; or `none`.
        group: A column of groups to compare; `group`, if there is one; or `none`.
        groups: Every group, where they are numbers that could be taken for a score.
        rows: Which rows are trials: `COLUMN=A,B`, or `COLUMN` for wherever it is filled in, or
            `all`. In a list of these, a row must meet the condition on each column.
        gaps: Whether trial numbers that have no row were `missed`, or are to be `ignored`.
        missed: Choices that stand for no response. Blanks, NA and NaN always do.
        missed_if: `COLUMN` marks a trial missed where that column is blank, and `COLUMN=VALUE`
            where it has that value. `none` says that every choice was really made.
        shown: Where the options change places, `CHOICE=COLUMN` for each key or side: the column
            that says which option it stood for. `none` says that the choice names the option.
        choices: Every option, in order, without the hint.
        outcomes: The loss, then the win.
        blank_outcome: What a blank after a choice means: `loss`, `win` or `unseen`.
        hint: The choice that asks for a hint.
        hint_outcomes: The hint that names the first option, then the one that names the second.
        wide: A row is a subject and a column is a trial.
        sheet: The sheet of a workbook to read, or `all`.
        bids_task: The `task-` labels to read, where files have several.
    """

    subject: str | None = None
    choice: str = "choice"
    outcome: str = "outcome"
    block: str | None = None
    trial: str | None = None
    group: str | None = None
    groups: Sequence[str] = ()
    rows: Sequence[str] = ()
    gaps: str | None = None
    missed: Sequence[str] = ()
    missed_if: str | None = None
    shown: str | None = None
    choices: Sequence[str] = ()
    outcomes: Sequence[str] = ()
    blank_outcome: str | None = None
    hint: str | None = None
    hint_outcomes: Sequence[str] = ()
    wide: bool = False
    sheet: str | None = None
    bids_task: Sequence[str] = ()

    def __post_init__(self) -> None:
        if isinstance(self.rows, str):
            object.__setattr__(self, "rows", [self.rows])
        for name in "groups", "rows", "missed", "choices", "outcomes", "hint_outcomes", "bids_task":
            given = getattr(self, name)
            values = given.split(",") if isinstance(given, str) else () if given is None else given
            values = values if isinstance(values, Sequence) else [values]
            object.__setattr__(self, name, tuple(str(value).strip() for value in values))
        if self.hint is not None:
            object.__setattr__(self, "hint", str(self.hint))
        for name, words in WORDS.items():
            if (word := getattr(self, name)) not in (None, *words):
                raise ValueError(f"{flag(name)} takes {' or '.join(words)}, not {word!r}")
        for name in ("block", "trial", "missed_if", "shown", "rows", "gaps") if self.wide else ():
            if getattr(self, name) not in (None, (), "none"):
                raise ValueError(f"{flag(name)} does not apply to wide tables")


WORDS = {"gaps": ("missed", "ignored"), "blank_outcome": ("loss", "win", "unseen")}


class Question(ValueError):
    """A table could mean several things. `answers` has the options that settle on each."""

    def __init__(self, question: str, answers: Mapping[str, Options]) -> None:
        super().__init__(question, answers)
        self.question, self.answers = question, answers
        calls = (", ".join(f"{k}={v!r}" for k, v in each.items()) for each in answers.values())
        self.add_note(f"In read_study, pass {' or '.join(calls)}.")

    def __str__(self) -> str:
        advice = (f"If {case}, add {typed(options)}." for case, options in self.answers.items())
        return " ".join([self.question, *advice])


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def typed(options: Options) -> str:
    """Options as they are typed in a terminal. A list repeats its option."""
    words = []
    for name, given in options.items():
        for value in given if isinstance(given, list) else [given]:
            if value is True:
                words.append(flag(name))
            else:
                words.append(f"{flag(name)}{'=' if value[:1] == '-' else ' '}{shlex.quote(value)}")
    return " ".join(words)
