"""Tables that would give a wrong fit as they stand. Each answer must give the true trials."""

import random

import pytest

from cookbook.fitting import read_study
from tests.fitting.tables.reading import answers, read, trials

RANDOM = random.Random(0)
TRUE = [
    {"subject": name, "choice": RANDOM.choice(["oak", "elm"]), "outcome": RANDOM.choice("01")}
    | ({"choice": "", "outcome": ""} if t % 13 == first else {})
    for first, name in enumerate(("001", "002", "zoë"), 5)
    for t in range(40)
]


def text(rows):
    return "\n".join(",".join(map(str, cells)) for cells in [rows[0], *(r.values() for r in rows)])


def renamed(rows, **titles):
    return [{titles.get(title, title): cell for title, cell in row.items()} for row in rows]


def assert_true_once_answered(rows, answer):
    assert answers(read, text(rows))[0] == answer
    assert trials(read(text(rows), **answer)) == trials(read(text(TRUE)))


@pytest.mark.parametrize(
    ("title", "usual", "missed", "answer"),
    [
        ("rt", 0.5, "", "rt"),
        ("choiceRT", 500, 0, "choiceRT=0"),
        ("reaction_time", 0.5, -999, "reaction_time=-999"),
        ("chose_old", 1, "NaN", "chose_old"),
        ("Timed Out", "FALSE", "TRUE", "Timed Out=true"),
        ("responded", 1, 0, "responded=0"),
        ("status", "ok", "too slow", "status=too slow"),
    ],
)
def test_a_filled_in_choice_is_not_scored_unasked(title, usual, missed, answer):
    filled = {"choice": "oak", "outcome": 0, title: missed}
    rows = [row | ({title: usual} if row["choice"] else filled) for row in TRUE]
    assert_true_once_answered(rows, {"missed_if": answer})
    assert all(-1 not in made for made, _ in trials(read(text(rows), missed_if="none")).values())


@pytest.mark.parametrize("title", ["confidence_rt", "prev_choice", "remark"])
def test_other_blanks_are_only_noted(title):
    rows = [row | {title: i % 10 or ""} for i, row in enumerate(TRUE)]
    assert title in read(text(rows)).notes[0]


@pytest.mark.parametrize("keys", [("left", "right"), ("z", "m"), ("0", "1")])
def test_the_picture_is_the_choice_when_the_pictures_change_sides(keys):
    rng, rows = random.Random(1), []
    for row in TRUE:
        sides = rng.sample(["oak", "elm"], 2)
        key = row["choice"] and keys[sides.index(row["choice"])]
        rows.append(row | {"choice": key, "rightImage": sides[1], "leftImage": sides[0]})
    assert_true_once_answered(rows, {"shown": "{}=leftImage,{}=rightImage".format(*keys)})
    with pytest.raises(ValueError, match=f"--shown has no column for '{keys[1]}'"):
        read(text(rows), shown=f"{keys[0]}=leftImage")
    named = [row | {"choice": true["choice"]} for row, true in zip(rows, TRUE, strict=True)]
    assert trials(read(text(named))) == trials(read(text(TRUE)))


def test_a_schedule_of_rewards_is_not_taken_for_pictures():
    rows = [row | {"left_pays": i % 2, "right_pays": 1 - i % 2} for i, row in enumerate(TRUE)]
    assert not read(text(rows)).notes


def test_trial_numbers_under_another_title_put_rows_in_order_and_find_misses():
    rows = [row | {"TrialNr": i % 40 + 1} for i, row in enumerate(TRUE)]
    assert_true_once_answered(sorted(rows, key=lambda row: row["choice"]), {"trial": "TrialNr"})
    assert_true_once_answered([row for row in rows if row["choice"]], {"trial": "TrialNr"})
    restarting = [row | {"TrialNr": i % 20} for i, row in enumerate(TRUE)]
    assert trials(read(text(restarting))) == trials(read(text(TRUE)))


@pytest.mark.parametrize("title", ["PROLIFIC_PID", "subject_nr", "workerId", "Deelnemer"])
def test_several_people_are_not_pooled_as_one(title):
    assert_true_once_answered(renamed(TRUE, subject=title), {"subject": title})


@pytest.mark.parametrize(("code", "arms"), [("0", "12"), ("too slow", ["b", "a"])])
def test_a_code_for_a_miss_does_not_become_an_arm(code, arms):
    labels = {"elm": min(arms), "oak": max(arms), "": code}
    table = text([r | {"choice": labels[r["choice"]], "outcome": r["outcome"] or 0} for r in TRUE])
    with pytest.raises(ValueError, match=f"is '{code}' an option"):
        read(table, task="bandit")
    assert trials(read(table, task="bandit", missed=code)) == trials(read(text(TRUE)))


def test_a_copy_of_someones_trials_is_not_counted_again():
    with pytest.raises(ValueError, match=r"row 122, .* the 40 trials of '001' come again"):
        read(text(TRUE + TRUE[:40]))
    own = text([{"choice": row["choice"], "outcome": row["outcome"]} for row in TRUE[:40]])
    study = read(own, own, own, names=("ann (1).csv", "ann - Copy.csv", "ann.csv"))
    assert list(trials(study)) == ["ann"]
    twins = read(own, own, names=("ann.csv", "bob.csv"))
    assert "may be copies: 'ann', 'bob'" in repr(twins)


def test_participants_are_found_without_their_zeros_but_never_twice():
    def groups(rows):
        people = "participant,group\n1,a\n2,b\nZoë,a"
        return [
            s.group for s in read(text(rows), people, names=("t.csv", "participants.csv")).subjects
        ]

    assert groups(TRUE) == ["a", "b", "a"]
    with pytest.raises(ValueError, match="could be '001' or '01'"):
        groups([row | {"subject": row["subject"].replace("002", "01")} for row in TRUE])


def test_psychopys_counters_of_one_loop_make_one_note():
    titles = ("blocks.thisTrialN", "blocks.thisN", "blocks.thisIndex")
    rows = [row | dict.fromkeys(titles, i % 40 // 20) for i, row in enumerate(TRUE)]
    (note,) = read(text(rows)).notes
    assert "--block blocks.thisN" in note


def test_a_printed_study_accounts_for_its_rows():
    lines = [line.split() for line in repr(read(text(TRUE))).splitlines()]
    assert ["scored", "111"] in lines and ["missed", "with", "no", "choice", "9"] in lines


def test_a_refusal_names_what_is_there(tmp_path):
    with pytest.raises(ValueError, match=r"'key_resp\.keys'"):
        read(text([dict.fromkeys([*(f"c{i}" for i in range(30)), "key_resp.keys"], 1)]))
    (tmp_path / "ann.json").write_text("[]")
    with pytest.raises(ValueError, match=r"no table to read among 'ann\.json'"):
        read_study(tmp_path, "reversal")
