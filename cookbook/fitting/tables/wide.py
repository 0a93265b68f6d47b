"""Tables with a row for each subject, and a column for each trial."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePath

from cookbook.fitting.tables.layout import Layout, Question
from cookbook.fitting.tables.people import rows_by_name
from cookbook.fitting.tables.rows import NO_CHOICE, Words, subject_column
from cookbook.fitting.tables.runs import Cells, TrialRun
from cookbook.fitting.tables.sheet import Sheet, fold, listed


def ask_if_wide(sheet: Sheet, how: Layout) -> None:
    if sheet.find(how.choice) is None and any(
        len(_trial_columns(sheet, stem)) > 9 for stem in ("", how.choice)
    ):
        raise Question(
            f"{sheet.name} seems to have a column for each trial.",
            {"a row is a subject": {"wide": True}},
        )


def wide_runs(sheets: Sequence[Sheet], how: Layout, words: Words) -> Iterator[TrialRun]:
    """From one sheet of choices and one of outcomes, or one sheet of both."""
    if len(sheets) > 2:
        raise ValueError(
            f"--wide takes the choices' file and the outcomes', not {len(sheets)} files"
        )
    hold_outcomes = re.compile("outcome|reward|feedback", re.IGNORECASE).search
    sheets = sorted(sheets, key=lambda s: bool(hold_outcomes(s.tab or PurePath(s.name).name)))
    choices, outcomes = sheets[0], sheets[-1]
    asked, seen = (
        _trial_columns(sheet, stem) or (_trial_columns(sheet, "") if len(sheets) == 2 else {})
        for sheet, stem in ((choices, how.choice), (outcomes, how.outcome))
    )
    if not asked or not seen:
        raise ValueError(
            f"{(outcomes if asked else choices).name} has no numbered columns. --wide takes two "
            f"files with columns 1, 2, ...; or one with {how.choice}1, {how.outcome}1, ..."
        )
    who = [rows_by_name(sheet, subject_column(sheet, how) or 0) for sheet in (choices, outcomes)]
    for kind, odd in ("subjects", who[0].keys() ^ who[1]), ("trials", asked.keys() ^ seen):
        if odd:
            raise ValueError(
                f"the choices in {choices.name} and the outcomes in {outcomes.name} "
                f"differ in the {kind} {listed(map(str, sorted(odd)))}"
            )
    group = how.group or "group"
    for subject, row in who[0].items():
        rows = (choices, row), (outcomes, who[1][subject])
        made, paid = _across(*rows[0], [*asked.values()]), _across(*rows[1], [*seen.values()])
        made = made._replace(text=words.choices_in(made.text))
        groups = (_across(s, r, [c]) for s, r in rows if (c := s.find(group)) is not None)
        yield TrialRun(
            subject,
            choices.name,
            made,
            paid._replace(text=words.outcomes_in(paid.text)),
            ["" if choice else NO_CHOICE for choice in made.text],
            [choices.lines[row]] * len(asked),
            [],
            list(asked),
            next(groups, None),
        )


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
