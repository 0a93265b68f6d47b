import numpy as np
import pytest

from cookbook.fitting import read_study, reversal, simulate, study
from cookbook.fitting.tables.files import File
from tests.fitting.tables.reading import read, trials

CLEAN = "subject,trial,choice,outcome\nann,1,0,1\nann,2,,\nann,3,1,0\nbob,1,1,1\nbob,2,0,0\n"
EXPECTED = {"ann": ([0, -1, 1], [1, -1, 0]), "bob": ([1, 0], [1, 0])}


def long(*pairs):
    return "subject,choice,outcome\n" + "".join(f"a,{pair}\n" for pair in pairs)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("\n", "\n\n,,,\n"),
        CLEAN.replace(",,", ",NaN,n/a"),
        CLEAN.replace(",,", ",None,0"),
        CLEAN.replace(",1\n", ",1.0\n"),
        CLEAN.replace(",", ";").replace(";1\n", ";1,0\n"),
        CLEAN.replace("subject,trial,choice", "Subject,TRIAL,Choice"),
        CLEAN.replace("bob,1", "subject,trial,choice,outcome\nbob,1"),
        "\ufeff" + CLEAN,
        "Reversal study, spring term\n\n" + CLEAN,
        "Choice;;;\n" + CLEAN.replace(",", ";"),
        "\n".join(CLEAN.splitlines()[:1] + CLEAN.splitlines()[:0:-1]),
    ],
)
def test_the_ways_of_saving_a_table_give_one_study(text):
    assert trials(read(text)) == EXPECTED


def test_columns_in_memory_and_other_column_names():
    columns = {"who": ["a", "a"], "key": [np.nan, 2.0], "paid": [None, True]}
    found = read_study(columns, "reversal", subject="who", choice="key", outcome="paid")
    assert trials(found) == {"a": ([-1, 0], [-1, 1])}
    assert len(found.task.choices) == 2


@pytest.mark.parametrize("pair", ["loss,WIN", "-1,1", "0,10", "False,True", "incorrect,correct"])
def test_wins_and_losses_are_known_by_sign_or_name(pair):
    loss, win = pair.split(",")
    found = read(long(f"Right,{win}", f"left,{loss}", f"right,{loss}"))
    assert trials(found) == {"a": ([1, 0, 1], [1, 0, 0])}


def test_missed_trials_by_code_or_by_another_column():
    assert trials(read(long("1,1", "-99,0", "2,0"), missed=-99))["a"] == ([0, -1, 1], [1, -1, 0])
    text = "subject,choice,outcome,rt\na,1,1,0.4\na,2,0,NaN\na,2,0,0\n" + "a,1,1,1\n" * 3
    assert trials(read(text, missed_if="rt"))["a"][0][:3] == [0, -1, 1]
    assert trials(read(text, missed_if="RT=0.0"))["a"][0][:3] == [0, 1, -1]


def test_an_accent_is_one_letter_however_it_is_stored():
    assert trials(read(long("caf\u00e9,1", "cafe\u0301,0", "tea,1")))["a"][0] == [0, 0, 1]


def test_a_column_that_looks_like_blocks_is_pointed_out_until_it_is_used():
    rows = [f"a,{phase},{i % 2},1,{i + 1}" for phase in ("pre", "post") for i in range(6)]
    text = "\n".join(["subject,Test phase,choice,outcome,rt", *rows])
    (note,) = read(text).notes
    assert "--block 'Test phase'" in note
    assert not read(text, block="Test phase").notes


def test_a_mistyped_label_does_not_become_another_arm():
    text = long(*["teal,1", "plum,0", "ochre,1"] * 10, "tael,0")
    with pytest.raises(ValueError, match=r"row 32, column 'choice': is 'tael' an option"):
        read(text, task="bandit")
    arms = ["teal", "plum", "ochre", "tael"]
    assert read(text, task="bandit", choices=arms).task.choices == tuple(arms)


def test_a_stray_name_is_pointed_out():
    assert "mistyped: 'aa'" in read(long(*["0,1", "1,0"] * 6) + "aa,0,1").notes[0]


def test_a_choice_without_an_outcome_is_kept():
    assert trials(read(long("0,1", "1,", "1,0")))["a"] == ([0, 1, 1], [1, -1, 0])


@pytest.mark.parametrize(
    ("pairs", "options"),
    [
        (("0,0", "1,1", "2,3", "2,2"), {"hint": 2}),
        (("0,0", "1,1", "2,1", "2,0"), {"hint": 2}),
        (("l,0", "r,1", "Hint,r", "hint,l"), {}),
        (("l,0", "r,1", "ask,up", "ask,zig"), {"hint": "ask", "hint_outcomes": "zig,up"}),
        (("1,0", "0,1", "2,2", "2,3"), {"hint": 2, "choices": "1,0"}),
    ],
)
def test_a_hint_names_an_option(pairs, options):
    assert trials(read(long(*pairs), **options))["a"] == ([0, 1, 2, 2], [0, 1, 3, 2])


def test_trials_that_restart_in_each_block_are_put_in_order():
    text = "subject,block,trial,choice,outcome\na,10,1,2,1\na,9,2,1,0\na,9,1,0,1\n"
    (subject,) = read(text, task="bandit").subjects
    assert subject.choices.tolist() == [0, 1, 2]
    assert subject.starts.tolist() == [True, False, True]


def test_a_folder_with_a_file_for_each_run(tmp_path):
    for name in ("sub-01_run-1", "sub-01_run-2", "sub-02_run-1"):
        (folder := tmp_path / name[:6] / "beh").mkdir(parents=True, exist_ok=True)
        (folder / f"{name}_events.tsv").write_text("choice\toutcome\n1\t1\n2\t0\n")
    (tmp_path / "participants.tsv").write_text("participant_id\tarm\nsub-02\tB\nsub-01\tA\n")
    found = read_study(tmp_path, "reversal", group="arm")
    assert [(s.name, s.group) for s in found.subjects] == [("sub-01", "A"), ("sub-02", "B")]
    assert found.subjects[0].starts.tolist() == [True, False, True, False]
    assert "several files" in found.notes[0]


def test_wide_tables_are_matched_by_subject_and_trial():
    choices = "subject,0,1,2,arm\nann,0.0,,1.0,x\nbob,1,0,,y\n"
    outcomes = "subject,2,1,0\nbob,,0,1\nann,0,,1\n"
    both = (
        "id,choice_1,outcome_1,choice_2,outcome_2,choice_3,outcome_3\nann,0,1,,,1,0\nbob,1,1,0,0,,"
    )
    expected = EXPECTED | {"bob": ([1, 0, -1], [1, 0, -1])}
    found = read(outcomes, choices, names=("outcomes.csv", "keys.csv"), wide=True, group="arm")
    assert trials(found) == trials(read(both, wide=True)) == expected
    assert [subject.group for subject in found.subjects] == ["x", "y"]


def test_a_simulated_study_survives_its_own_table():
    made, _ = simulate(reversal(hint=True), subjects=3, trials=80, blocks=2, groups="xyx")
    for task in ("reversal", made.task):
        found = read(made.to_csv(), task=task)
        assert trials(found) == trials(made)
        assert [s.group for s in found.subjects] == ["x", "y", "x"]


@pytest.mark.parametrize(
    ("texts", "options", "message"),
    [
        ([long("0,1", "0,1", "1,0", "1,0", "9,0")], {}, "t.csv, row 6, column 'choice': is '9'"),
        ([long("1,1", "2,0", "99,0")], {"task": "bandit"}, "row 4, column 'choice': is '99'"),
        ([long("a,1", "b,0", "skip,")], {"task": "bandit"}, "row 4, column 'choice': is 'skip'"),
        ([long("0,1", "0,1", "1,2")], {}, "row 4, column 'outcome': is '2' a loss or a win"),
        ([long("0,1", "0,0", "0,0", "1,-1")], {}, "row 5, column 'outcome': is '-1' a loss"),
        ([long("0,reward", "1,none")], {}, "row 3, column 'outcome': is 'none' a loss"),
        ([long("0,1", "1,0")], {"choices": "0,2"}, "row 3, column 'choice': '1' is not one of"),
        ([long("l,0", "r,1", "hint,up")], {}, "row 4, column 'outcome': which option"),
        ([long("0,1", "1,0")], {"hint": 2}, "no choice is '2'"),
        ([long("0,1", "1,0")], {"task": "bandit", "hint": 1}, "for the reversal task"),
        ([long("0,1", "1,0,7")], {}, "t.csv, row 3, column 4"),
        ([long("0,1", "1")], {}, "row 3, column 'outcome': the row ends"),
        ([long("0,1", '"1,0', "0,1", "0,1")], {}, "t.csv, row 3"),
        (['choice,outcome,note\n0,1,"oops\n1,0,\n0,1,\n'], {}, "row 2: a quotation mark"),
        ([long(",", ",")], {}, "every trial is marked as missed"),
        (["Title\n\n" + CLEAN.replace("bob,2", ",2")], {}, "row 8, column 'subject'"),
        ([CLEAN.replace("bob,2", "bob,1")], {}, "row 6, column 'trial': trial 1 is also in row 5"),
        ([CLEAN.replace("trial", "Choice")], {}, "columns 2 and 3 are both called 'choice'"),
        ([CLEAN.replace("subject", "id")], {}, "row 5, column 'id': is 'bob' another subject"),
        ([CLEAN.replace("choice", "key")], {}, "no column 'choice'; it has .* --choice"),
        (
            [CLEAN.replace("trial", "group")],
            {},
            "row 4, column 'group': 'ann' is in the group|row 3",
        ),
        ([CLEAN.replace("bob,2", "Bob,2")], {}, "row 6, column 'subject': is 'Bob' the same"),
        ([CLEAN + "Total,9,,"], {}, "row 7, column 'subject': is 'Total' a subject"),
        (["choice,outcome,block\n0,1,1\n0,1,#REF!\n0,1,1"], {}, "row 3, column 'block'"),
        ([long("0,", "1,")], {}, "'outcome' is blank after every choice"),
        ([CLEAN], {"group": "arm"}, "no column 'arm'"),
        ([CLEAN], {"chioce": "key"}, "no option 'chioce'"),
        ([CLEAN], {"participants": File("p.csv", b"subject,group\nann,x")}, "no row for 'bob'"),
        ([CLEAN], {"wide": True, "block": "b"}, "--block does not apply"),
        ([CLEAN], {"task": "maze"}, "no task 'maze'"),
        (["s,1,2\na,0,1\n", "s,1,2\nb,0,1\n"], {"wide": True}, "differ in the subjects 'a', 'b'"),
        (["s,1,2\na,0,1\n", "s,1,2\na,1,x\n"], {"wide": True}, "u.csv, row 2, column '2'"),
        ([""], {}, "t.csv needs a header row"),
    ],
)
def test_what_is_ambiguous_is_named(texts, options, message):
    with pytest.raises(ValueError, match=message):
        read(*texts, **options)


def test_an_oversize_study_is_refused(monkeypatch):
    monkeypatch.setattr(study, "MAX_TRIALS", 4)
    with pytest.raises(ValueError, match="5 trials are over the limit of 4"):
        read(CLEAN)
