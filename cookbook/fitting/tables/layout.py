"""What a researcher may need to say about their tables."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Layout:
    """Each field is also an option of `cookbook fit`.

    Attributes:
        subject: The column of subjects' names. Without one, each file is one subject.
        choice: The column of choices.
        outcome: The column of outcomes.
        block: A column whose change starts the task afresh; `block`, if there is one.
        trial: A column that orders the rows; `trial`, if there is one.
        group: A column of groups to compare; `group`, if there is one.
        missed: Choices that stand for no response. Blanks, NA and NaN always do.
        missed_if: `COLUMN` marks a trial missed where that column is blank, and `COLUMN=VALUE`
            where it has that value.
        choices: Every option, in order, without the hint.
        outcomes: The loss, then the win.
        hint: The choice that asks for a hint.
        hint_outcomes: The hint that names the first option, then the one that names the second.
        wide: A row is a subject and a column is a trial.
    """

    subject: str | None = None
    choice: str = "choice"
    outcome: str = "outcome"
    block: str | None = None
    trial: str | None = None
    group: str | None = None
    missed: Sequence[str] = ()
    missed_if: str | None = None
    choices: Sequence[str] = ()
    outcomes: Sequence[str] = ()
    hint: str | None = None
    hint_outcomes: Sequence[str] = ()
    wide: bool = False

    def __post_init__(self) -> None:
        for name in ("missed", "choices", "outcomes", "hint_outcomes"):
            given = getattr(self, name)
            values = given.split(",") if isinstance(given, str) else given
            values = values if isinstance(values, Sequence) else [values]
            object.__setattr__(self, name, tuple(str(value).strip() for value in values))
        if self.hint is not None:
            object.__setattr__(self, "hint", str(self.hint))
        for name in ("block", "trial", "missed_if") if self.wide else ():
            if getattr(self, name) is not None:
                raise ValueError(f"--{name.replace('_', '-')} does not apply to wide tables")
