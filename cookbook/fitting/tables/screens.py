"""Notice rows that may be other screens or practice, and ask which rows are the trials.

jsPsych and BIDS give a row to each screen or event. A row with no choice is then not a missed
trial, and only the researcher can say so for certain. Nothing here drops a row.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress, pairwise
from typing import NamedTuple

from cookbook.fitting.tables.layout import Layout, Question
from cookbook.fitting.tables.rows import Table
from cookbook.fitting.tables.sheet import canonical, fold, number, shown, spelt

MOST_KINDS = 12  # a column with more values than this on its trials does not name kinds of row

# Titles of columns that say what kind of row this is, and of those that judge the response.
KIND = re.compile(
    r"(trial|test|exp|event|screen|zone|row|task)?"
    r"(type|part|phase|stage|screen|event|task|sender|routine|display|kind|tag)(name|id|label)?"
)
VERDICT = re.compile(
    r"feedback|corr|acc|status|resp|result|err|note|comment|remark|reason|cho[is]|key|side|valid"
    r"|outcome|reward|miss|stay|switch|exclu|flag|action|select|button|win|rt$|message|msg|warn|sound"
)
# Values that name another screen, practice, and a missed trial.
SCREEN = re.compile(
    r"(?<![a-z])(instr(uctions?)?|fix(ation)?|feedback|iti|isi|break|rest|pause|welcome|consent"
    r"|debrief|preload|fullscreen|survey|goodbye|cue|outcome|delay|blank)(?![a-z])"
)
PRACTICE = re.compile(r"(is)?[_ ]?(prac(ti[cs]e)?|tutorial|demo|warm.?up)(?![a-z])|.*_practice$")
MISS = re.compile(
    r"miss|slow|faster|late$|time.?out|timed|omi[st]|abort|skip|lapse|invalid|error"
    r"|fix\w*.?break|^no(ne|t)?(?![a-z])|^no.?(resp|choice|answer|key)|^nr$|^[-.]$"
)


@dataclass
class Kind:
    """The rows that share one value in one column."""

    place: str
    spelling: str
    rows: int = 0
    chosen: int = 0  # that have a choice
    foreign: int = 0  # that have a response which no trial with an outcome has
    answered: int = 0  # that have a choice, and an outcome there or before the next choice
    repeats: int = 0  # that follow another of the same kind


class Suspicion(NamedTuple):
    doubt: tuple[bool, bool, int, int]  # the column with the least makes the best proposal
    title: str
    trials: list[Kind]
    others: list[Kind]


def ask_about_screens(tables: Sequence[Table], how: Layout) -> None:
    if "all" in how.rows:
        return
    chosen = [list(map(bool, table.choices)) for table in tables]
    made, running = sum(map(sum, chosen)), sum(a and b for c in chosen for a, b in pairwise(c))
    # Missed trials fall anywhere. Other screens come between every choice and the next.
    spaced = made >= 8 and running <= made / 20 and sum(map(len, chosen)) >= 1.9 * made
    everything = {"every row is a trial": {"rows": [*how.rows, "all"]}}
    suspicions = [
        found
        for title, kinds in _kinds(tables, how).items()
        if (found := _suspicion(title, kinds, spaced, tables[0]))
    ]
    if suspicions:
        _, title, trials, others = min(suspicions, key=lambda found: found.doubt)
        values, count = [kind.spelling for kind in trials], sum(kind.rows for kind in others)
        rows = {"rows": [*how.rows, f"{title}={','.join(values)}"]}
        raise Question(
            f"{others[0].place}: is this row a trial? The column is {_either(others)} in "
            f"{count:,} row{'s' * (count > 1)}, which may be other screens or practice.",
            {f"the trials are the rows where {title!r} is {_either(trials)}": rows} | everything,
        )
    if spaced:
        table = next(table for table in tables if not all(table.choices))
        only = "only the rows with a choice are trials (no miss can then be counted)"
        raise Question(
            f"{table.sheet.place(table.choices.index(''), table.columns.choice)}: is this row a "
            "trial? Rows with no choice come between the choices, as other screens would.",
            {only: {"rows": [*how.rows, how.choice]}} | everything,
        )


def _kinds(tables: Sequence[Table], how: Layout) -> dict[str, dict[str, Kind]]:
    """For each column that has few values on its trials, the rows that have each value."""
    settled = [how.group or "group", *(condition.partition("=")[0] for condition in how.rows)]
    settled += (
        [how.missed_if.partition("=")[0]] if "=" in (how.missed_if or "") and how.missed_if else []
    )
    found: dict[str, dict[str, Kind]] = defaultdict(dict)
    ruled_out = {"", *map(fold, settled)}
    for table in tables:
        sheet, columns, answered = table.sheet, table.columns, list(_answered(table))
        options = set(map(spelt, compress(table.choices, answered)))
        foreign = [bool(c) and spelt(c) not in options for c in table.choices]
        used = (columns.choice, *columns.outcomes, columns.subject, columns.trial)
        for column, title in enumerate(sheet.header):
            if column in used or fold(title) in ruled_out:
                continue
            cells = sheet.peek(column)
            if len(set(compress(cells, answered))) > 4 * MOST_KINDS:
                ruled_out.add(fold(title))
                continue
            first = dict(zip(reversed(cells), reversed(range(len(cells))), strict=True))
            repeats = [False, *(a == b for a, b in pairwise(cells))]
            states = zip(cells, map(bool, table.choices), foreign, answered, repeats, strict=False)
            for (cell, chose, odd, paid, again), rows in Counter(states).items():
                place = sheet.place(first[cell], column)
                kind = Kind(place, shown(cell) if canonical(cell) else "")
                kind = found[title].setdefault(canonical(cell), kind)
                kind.rows += rows
                kind.chosen += rows * chose
                kind.foreign += rows * odd
                kind.answered += rows * paid
                kind.repeats += rows * again
    return {title: kinds for title, kinds in found.items() if fold(title) not in ruled_out}


def _answered(table: Table) -> Iterator[bool]:
    """Whether each row has a choice, with an outcome on that row or before the next choice."""
    inline = any(c and o for c, o in zip(table.choices, table.outcomes, strict=True))
    answered, waiting = [], False
    for choice, outcome in zip(reversed(table.choices), reversed(table.outcomes), strict=True):
        waiting = bool(outcome) or (waiting and not inline)
        answered.append(bool(choice) and waiting)
        waiting = waiting and not choice
    return reversed(answered)


def _suspicion(title: str, kinds: dict[str, Kind], spaced: bool, first: Table) -> Suspicion | None:
    named = bool(KIND.fullmatch(fold(title)))
    judges = not named and bool(VERDICT.search(fold(title)))
    jspsych = "trialindex" in map(fold, first.sheet.header)

    def is_practice(value: str) -> bool:
        if re.fullmatch(r"(is)?practi[cs]e(trial|block)?", fold(title)):
            return value in ("1", "true", "yes")
        return bool(PRACTICE.match(value))

    def is_trial(value: str, kind: Kind) -> bool:
        screen = bool(SCREEN.search(value))
        if not kind.chosen or is_practice(value):
            return False
        if kind.answered:  # some tables repeat a trial's choice and outcome on each of its events
            return not (named and screen and not kind.repeats and kind.rows > 2)
        return not (screen or kind.foreign or (named and jspsych))

    trials = {value: kind for value, kind in kinds.items() if is_trial(value, kind)}
    if not trials and named:  # the key that ends the feedback was taken for the choice
        trials = {v: kind for v, kind in kinds.items() if kind.chosen and not SCREEN.search(v)}
    misses = {v: kind for v, kind in kinds.items() if v not in trials and MISS.search(v)}
    others = {v: kind for v, kind in kinds.items() if v not in trials and v not in misses}
    if not others or not 0 < len(trials) <= MOST_KINDS * (4 if named else 1):
        return None

    words = [value for value in others if value and number(value) is None]
    has_misses = any(kind.chosen < kind.rows for kind in trials.values())
    few = len(trials) <= (MOST_KINDS if jspsych else 3)
    unnumbered = first.columns.trial is None
    signs = (
        any(map(is_practice, others)),
        any(SCREEN.search(value) for value in words) and (named or not judges or has_misses),
        named and bool(words or jspsych or has_misses or len(trials) == 1),
        not judges and unnumbered and few and bool(words),
        not judges and unnumbered and has_misses and "" in others,
        not judges and spaced and (has_misses or any(others) or len(trials) == 1),
    )
    if not any(signs) or (len(trials) > 1 and any("," in k.spelling for k in trials.values())):
        return None
    kept = [*trials.values(), *(() if has_misses else misses.values())]
    doubt = not named, not words, sum(kind.rows for kind in kept), len(kept)
    return Suspicion(doubt, title, kept, list(others.values()))


def _either(kinds: list[Kind]) -> str:
    words = [repr(kind.spelling[:40]) if kind.spelling else "blank" for kind in kinds]
    *first, last = words if len(words) < 6 else [*words[:4], f"one of {len(words) - 4} others"]
    return f"{', '.join(first)} or {last}" if first else last
