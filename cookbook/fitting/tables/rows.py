"""The one step that decides which rows of a long table are trials, and which of those were missed.

It sets aside only what plainly is no trial. Where rows might be either, `screens` asks.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import compress, pairwise, takewhile
from typing import NamedTuple

from cookbook.fitting.tables.layout import Layout, Question
from cookbook.fitting.tables.sheet import (
    EMPTY,
    SUBJECT_COLUMNS,
    Sheet,
    canonical,
    fold,
    listed,
    spelt,
)

NO_RESPONSE = ("none", "miss", "missed", "missing", "timeout", "no response", "-", ".", "[]")
NO_CHOICE = "with no choice"
# PsychoPy fills in a loop's counters on each row inside it. The first kind that is there is used.
COUNTERS = (r".+\.thisN", r".+\.this(TrialN|RepN|Index)", r"this(N|TrialN|RepN)")
NUMBERING = re.compile(r"trial(n|nr|no|num|number|id|count)")
RESPONSE = re.compile(r"rt\b|rt_|.*[._ ]rt$|(reaction|response).?time|latency|correct|acc", re.I)


class Words:
    """What stands for no choice or no outcome. A task's own names never do."""

    def __init__(
        self, layout: Layout, choices: Sequence[str] = (), outcomes: Sequence[str] = ()
    ) -> None:
        self.options = set(map(spelt, (*layout.choices, *choices)))
        labels = (*layout.outcomes, *layout.hint_outcomes, *outcomes)
        self.outcomes = {spelt(part) for label in labels for part in label.split("+")}
        self.missed = {*map(spelt, layout.missed), *set(NO_RESPONSE).difference(self.options)}

    def choices_in(self, cells: list[str]) -> list[str]:
        return _blanked(cells, self.options, self.missed)

    def outcomes_in(self, cells: list[str]) -> list[str]:
        return _blanked(cells, self.outcomes, set())


class Columns(NamedTuple):
    choice: int
    outcomes: list[int]
    subject: int | None
    block: int | None
    trial: int | None


class Table(NamedTuple):
    """A sheet's trials. `sheet.aside` holds the lines of every other row, by why it is not one."""

    sheet: Sheet
    columns: Columns
    choices: list[str]  # blank where there was none
    outcomes: list[str]
    outcome_lines: list[int]  # an outcome may stand on a later row than its choice
    missed: list[str]  # why each trial counts as missed; blank for those that are scored
    others: Sheet  # the rows of data that are not trials


def trials_in(sheet: Sheet, how: Layout, words: Words) -> Table:
    columns = _columns(sheet, how)
    sheet = _with_bare_trials(sheet, columns, words)
    choices = words.choices_in(sheet.peek(columns.choice))
    outcomes = words.outcomes_in(sheet.peek(columns.outcomes[0]))
    for column in columns.outcomes[1:]:
        pairs = zip(outcomes, words.outcomes_in(sheet.peek(column)), strict=True)
        outcomes = [f"{spelt(a)}+{spelt(b)}".strip("+") for a, b in pairs]

    aside, kept = dict(sheet.aside), list(range(len(sheet.rows)))

    def set_aside(why: str, is_trial: Callable[[int], object]) -> None:
        lines = [sheet.lines[row] for row in kept if not is_trial(row)]
        if lines:
            aside[why], kept[:] = lines, filter(is_trial, kept)

    for column, meets in _conditions(sheet, how).items():
        set_aside(f"left out by --rows, on {sheet.header[column]!r}", meets.__getitem__)
    set_aside("outside the loop of trials", _in_the_loop(sheet, choices, kept, how).__getitem__)
    likely = (c for c, title in enumerate(sheet.header) if NUMBERING.fullmatch(fold(title)))
    counter = next(likely, None) if columns.trial is None else columns.trial
    keys = {"trial number": counter, "subject": columns.subject, "block": columns.block}
    for what, key in keys.items():
        marks = [] if key is None else list(map(canonical, sheet.peek(key)))
        if any(marks) and not all(marks):
            rows = zip(marks, choices, outcomes, strict=True)
            set_aside(f"with no {what}, choice or outcome", list(map(any, rows)).__getitem__)
        if any(marks) and key == counter:  # a numbered row is a trial, whatever it lacks
            break

    trials = replace(sheet.take(kept), aside=aside)
    for column in (columns.choice, *columns.outcomes):
        trials.cells(column)  # refuses a trial whose row is cut short
    sources = _outcome_rows(sheet, columns, kept, choices, outcomes)
    made = [choices[row] for row in kept]
    missed = _why_missed(trials, made, how)
    return Table(
        trials,
        columns,
        _options_chosen(trials, made, missed, how),
        [outcomes[row] for row in sources],
        [sheet.lines[row] for row in sources],
        missed,
        sheet.take(sorted(set(range(len(sheet.rows))).difference(kept))),
    )


def subject_column(sheet: Sheet, how: Layout) -> int | None:
    if how.subject in ("file", "folder"):
        return sheet.find(how.subject)
    return sheet.require(how.subject, "--subject") if how.subject else sheet.find(*SUBJECT_COLUMNS)


def _columns(sheet: Sheet, how: Layout) -> Columns:
    choice = sheet.require(how.choice, "--choice")
    parts = how.outcome.split("+") if sheet.find(how.outcome) is None else [how.outcome]
    # Blocks that do not start afresh still put the trials in order, and name them.
    unnamed = how.block in ("none", "file") and sheet.find(how.block) is None
    return Columns(
        choice,
        [sheet.require(part, "--outcome") for part in parts],
        subject_column(sheet, how),
        sheet.column(None if unnamed else how.block, "block"),
        sheet.column(how.trial, "trial"),
    )


def _blanked(cells: list[str], names: set[str], missing: set[str]) -> list[str]:
    def stands(cell: str) -> bool:
        return spelt(cell) not in missing and bool(canonical(cell) or spelt(cell) in names)

    known = {cell: cell if stands(cell) else "" for cell in set(cells)}
    return [known[cell] for cell in cells]


def _with_bare_trials(sheet: Sheet, columns: Columns, words: Words) -> Sheet:
    """Where every column describes the response, a missed trial leaves a row of bare separators."""
    titles = (t for c, t in enumerate(sheet.header) if c not in (columns.choice, *columns.outcomes))
    if not sheet.bare or not all(RESPONSE.match(title) for title in titles if title):
        return sheet
    if not all(words.choices_in(sheet.peek(columns.choice))):  # this table writes its misses out
        return sheet
    rows = dict(zip(sheet.lines, sheet.rows, strict=True))
    rows |= dict.fromkeys(sheet.bare, [""] * len(sheet.header))
    aside = sheet.aside | {EMPTY: [line for line in sheet.aside[EMPTY] if line not in rows]}
    lines = sorted(rows)
    return replace(sheet, rows=[rows[n] for n in lines], lines=lines, aside=aside, known={})


def _conditions(sheet: Sheet, how: Layout) -> dict[int, list[bool]]:
    """For each column in `--rows`, the rows that meet any of the conditions on it."""
    met: dict[int, list[bool]] = {}
    for condition in how.rows:
        if condition == "all":
            continue
        name, equals, text = condition.partition("=")
        column = sheet.require(name, "--rows")
        values = {canonical(value.strip()) for value in (text, *text.split(","))}
        cells = list(map(canonical, sheet.peek(column)))
        meets = [cell in values if equals else bool(cell) for cell in cells]
        met[column] = list(map(any, zip(meets, met.get(column, meets), strict=True)))
    return met


def refuse_if_none(tables: Sequence[Table], how: Layout) -> None:
    """A value in `--rows` that no table holds is a slip, and would lose trials without a word."""
    for name, _, text in (condition.partition("=") for condition in how.rows if "=" in condition):
        sheets = (sheet for table in tables for sheet in (table.sheet, table.others))
        cells = {c: canonical(c) for s in sheets for c in s.peek(s.require(name, "--rows"))}
        parts = [text] if canonical(text.strip()) in cells.values() else text.split(",")
        if unknown := [part for part in parts if canonical(part.strip()) not in cells.values()]:
            raise ValueError(
                f"--rows: no row has {listed(unknown)} in the column {name!r}, "
                f"which holds {listed(cells)}"
            )
    if not any(table.choices for table in tables):
        raise ValueError("no row meets every condition of --rows, so there is no trial to fit")


def _in_the_loop(sheet: Sheet, choices: list[str], kept: list[int], how: Layout) -> list[bool]:
    """For each row, whether PsychoPy wrote it for one turn of a loop in which people chose."""
    titles = list(enumerate(sheet.header))
    found = ([c for c, title in titles if re.fullmatch(pattern, title)] for pattern in COUNTERS)
    counters = {c: list(map(canonical, sheet.peek(c))) for c in next(filter(None, found), [])}
    loops = [frozenset(compress(counters, row)) for row in zip(*counters.values(), strict=True)]
    played = Counter(loops[row] for row in kept if choices[row]) if counters else {}
    if not played:
        return [True] * len(choices)
    main = max(played, key=played.__getitem__)
    if "all" not in how.rows and (own := main - frozenset.intersection(*played)):
        name = sheet.header[max(own)]
        raise Question(
            f"{sheet.name} has choices in more than one loop, and one of them may be practice.",
            {
                f"the trials are the rows with a {name!r}": {"rows": [*how.rows, name]},
                "the choices in every loop count": {"rows": [*how.rows, "all"]},
            },
        )
    # A loop inside that of the trials, such as one for rests, splits a turn over two rows.
    turns = [[counters[c][row] for c in main] for row in range(len(loops))]
    inside = [loop in played for loop in loops]
    for before, row in pairwise(range(len(loops))):
        if loops[row] < loops[before] in played and turns[row] == turns[before]:
            inside[row] = bool(choices[row])
    return inside


def _outcome_rows(
    sheet: Sheet, columns: Columns, kept: list[int], choices: list[str], outcomes: list[str]
) -> list[int]:
    """Each trial's own row; or, if outcomes have rows of their own, the one that follows it."""
    chosen = [row for row in kept if choices[row]]
    if len(kept) == len(choices) or 2 * sum(bool(outcomes[row]) for row in chosen) >= len(chosen):
        return kept
    options, column = {spelt(choices[row]) for row in chosen}, columns.outcomes[0]
    names = [""] * len(choices) if columns.subject is None else sheet.peek(columns.subject)
    inline, sources = any(outcomes[row] for row in chosen), {row: row for row in kept}
    for row, following in pairwise([*kept, len(choices)]):
        for later in range(row + 1, following) if choices[row] and not outcomes[row] else ():
            found, again = sources[row], spelt(choices[later])
            echo = again == spelt(choices[row]) and found == row and not inline
            if names[later] not in ("", names[row]) or (again in options and not echo):
                break
            if outcomes[later] and found == row:
                sources[row] = later
            elif outcomes[later] and spelt(outcomes[later]) != spelt(outcomes[found]):
                raise ValueError(
                    f"{sheet.place(later, column)}: the choice in row {sheet.lines[row]} is "
                    f"followed by two outcomes, {outcomes[found]!r} and {outcomes[later]!r}. "
                    "Name a column with one outcome for each trial, with --outcome."
                )
    before = takewhile(lambda row: not choices[row], range(kept[0]))
    early = [row for row in before if outcomes[row]]
    own = [row for row in kept if names[row] == names[kept[0]]]
    if early and not inline and choices[own[-1]] and sources[own[-1]] == own[-1]:
        raise ValueError(
            f"{sheet.place(early[0], column)}: the outcomes seem to come before their choices. "
            "Each must be on the row of its choice, or on a later row of the same trial."
        )
    return list(sources.values())


def _options_chosen(trials: Sheet, keys: list[str], missed: list[str], how: Layout) -> list[str]:
    """With `--shown`, what each key stood for on its trial. The hint stands for itself."""
    if not how.shown or how.shown == "none":
        return keys
    columns = {}
    for key, equals, title in (part.partition("=") for part in how.shown.split(",")):
        if not equals:
            raise ValueError(f"--shown takes CHOICE=COLUMN, such as left=left_image, not {key!r}")
        columns[spelt(key.strip())] = trials.require(title.strip(), "--shown")
    options = list(keys)
    for row, key in enumerate(keys):
        if missed[row] or spelt(key) == spelt(how.hint or "hint"):
            continue
        if (column := columns.get(spelt(key))) is None:
            raise ValueError(
                f"{trials.name}, row {trials.lines[row]}: --shown has no column for {key!r}"
            )
        options[row] = trials.peek(column)[row]
        if not canonical(options[row]):
            raise ValueError(f"{trials.place(row, column)}: nothing was shown for {key!r}")
    return options


def _why_missed(trials: Sheet, choices: list[str], how: Layout) -> list[str]:
    whys = ["" if choice else NO_CHOICE for choice in choices]
    if not how.missed_if or (how.missed_if == "none" and trials.find("none") is None):
        return whys
    name, _, value = how.missed_if.partition("=")
    marks, mark = trials.cells(trials.require(name, "--missed-if")), canonical(value.strip())
    why = f"where {name!r} is {value or 'blank'}"
    return [was or why * (canonical(cell) == mark) for was, cell in zip(whys, marks, strict=True)]
