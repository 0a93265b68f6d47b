"""What became of every file and row, and what in the reading deserves a second look."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import takewhile
from pathlib import PurePath

from cookbook.fitting.study import Entry, Subject
from cookbook.fitting.tables.folders import ROUTINE
from cookbook.fitting.tables.layout import Layout
from cookbook.fitting.tables.runs import NO_ROW, TrialRun
from cookbook.fitting.tables.sheet import Sheet, listed

COPY = "a copy of the same subject's trials in another file"
SAME_BY_CHANCE = 20  # two runs that are shorter than this may be alike without being copies


def entries(
    sheets: Sequence[Sheet], runs: Sequence[TrialRun], copies: Sequence[TrialRun]
) -> Iterator[Entry]:
    """Every row of these sheets but their headers, once."""
    lines = {sheet.name: defaultdict[tuple[str, str], list[int]](list) for sheet in sheets}
    for run in runs:
        for why, line in zip(run.missed, run.lines, strict=True):
            lines[run.source]["missed" if why else "scored", why].append(line)
    for run in copies:
        lines[run.source]["not a trial", COPY] += filter(None, run.lines)
    for sheet in sheets:
        own = lines[sheet.name] | {("not a trial", why): n for why, n in sheet.aside.items() if n}
        for (fate, why), found in own.items():
            rows = () if fate == "scored" or why == NO_ROW else tuple(sorted(set(found)))
            yield Entry(sheet.name, fate, why, len(found), rows)
        if not own:
            yield Entry(sheet.name, "outcomes")


def shortened(account: Sequence[Entry]) -> tuple[Entry, ...]:
    """Without the folders that every file is in, which a shared report should not give away."""
    paths = [PurePath(entry.file).parts for entry in account]
    folders = zip(*(parts[:-1] for parts in paths), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, folders)))
    pairs = zip(account, paths, strict=True)
    return tuple(entry._replace(file="/".join(parts[shared:])) for entry, parts in pairs)


def described(account: Sequence[Entry]) -> dict[str, str]:
    """The account in a few lines, each under a heading."""
    if not account:
        return {}
    fates: dict[str, dict[str, list[Entry]]] = defaultdict(lambda: defaultdict(list))
    for entry in account:
        fates[entry.fate][entry.why].append(entry)
    total = {fate: sum(e.size for e in account if e.fate == fate) for fate in fates}
    read = len({entry.file for entry in account if entry.fate != "skipped"})
    skipped = {why: [entry.file for entry in own] for why, own in fates["skipped"].items()}

    def where(own: list[Entry]) -> str:
        rows, file = own[0].rows, f"{own[0].file}, " * (read > 1)
        more = " and others" * (len(rows) > 4 or len(own) > 1)
        numbers = ", ".join(map(str, rows[:4]))
        return f" ({file}row{'s' * (len(rows) > 1)} {numbers}{more})" if rows else ""

    def reasons(fate: str) -> str:
        parts = fates[fate].items()
        return "; ".join(f"{sum(e.size for e in own):,} {why}{where(own)}" for why, own in parts)

    lines = {
        "Files": f"{read:,} read, {sum(map(len, skipped.values())):,} skipped",
        "Skipped": "; ".join(f"{listed(names, 6)} ({why})" for why, names in skipped.items()),
        "Trials": f"{total.get('scored', 0):,} scored, {total.get('missed', 0):,} missed",
        "Missed": reasons("missed"),
        "Rows that are not trials": reasons("not a trial") or "none",
    }
    return {heading: text for heading, text in lines.items() if text}


def doubts(
    account: Sequence[Entry],
    by_name: dict[str, list[TrialRun]],
    subjects: Sequence[Subject],
    how: Layout,
) -> Iterator[str]:
    """About files and people."""
    skipped = defaultdict(list)
    for entry in account:
        if entry.fate == "skipped" and entry.why not in ROUTINE:
            skipped[entry.why].append(entry.file)
    for why, names in skipped.items():
        yield f"Skipped ({why}): {listed(names, len(names))}."
    used = {run.source for own in by_name.values() for run in own}
    unused = sorted({entry.file for entry in account if entry.fate == "not a trial"} - used)
    if unused and not how.wide:
        yield f"No trial was taken from {listed(unused, len(unused))}."
    if joined := [name for name, own in by_name.items() if len(own) > 1]:
        manner = "as one block" if how.block == "none" else "as separate blocks"
        yield (
            f"Found in several files, which were joined in order {manner}: {listed(joined)}. "
            "If these are different people, give them different names."
        )
    longest = max(len(subject.choices) for subject in subjects)
    if few := [s.name for s in subjects if len(s.choices) <= longest / 10]:
        yield f"These have very few trials; check that no name is mistyped: {listed(few)}."
    alike = defaultdict(list)
    for subject in subjects:
        if len(subject.choices) >= SAME_BY_CHANCE and len(set(subject.choices.tolist())) > 1:
            alike[subject.choices.tobytes(), subject.outcomes.tobytes()].append(subject.name)
    for names in alike.values():
        if names[1:]:
            yield f"These have the same choices and outcomes, and may be copies: {listed(names)}."
