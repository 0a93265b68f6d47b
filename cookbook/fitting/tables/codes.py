"""Decide what each value in the choice and outcome columns means, or say why it is unclear."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from cookbook.fitting.tables.layout import Layout, Question
from cookbook.fitting.tables.runs import Cells, TrialRun
from cookbook.fitting.tables.screens import MISS
from cookbook.fitting.tables.sheet import listed, number, shown, spelt

LOSSES = ("loss", "lose", "lost", "no reward", "unrewarded", "incorrect", "wrong", "false", "no")
WINS = ("win", "won", "reward", "rewarded", "correct", "true", "yes")
NEVER_PAYS = 40  # a choice that loses this often, and never wins, may be a code for a miss
MANY_BLANKS = 5  # with this many, and only one outcome besides, the other was never written


class Value(NamedTuple):
    """One of a column's distinct values."""

    spelling: str
    place: str  # where it first stands
    times: int


Values = dict[str, Value]  # by `spelt`


class Census(NamedTuple):
    choices: Values
    outcomes: Values  # after an option
    hints: Values  # after the hint
    answered: dict[str, set[str]]  # the outcomes of each choice that ever had one


class Codes(NamedTuple):
    """Labels in the order of the task's own numbers. The hint and its outcomes come last."""

    choices: tuple[str, ...]
    outcomes: tuple[str, ...]
    hint: bool


def take_census(runs: Iterable[TrialRun], hint: str | None) -> Census:
    census = Census({}, {}, {}, {})
    for run in runs:
        pairs: dict[tuple[str, str], list[int]] = {}
        for i, pair in enumerate(zip(run.choices.text, run.outcomes.text, strict=True)):
            pairs.setdefault(pair, []).append(i)
        for (choice, outcome), where in pairs.items():
            if not choice:
                continue
            _count(census.choices, run.choices, where)
            if outcome:
                census.answered.setdefault(spelt(choice), set()).add(spelt(outcome))
                kind = census.hints if spelt(choice) == hint else census.outcomes
                _count(kind, run.outcomes, where)
    return census


def win_or_lose_codes(census: Census, layout: Layout, hint: str | None, arms: int | None) -> Codes:
    """For a task in which each option wins or loses. `arms` is their number, if that is fixed."""
    if not census.choices:
        raise ValueError("every trial is marked as missed, so there is no choice to fit")
    if not census.answered:
        raise ValueError(f"the column {layout.outcome!r} is blank after every choice")
    asked = census.choices.get(hint or "")
    if layout.hint is not None and not asked:
        raise ValueError(
            f"no choice is {layout.hint!r}, the hint; they are {_seen(census.choices)}"
        )
    if layout.hint_outcomes and not asked:
        raise ValueError("--hint-outcomes needs --hint, the choice that asks for a hint")
    chosen = {key: value for key, value in census.choices.items() if key != hint}
    # Where only one outcome is written, an option may well have none.
    answered = set(census.answered if len(census.outcomes) > 1 else chosen)
    if len(chosen) > 2 and len(census.outcomes) > 1:
        # A miss may be saved as a choice that always loses.
        answered -= {
            key
            for key, seen in census.answered.items()
            if len(seen) == 1 and key in chosen and _like_a_miss(key, chosen[key].times, *seen)
        }
    options = _options(chosen, answered, layout.choices, arms)
    outcomes = _loss_and_win(census.outcomes, layout.outcomes, layout.blank_outcome)
    if not asked:
        return Codes(options, outcomes, hint=False)
    hints = _hints(census.hints, layout.hint_outcomes, options)
    return Codes((*options, _shown(asked)), outcomes + hints, hint=True)


def ask_about_blanks(runs: Sequence[TrialRun], labels: Sequence[str], hint: str | None) -> None:
    """Some programs write nothing when nothing was won."""
    written = []
    for run in runs:
        chose = [t for t, choice in enumerate(run.choices.text) if choice and spelt(choice) != hint]
        blanks = [t for t in chose if not run.outcomes.text[t]]
        written.append((run, blanks, {spelt(run.outcomes.text[t]) for t in chose} - {""}))
    only_wins = all(seen <= {spelt(labels[1])} for _, _, seen in written)
    for run, blanks, seen in written:
        if len(seen) == 1 and len(blanks) >= (1 if only_wins else MANY_BLANKS):
            has, lacks = ("win", "loss") if spelt(labels[1]) in seen else ("loss", "win")
            raise Question(
                f"{run.outcomes.place(blanks[0])}: is this blank a {lacks}? The only outcome that "
                f"is written for {run.subject!r} is a {has}.",
                {
                    f"a blank is a {lacks}": {"blank_outcome": lacks},
                    "no outcome was shown there": {"blank_outcome": "unseen"},
                },
            )


def among(
    values: Values, labels: Sequence[str], advice: str, size: int | None = None
) -> tuple[str, ...]:
    """Check that the labels are distinct, and that the table holds no others."""
    keys = set(map(spelt, labels))
    if len(keys - {""}) != len(labels) or len(labels) < 2 or size not in (None, len(labels)):
        raise ValueError(
            f"{advice} needs {size or 'two or more'} different values: {listed(labels)}"
        )
    for key, value in values.items():
        if key not in keys:
            raise ValueError(
                f"{value.place}: {value.spelling!r} is not one of {listed(labels)} ({advice}). "
                "If the trial was missed, say so with --missed or --missed-if."
            )
    return tuple(labels)


def _like_a_miss(choice: str, times: int, outcome: str) -> bool:
    lost = outcome not in WINS and (number(outcome) or 0) <= 0
    return lost and (choice == "0" or bool(MISS.search(choice)) or times >= NEVER_PAYS)


def _options(
    chosen: Values, answered: set[str], given: Sequence[str], arms: int | None
) -> tuple[str, ...]:
    if given:
        return among(chosen, given, "--choices", arms)
    keys = _ordered(chosen)
    odd = [key for key in keys if key not in answered]
    if arms and len(keys) > arms:
        odd = odd or [_rarest(chosen)]
    elif len(keys) > 2:  # among numbered arms, a stray code stands out
        words = [key for key in keys if number(key) is None]
        if not words:
            odd += [key for key in keys if float(key) < 0]
            odd += [b for a, b in pairwise(keys) if float(b) - float(a) != 1]
        elif len(words) < len(keys):
            odd += words
        else:  # among named arms, a slip of the keyboard does
            rarest, following, *_ = sorted(keys, key=lambda key: chosen[key].times)
            if chosen[rarest].times == 1 and chosen[following].times >= 10:
                odd.append(rarest)
    if odd:
        hint = "with --hint if it asks for a hint, " if arms else ""
        raise ValueError(
            f"{chosen[odd[0]].place}: is {chosen[odd[0]].spelling!r} an option? The choices are "
            f"{_seen(chosen)}{f', and this task has {arms} options' if arms else ''}. Name it "
            f"{hint}with --missed if it means no response, or list the options with --choices."
        )
    return (*(_shown(chosen[key]) for key in keys), "(unchosen 1)", "(unchosen 2)")[
        : max(2, len(keys))
    ]


def _loss_and_win(seen: Values, given: Sequence[str], blank: str | None) -> tuple[str, ...]:
    if given:
        return among(seen, given, "--outcomes", 2)
    sides: dict[bool, str] = {}
    for key in sorted(seen, key=lambda key: -seen[key].times):
        value = number(key)
        won = key in WINS if value is None else value > 0
        if (value is None and key not in LOSSES + WINS) or sides.setdefault(won, key) != key:
            raise ValueError(
                f"{seen[key].place}: is {seen[key].spelling!r} a loss or a win? The outcomes are "
                f"{_seen(seen)}, and this task has two. Name them with --outcomes LOSS,WIN, and "
                "mark any missed trials with --missed or --missed-if."
            )
    loss, win = (name if name == blank else f"(no {name})" for name in ("loss", "win"))
    return tuple(_shown(seen[sides[w]]) if w in sides else (loss, win)[w] for w in (False, True))


def _hints(seen: Values, given: Sequence[str], options: Sequence[str]) -> tuple[str, ...]:
    if given:
        return among(seen, given, "--hint-outcomes", 2)
    if seen.keys() <= set(map(spelt, options)):
        return tuple(options)
    if len(seen) == 2 and all(number(key) is not None for key in (*seen, *options)):
        codes = _ordered(seen)
        return tuple(codes if float(options[0]) < float(options[1]) else reversed(codes))
    value = seen[_rarest(seen)]
    raise ValueError(
        f"{value.place}: which option does the hint {value.spelling!r} name? The hints are "
        f"{_seen(seen)}. Give the two for {listed(options)}, in order, with --hint-outcomes."
    )


def _count(values: Values, cells: Cells, where: list[int]) -> None:
    text = cells.text[where[0]]
    value = values.get(spelt(text)) or Value(text, cells.place(where[0]), 0)
    values[spelt(text)] = value._replace(times=value.times + len(where))


def _ordered(values: Values) -> list[str]:
    numeric = all(number(key) is not None for key in values)
    return sorted(values, key=float) if numeric else sorted(values)


def _rarest(values: Values) -> str:
    return min(values, key=lambda key: values[key].times)


def _shown(value: Value) -> str:
    return shown(value.spelling)


def _seen(values: Values) -> str:
    return listed(_shown(values[key]) for key in _ordered(values))
