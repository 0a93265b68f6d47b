"""Notice a column that nobody named, but which would change what the trials mean, and ask."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import compress, groupby, pairwise

from cookbook.fitting.tables.layout import Layout, Question, typed
from cookbook.fitting.tables.rows import Table
from cookbook.fitting.tables.sheet import canonical, fold, listed, number, shown, spelt

# These match titles, as `_words` spells them.
TIME = re.compile(r"\brts?\b|(reaction|resp(onse)?) ?time|latency")
REPLY = re.compile(r"\b(chose|chosen|choice|resp|response|keys?|button|press(ed)?)\b")
ANOTHER_REPLY = re.compile(r"prev|last|next|\blag|\bconf|rating|slider|probe|catch|second")
ANSWERED = re.compile(r"(has )?(responded|answered)|(response|choice) made")
SIDE = re.compile(r"\b(left|right|top|bottom|l|r)\b")
PICTURE = re.compile(r"stim|im(g|age)|pic|symbol|shape|fractal|option|card|deck|item")
PAYOFF = re.compile(r"\b(rew|outcome|prob|pay|win|val|corr|feedback|point|mag|chose|press)")
COUNT = re.compile(r"(n |num )?trial ?(n|nr|no|num|number|count|counter|index|idx)")
# This matches the title of a flag, or a value in any column.
TOO_LATE = re.compile(
    r"(is |was )?(timed? ?out|(too ?)slow|too ?late|miss(ed)?( trial| response)?|omission|omitted"
    r"|no ?(resp|response|answer|choice))"
)
KEYS = (*"qazwsxedcrfvtgbyhnujmikolp", "down", "arrowdown", "bottom")  # from left to right
FLAGS = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False}


def marks_of_misses(tables: Sequence[Table], how: Layout) -> Iterator[str]:
    """Some programs fill in a choice for a person who made none. Slighter signs become notes."""
    if how.missed_if:
        return
    columns, rows = defaultdict[str, Counter[str]](Counter), 0
    for table in tables:
        scored = [not why for why in table.missed]
        rows += sum(scored)
        for column, title in enumerate(table.sheet.header):
            columns[title].update(compress(table.sheet.peek(column), scored))
    settled = {"", fold(how.group or "group"), fold(how.choice)}
    settled |= {fold(how.outcome)} if how.blank_outcome else set()
    for title, cells in columns.items():
        if fold(title) in settled:
            continue
        values = Counter[str]()
        for cell, times in cells.items():
            values[canonical(cell)] += times
        marks = () if fold(title) == fold(how.outcome) else _marks(title, values, how.choice)
        for mark in marks:
            if 0 < (count := values[mark]) < rows / 2:
                raise Question(
                    f"the column {title!r} is {repr(mark) if mark else 'blank or NaN'} in "
                    f"{count:,} row{'s' * (count > 1)} with a choice. Did the program fill in a "
                    "choice for someone who made none?",
                    {
                        "those trials were missed": {"missed_if": f"{title}={mark}".rstrip("=")},
                        "every choice was really made": {"missed_if": "none"},
                    },
                )
        if 0 < values[""] < rows / 4:
            yield (
                f"The column {title!r} is blank or NaN in {values['']:,} rows whose choice was "
                f"scored. If those trials were missed, add {typed({'missed_if': title})}."
            )


def _marks(title: str, values: Counter[str], choice: str) -> Iterator[str]:
    """The values in this column that would say that nobody responded."""
    words = _words(title)
    # PsychoPy names each column after its component, and only one component took the choice.
    foreign = "." in title and "." in choice and title.split(".")[-2] != choice.split(".")[-2]
    if foreign or ANOTHER_REPLY.search(words):
        return
    if TIME.search(words) or REPLY.search(words):
        yield ""
    if TIME.search(words):
        # A logarithm or a z-score has many values below zero, and a code has one.
        codes = [value for value in values if (time := number(value)) is not None and time <= 0]
        yield from codes if len(codes) == 1 else ()
    if (late := bool(TOO_LATE.fullmatch(words))) or ANSWERED.fullmatch(words):
        yield from (value for value in values if FLAGS.get(value) is late)
    if len(values) <= 12:  # a plain "miss" is as often the opposite of a hit
        yield from (v for v in values if v != "miss" and TOO_LATE.fullmatch(_words(v)))


def ask_about_order(table: Table, subjects: dict[str, list[int]], how: Layout) -> None:
    """Trial numbers under another title may show that rows were sorted, or that some are absent."""
    sheet = table.sheet
    if how.trial or table.columns.trial is not None:
        return
    for column, title in enumerate(sheet.header):
        if not COUNT.fullmatch(_words(title)):
            continue
        cells = sheet.peek(column)
        if not all(map(str.isdecimal, cells)):
            continue
        elsewhere = set(table.others.peek(column))
        for rows in subjects.values():
            numbers = [int(cells[row]) for row in rows]
            steps = [b - a for a, b in pairwise(numbers)]
            once, by_one = len(set(numbers)) == len(numbers), 2 * steps.count(1) > len(steps)
            dense = max(numbers) - min(numbers) < len(set(numbers)) * 1.25
            for row, before, step in zip(rows[1:], numbers, steps, strict=False):
                skips = step > 1 and (by_one or dense) and str(before + 1) not in elsewhere
                if skips or (step < 0 and once):
                    raise Question(
                        f"{sheet.place(row, column)}: {cells[row]} comes after {before}. The rows "
                        "may have been sorted, or a missed trial may have no row.",
                        {
                            "this column numbers the trials": {"trial": title},
                            "the rows are all the trials, in order": {"trial": "none"},
                        },
                    )


def ask_about_sides(tables: Sequence[Table], how: Layout) -> None:
    """Where the options keep changing places, the key that was pressed is not what was chosen."""
    keys = {spelt(c): shown(c) for table in tables for c in set(table.choices) if c}
    if how.shown or len(keys) < 2:
        return
    for table in tables:
        sheet, pairs = table.sheet, defaultdict[str, list[int]](list)
        for column, title in enumerate(sheet.header):
            if SIDE.search(words := _words(title)) and not PAYOFF.search(words):
                pairs[SIDE.sub("", words)].append(column)
        for what, pair in pairs.items():
            if len(pair) != 2:
                continue
            if re.search(r"\b(right|bottom|r)\b", _words(sheet.header[pair[0]])):
                pair.reverse()
            offers = list(zip(*(map(canonical, sheet.peek(c)) for c in pair), strict=True))
            seen = {name for offer in set(offers) for name in offer} - {""}
            swaps = sum(a == b[::-1] and a != b for a, b in pairwise(offers))
            pictures = PICTURE.search(what) or all(
                number(s) is None and s not in FLAGS for s in seen
            )
            # Pictures numbered like the keys leave it open which of the two the choice names.
            named = not seen.isdisjoint(keys) and any(number(key) is None for key in keys)
            if pictures and swaps > len(offers) / 10 and not named:
                titles = [sheet.header[column] for column in pair]
                order = sorted(keys, key=lambda key: (KEYS.index(key) if key in KEYS else -1, key))
                sides = ",".join(f"{keys[k]}={t}" for k, t in zip(order, titles, strict=False))
                answers = {"people learned about what was shown there": {"shown": sides}}
                raise Question(
                    f"{sheet.name}: the columns {listed(titles)} keep swapping their values. Is "
                    "the choice a key or a side, while the options change places?",
                    (answers if len(keys) == 2 else {})
                    | {"the choice already names the option": {"shown": "none"}},
                )


def likely_blocks(table: Table, rows: list[int], how: Layout) -> Iterator[str]:
    """A column that holds each of its values for one long stretch of a subject's rows."""
    if how.block or table.columns.block is not None:
        return
    own, found = table.sheet.take(rows), dict[tuple[int, ...], str]()
    for column, title in enumerate(own.header):
        cells = own.peek(column)
        lengths = tuple(len(list(stretch)) for _, stretch in groupby(cells))
        used = column in (table.columns.choice, *table.columns.outcomes)
        if not used and 1 < len(lengths) == len(set(cells)) and min(lengths) >= 5:
            # Of PsychoPy's counters, only this one never repeats.
            found[lengths] = title if title.endswith(".thisN") else found.get(lengths, title)
    for title in found.values():
        yield (
            f"Learning was taken to run on through the column {title!r}, which looks like "
            f"blocks. If each starts afresh, add {typed({'block': title})}."
        )


def _words(title: str) -> str:
    """`leftStim`, `left_stim` and `Left.Stim` are all `left stim`."""
    return " ".join(re.split(r"[\W_]+|(?<=[a-z])(?=[A-Z])", title)).casefold().strip()
