"""Which rows are trials. The samples hold one person's 40 trials, saved in several ways."""

import csv
import io
import json
import shlex
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cookbook import Model
from cookbook.cli import main
from cookbook.fitting import audit, fit, model_task, read_study, reversal, simulate
from cookbook.fitting._outputs import export, summaries
from cookbook.fitting.tables.layout import Question
from tests.fitting.tables.reading import SAMPLES, answers, fates, read, trials

PSYCHOPY = "--choice pick.keys --outcome reward"
PLAYS = ["left,1", "left,0", "right,1", "right,1", "right,0", "left,1"] * 3


def numbered(numbers, blocks=None, subject="a"):
    rows = zip(blocks or [1] * len(numbers), numbers, PLAYS * 9, strict=False)
    return "subject,block,trial,choice,outcome\n" + "".join(
        f"{subject},{block},{number},{play}\n" for block, number, play in rows
    )


@pytest.mark.parametrize(
    ("command", "proposal", "others"),
    [
        ("clean.csv", "", 0),
        (f"psychopy.csv {PSYCHOPY}", "", 6),
        (f"psychopy.csv {PSYCHOPY} --trial trials.thisN", "", 6),
        ("jspsych.csv --choice response --outcome reward", "--rows screen=pick", 81),
        (
            "jspsych.csv --choice response --outcome reward --trial trial_index",
            "--rows screen=pick",
            81,
        ),
        ("blank-losses.csv", "--blank-outcome loss", 0),
        ("rest-breaks.csv", "--block none", 0),
        ("numbered-with-gaps.csv", "", 0),
        ("own-names.csv --subject id --group arm --choice key --outcome paid", "", 0),
    ],
)
def test_each_sample_gives_the_clean_tables_evidence(command, proposal, others, capsys):
    name, *options = command.split()
    words = ["fit", str(SAMPLES / name), "--task", "reversal", "--json", *options]
    words += ["--models", "active-inference,rescorla-wagner"]
    if proposal:
        assert main(words) == 1
        assert f"add {proposal}." in capsys.readouterr().err
    assert main(words + shlex.split(proposal)) == 0
    result = json.loads(capsys.readouterr().out)
    evidence = [model["subjects"][0]["log_evidence"] for model in result["models"].values()]
    assert evidence == pytest.approx([-12.2346, -12.0507], abs=5e-5)
    kinds = "scored", "missed", "not a trial"
    sizes = [sum(e["size"] for e in result["account"] if e["fate"] == fate) for fate in kinds]
    assert sizes == [38, 2, others]


def test_the_command_and_the_report_print_the_account(capsys, tmp_path):
    table = str(SAMPLES / "psychopy.csv")
    options = f"--task reversal {PSYCHOPY} --models chance --out".split()
    assert main(["fit", table, *options, str(tmp_path)]) == 0
    for text in capsys.readouterr().out, (tmp_path / "report.html").read_text("utf-8"):
        assert "38 scored, 2 missed" in text and "2 with no choice (rows 13, 33)" in text
        assert "6 outside the loop of trials (rows 2, 3, 14, 25 and others)" in text


def test_the_account_holds_every_row_once():
    head = "subject,trial,choice,outcome,rt\n"
    text = f"Study 2\n\n{head}a,1,l,1,2\n\na,2,,,\n{head}a,3,r,0,\na,,,,\na,5,r,1,3\n,,,,\n"
    study = read(text, missed_if="rt")
    assert {entry.why: (entry.size, entry.rows) for entry in study.account} == {
        "": (2, ()),
        "with no choice": (1, (6,)),
        "where 'rt' is blank": (1, (8,)),
        "with no row, where the trial numbers skip": (1, ()),
        "above the header": (2, (1, 2)),
        "a repeat of the header": (1, (7,)),
        "empty": (2, (5, 11)),
        "with no trial number, choice or outcome": (1, (9,)),
    }


def psychopy(plays, pick, extra):
    named = pick("trials", "loop")
    for t, (choice, outcome) in enumerate(plays):
        for _ in range(extra()):
            yield pick({"go_on.keys": "space"}, {"blocks.thisN": t // 9}, {"practice.thisN": 0})
        counters = {"blocks.thisN": t // 9, f"{named}.thisN": t}
        yield counters | {"key": choice or pick("None", ""), "paid": outcome}


def jspsych(plays, pick, extra):
    column, name = pick("task", "screen", "teil"), pick("pick", "choice", "wahl")
    later, between, plugin = pick(False, True), pick(False, True), "html-keyboard-response"

    def screens():
        for choice, outcome in plays:
            for _ in range(extra()):
                kind = pick("instructions", "rest", "", "anleitung")
                row = {column: kind, "key": pick("null", " ", "Enter"), "stimulus": "<p>a,\nb</p>"}
                yield row | {"trial_type": pick(plugin, "instructions")}
            if between:
                yield {column: pick("fixation", ""), "key": "null", "stimulus": "+"}
            yield {column: name, "key": choice or "null", "paid": "" if later else outcome}
            if later:
                yield {column: "feedback", "key": "null", "paid": outcome}

    for i, row in enumerate(screens()):
        yield {"trial_type": plugin, "trial_index": i, "stimulus": "?"} | row


def bids(plays, pick, extra):
    column, later, repeated = pick("trial_type", "event"), pick(False, True), pick(False, True)
    counted = pick(False, True)
    for t, (choice, outcome) in enumerate(plays):
        own = {"key": choice or "n/a", "paid": outcome or "n/a"}
        every = {"onset": t, "key": "n/a", "paid": "n/a"} | ({"trial": t} if counted else {})
        every |= own if repeated else {}
        for _ in range(1 if repeated else extra()):
            yield every | {column: "cue" if repeated else pick("cue", "scanner_pulse", "n/a")}
        yield every | own | {column: "decision"} | ({"paid": "n/a"} if later else {})
        if later:
            yield every | {column: "feedback", "paid": own["paid"]}


@settings(max_examples=150)
@given(st.sampled_from([psychopy, jspsych, bids]), st.integers(0, 10**6), st.floats(0, 1))
def test_rows_that_are_not_trials_change_nothing_or_are_refused(style, seed, often):
    """The estimates depend on the coded trials alone. The first answer offered must be right."""
    rng = np.random.default_rng(seed)
    made = rng.choice(["left", "right", ""], size=rng.integers(12, 40), p=[0.45, 0.45, 0.1])
    plays = [("left", "1"), ("right", "0"), *((c, c and str(rng.integers(2))) for c in made)]
    rows = list(
        style(plays, lambda *a: a[rng.integers(len(a))], lambda: int(rng.binomial(2, often)))
    )
    table = io.StringIO()
    writer = csv.DictWriter(table, list(dict.fromkeys(key for row in rows for key in row)))
    writer.writeheader()
    writer.writerows(rows)
    options = {"choice": "key", "outcome": "paid"}
    for _ in range(3):
        try:
            study = read(table.getvalue(), **options)
            break
        except Question as asked:
            options |= next(iter(asked.answers.values()))
    clean = read_study(
        dict(zip(("choice", "outcome"), zip(*plays, strict=True), strict=True)), "reversal"
    )
    for found, expected in zip(study.trials(), clean.trials(), strict=True):
        np.testing.assert_array_equal(found, expected)
    assert sum(entry.size for entry in study.account) == len(rows)


@pytest.mark.parametrize(
    ("title", "made", "missed"),
    [
        ("status", "ok", "aborted"),
        ("feedback", "shown", "Too slow!"),
        ("trial_type", "go", "no_response"),
        ("error", "none", "fixation break"),
        ("comment", "", "sneezed"),
        ("message", "", "Respond sooner"),
        ("correct", "true", ""),
        ("rt", "0.5", "-1"),
    ],
)
def test_a_column_that_only_marks_the_missed_trials_raises_no_question(title, made, missed):
    rows = [f"{play},{made}" for play in PLAYS]
    rows[4] = rows[9] = f",,{missed}"
    study = read("\n".join([f"choice,outcome,{title}", *rows]))
    assert fates(study) == {("scored", ""): 16, ("missed", "with no choice"): 2}


def test_a_test_phase_with_no_feedback_is_made_of_trials():
    rows = [f"learn,{play}" for play in PLAYS] + ["test,left,", "test,right,"] * 3
    assert fates(read("\n".join(["phase,choice,outcome", *rows]))) == {("scored", ""): 24}


@pytest.mark.parametrize(
    ("titles", "practice", "main", "proposal"),
    [
        ("phase", "practice", "main", "phase=main"),
        ("is_practice", "True", "False", "is_practice=False"),
        ("warm.thisN,trials.thisN", "0,", ",0", "trials.thisN"),
    ],
)
def test_practice_is_asked_about(titles, practice, main, proposal):
    rows = [f"{practice},right,0"] * 3 + [f"{main},{play}" for play in PLAYS]
    text = "\n".join([f"{titles},choice,outcome", *rows])
    offered = answers(read, text)
    assert offered == [{"rows": [proposal]}, {"rows": ["all"]}]
    assert [len(read(text, **each).subjects[0].choices) for each in offered] == [18, 21]


def test_a_loop_of_rests_inside_the_trials_adds_no_trial():
    rows = ["0,,l,1", "1,0,r,0", "1,,,", "2,0,None,", "2,,,", "3,,None,", "4,,l,0"]
    study = read("\n".join(["trials.thisN,rests.thisN,choice,outcome", *rows]))
    assert trials(study)["t"][0] == [0, 1, -1, -1, 0]


def test_a_row_that_lacks_what_even_a_missed_trial_has_is_not_taken_for_one():
    rows = [f"{t},{play}" for t, play in enumerate(PLAYS)]
    text = "\n".join(["subject,trial_nr,choice,outcome", *(f"a,{r}" for r in [*rows, ",,"])])
    assert fates(read(text))["not a trial", "with no trial number, choice or outcome"] == 1
    rows = [f"a,{'xy'[t % 2]},{play}" for t, play in enumerate([*PLAYS, ","])]
    text = "\n".join(["subject,picture,choice,outcome", *rows, "a,,,"])
    assert answers(read, text)[0] == {"rows": ["picture=x,y"]}


def test_screens_that_nothing_names_are_still_noticed():
    text = "onset,choice,outcome\n" + "".join(f"{t},,\n{t}.5,{p}\n" for t, p in enumerate(PLAYS))
    assert answers(read, text)[0] == {"rows": ["choice"]}
    assert fates(read(text, rows="choice"))["scored", ""] == 18


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ("pick,l,\nfb,,0\nfb,,1\n", {}, "row 4, column 'outcome': the choice in row 2 is followed"),
        ("cue,,1\npick,l,\ncue,,0\npick,r,\n", {}, "outcomes seem to come before their choices"),
        ("pick,l,1\n", {"rows": "screen=pick,pik"}, "no row has 'pik' in the column 'screen'"),
        ("pick,l,1\n", {"rows": "page=pick"}, "no column 'page'"),
        ("pick,l,1\nfb,r,0\n", {"rows": ["screen=pick", "choice=r"]}, "no row meets every"),
    ],
)
def test_rows_that_cannot_be_paired_or_found_are_refused(rows, options, message):
    with pytest.raises(ValueError, match=message):
        read("screen,choice,outcome\n" + rows, **{"rows": "screen=pick"} | options)


def test_a_subject_whom_rows_leaves_out_is_named():
    text = "subject,day,choice,outcome\nann,1,l,1\nann,1,r,0\nbob,2,l,1\n"
    assert "no row is a trial of 'bob'" in read(text, rows="day=1").notes[0]


def test_bare_separators_are_a_missed_trial_only_where_one_would_leave_nothing_else():
    assert trials(read("choice,outcome\nl,1\n,\n\nr,0\n,\n"))["t"][0] == [0, -1, 1]
    assert trials(read("choice;outcome;rt\nl;1;2\n;;\nr;0;3\n"))["t"][0] == [0, -1, 1]
    assert trials(read("choice,outcome\nl,1\n,\nNA,NA\nr,0\n"))["t"][0] == [0, -1, 1]
    assert trials(read("onset,choice,outcome\n1,l,1\n,,\n2,r,0\n"))["t"][0] == [0, 1]


@pytest.mark.parametrize(
    ("numbers", "options", "expected"),
    [
        ([1, 2, 3, 5, 6, 9], {}, [1, 2, 3, 4, 5, 6, 7, 8, 9]),
        ([1, 2, 3, 5, 6, 9], {"gaps": "ignored"}, [1, 2, 3, 5, 6, 9]),
        ([2, 5, 8, 11, 15, 18], {}, [2, 5, 8, 11, 15, 18]),
        ([101, 102, 103, 201, 202], {}, [101, 102, 103, 201, 202]),
        ([1, 2, 3, 10], {"gaps": "missed"}, list(range(1, 11))),
        ([3, 1, 2], {"trial": "none"}, [1, 2, 3]),
    ],
)
def test_a_number_with_no_row_is_a_miss_where_the_column_counts_trials(numbers, options, expected):
    (subject,) = read(numbered(numbers), **options).subjects
    assert subject.numbering().trials == expected
    assert (subject.choices < 0).sum() == len(expected) - len(numbers)


def test_a_long_gap_or_one_that_everybody_has_is_asked_about():
    both = [{"gaps": "missed"}, {"gaps": "ignored"}]
    assert answers(read, numbered([1, 2, 3, 30, 31])) == both
    assert answers(read, *(numbered([1, 2, 3, 5], subject=name) for name in "abc")) == both
    with pytest.raises(ValueError, match="over the limit"):
        read(numbered([1, 2, 10**12]), gaps="missed")


def test_a_row_that_was_left_out_leaves_no_gap():
    text = numbered(range(1, 7), [1, 1, 2, 1, 1, 1])
    assert fates(read(text, rows="block=1")).keys() == {
        ("scored", ""),
        ("not a trial", "left out by --rows, on 'block'"),
    }


def test_each_task_says_whether_its_blocks_start_afresh():
    running, restarting = (numbered(n, [1, 1, 2, 2]) for n in ([1, 2, 3, 4], [1, 2, 1, 2]))
    afresh, onward = [True, False, True, False], [True, False, False, False]
    for text, options, expected in [
        (running, {"task": "bandit"}, afresh),
        (running, {"task": "bandit", "block": "none"}, onward),
        (running, {"block": "block"}, afresh),
        (running, {"block": "none"}, onward),
        (restarting, {}, afresh),
        (restarting, {"block": "none"}, onward),
    ]:
        assert read(text, **options).subjects[0].starts.tolist() == expected
    files = numbered([3, 4]), numbered([1, 2])
    offered = answers(read, *files)
    assert [read(*files, **o).subjects[0].starts.tolist() for o in offered] == [onward, afresh]


def test_audits_and_the_table_of_trials_keep_the_researchers_numbers():
    numbers = range(11, 51)
    table = {"trial": numbers, "choice": ["right" if n == 20 else "left" for n in numbers]}
    result = fit(read_study(table | {"outcome": [n % 2 for n in numbers]}, "reversal"), ["chance"])
    assert audit(result, "the table", 20)[0]["choice"] == "right"
    assert [r[3] for r in export.tables(result)["trials.csv"] if r[4] == "right"] == [20]
    with pytest.raises(ValueError, match="trials 11 to 50, not 3"):
        audit(result, "the table", 3)

    result = fit(read(numbered([0, 1, 0, 1], ["Pre", "Pre", "Post", "Post"])), ["chance"])
    assert [(t["block"], t["trial"]) for t in audit(result, "a", 0)] == [("Pre", 0), ("Post", 0)]


def test_a_blank_is_asked_about_only_where_one_outcome_is_never_written():
    wins = "choice,outcome\nl,1\nr,\n,\nl,\n"
    found = [trials(read(wins, **each))["t"][1] for each in answers(read, wins)]
    assert found == [[1, 0, -1, 0], [1, -1, -1, -1]]
    mixed = read(wins + "r,0\n")
    assert trials(mixed)["t"][1] == [1, -1, -1, -1, 0]
    assert summaries.reading(mixed)["Choices with no outcome"].startswith("2,")
    one_of_two = "choice,outcome\nl,0\nr,1\n", "choice,outcome\n" + "l,1\nr,\n" * 5
    assert answers(read, *one_of_two)[0] == {"blank_outcome": "loss"}
    hinted = read(wins + "hint,\nhint,r\n", blank_outcome="loss")
    assert trials(hinted)["t"][1][-2:] == [-1, 3]


@pytest.mark.parametrize("word", ["null", "none", "NA"])
def test_a_tasks_own_names_win_over_the_words_for_missing(word):
    text = f"choice,outcome\n{word},{word}\ngo,win\ngo,\nnan,win\n"
    task = replace(reversal(), choices=(word, "go"), outcomes=(word, "win"))
    for study in read(text, task=task), read(text, choices=task.choices, outcomes=task.outcomes):
        assert trials(study)["t"] == ([0, 1, 1, -1], [0, 1, -1, -1])


def test_an_impossible_observation_names_its_file_and_row():
    def build():
        return Model(A=[np.eye(2)], B=[np.stack([np.eye(2)] * 2, axis=-1)])

    task = replace(model_task("still", build), choices=("l", "r"), outcomes=("x", "y"))
    rows = [f"ann,{n},l,{'xy'[n == 17]}" for n in range(11, 21)] + ["bob,1,l,x", "bob,2,r,x"]
    result = fit(read("\n".join(["subject,trial,choice,outcome", *rows]), task=task))
    assert "t.csv, row 8, trial 17: " in result.excluded["ann"] and "bob" not in result.excluded


@pytest.mark.parametrize("name", ["=1+1", "+SUM(A1)", "@x", "-a"])
def test_a_studys_own_table_holds_no_live_formula(name):
    made, _ = simulate(reversal(), subjects=1, trials=3, groups=[name])
    made = replace(made, subjects=(made.subjects[0]._replace(name=name),))
    assert made.to_csv().splitlines()[1].startswith(f"'{name},'{name},1,")
