"""Formats, encodings and folders."""

import gzip

import pytest

from cookbook.cli import main
from cookbook.fitting import read_study
from cookbook.fitting.tables import files
from cookbook.fitting.tables.evidence import compare_table
from cookbook.fitting.tables.files import File
from tests.fitting.tables.reading import SAMPLES, answers, read, trials, workbook

ONE = "choice,outcome\nl,1\nr,0\n"
SAVED = {
    "utf-8.csv": lambda text: text.encode(),
    "marked.csv": lambda text: text.encode("utf-8-sig"),
    "unicode.txt": lambda text: text.replace(",", "\t").encode("utf-16"),
    "big-endian.csv": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "windows.csv": lambda text: text.encode("cp1252"),
    "packed.csv.gz": lambda text: gzip.compress(text.encode()),
    "PACKED.TSV.GZ": lambda text: gzip.compress(text.replace(",", "\t").encode("cp1252")),
    "book.xlsx": lambda text: workbook(data=text),
}


def folder(root, contents):
    for name, data in contents.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(data.encode() if isinstance(data, str) else data)
    return root


def names(root, **options):
    return [subject.name for subject in read_study(root, "reversal", **options).subjects]


def skipped(study):
    return {e.file.rpartition("/")[2]: e.why for e in study.account if e.fate == "skipped"}


@pytest.mark.parametrize("file", SAVED)
@pytest.mark.parametrize("name", ["José", "Søren", "Niño", "Hélène", "€5"])
def test_every_format_gives_the_same_trials_and_names(file, name):
    text = (SAMPLES / "clean.csv").read_text()
    found = read_study(File(file, SAVED[file](text.replace("p1", name))), "reversal")
    assert trials(found) == {name: trials(read(text))["p1"]}


@pytest.mark.parametrize("name", ["✓", "−1", "É", "Ольга", "李"])
def test_utf_8_is_never_taken_for_windows_1252(name):
    text = "subject,choice,outcome\n" + "b,l,0\n" * 500 + f"{name},r,1\n" * 300
    assert list(trials(read(text))) == ["b", name]


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.xlsx", b"choice,outcome", "a.xlsx cannot be read as a table"),
        ("a.csv.gz", gzip.compress(ONE.encode())[:-9], "a.csv.gz cannot be read as a table"),
        ("a.csv", b"\x81\x8d" * 50, "not text in UTF-8, UTF-16 or Windows-1252"),
        ("a.xls", b"", r"Save it as \.xlsx"),
        ("a.csv.gz", gzip.compress(ONE.encode() * 1000), "unpacked, it is over the limit"),
        ("a.xlsx", workbook(data=ONE * 200), "unpacked, it is over the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_or_oversize_file_is_named(name, data, message, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 15_000)
    with pytest.raises(ValueError, match=message):
        read_study(File(name, data), "reversal")


def test_a_workbooks_sheets_are_chosen_and_accounted_for():
    study = read_study(File("b.xlsx", workbook(notes="Run in May", data=ONE)), "reversal")
    assert list(trials(study)) == ["b"] and list(skipped(study)) == ["b.xlsx [notes]"]
    book = File("b.xlsx", workbook(ann=ONE, bob=ONE))
    assert answers(names, book) == [{"sheet": "ann"}, {"sheet": "bob"}, {"sheet": "all"}]
    assert names(book, sheet="all") == ["ann", "bob"] and names(book, sheet="bob") == ["b"]
    wide = workbook(outcomes="subject,1,2\na,1,0", keys="subject,1,2\na,l,r")
    assert trials(read_study(File("w.xlsx", wide), "reversal", wide=True))["a"] == ([0, 1], [1, 0])
    evidence = workbook(data="subject,m,n\na,1,2")
    assert compare_table(File("e.xlsx", evidence), "bic").models == ["m", "n"]


def test_everyone_in_a_folder_is_read_and_every_other_file_is_named(tmp_path, capsys):
    people = {"a.csv": ONE, "b.CSV": ONE, "c.txt": ONE, "d.xlsx": workbook(data=ONE)}
    people["e.tsv.gz"] = gzip.compress(ONE.encode())
    rest = {"._a.csv": b"\0\5\x16\7", "~$d.xlsx": b"", "a.psydat": b"", "README.txt": "Hello"}
    rest |= {"a.xlsx": workbook(data=ONE), "quit.csv": "date\n1\n", "old/f.csv": ONE, "g.xls": b""}
    rest["locked.xlsx"] = b"\xd0\xcf"
    study = read_study(folder(tmp_path, people | rest), "reversal")
    assert list(trials(study)) == list("abcde")
    assert skipped(study).keys() == {name.rpartition("/")[2] for name in rest}
    assert main(["fit", str(tmp_path), "--task", "reversal", "--models", "chance"]) == 0
    printed, warned = capsys.readouterr()
    assert "Subjects: 5" in printed and all(name in printed for name in rest)
    assert all(name in warned for name in ("quit.csv", "old/f.csv", "g.xls", "locked.xlsx"))
    assert names([tmp_path, tmp_path / "old"]) == list("abcdef")


@pytest.mark.parametrize(
    "paths",
    [
        ["VP01/data.csv", "VP02/data.csv"],
        ["VP01/beh/data.csv", "VP02/beh/data.csv"],
        ["VP01/run1.csv", "VP01/run2.csv", "VP02/run1.csv"],
        ["VP01/day1/data.csv", "VP01/day2/data.csv", "VP02/day1/data.csv"],
        ["VP01/VP01_monday.csv", "VP01/VP01_friday.csv", "VP02/VP02_monday.csv"],
        ["session1/VP01.csv", "session2/VP01.csv", "session1/VP02.csv"],
        ["controls/VP01.csv", "patients/VP02.csv"],
    ],
)
def test_a_subject_is_named_after_the_part_of_the_path_that_is_theirs(tmp_path, paths):
    assert names(folder(tmp_path, dict.fromkeys(paths, ONE))) == ["VP01", "VP02"]


def test_other_files_in_a_folder_do_not_hide_the_columns_of_the_data(tmp_path):
    contents = dict.fromkeys(["VP1/data.csv", "VP2/data.csv"], "key,paid\nl,1\nr,0\n")
    contents |= {"About.txt": "Hi\nOne, two, three", "Design.xlsx": workbook(a="paid\n1\n0")}
    with pytest.raises(ValueError, match="no column 'choice'; it has 'key', 'paid'"):
        names(folder(tmp_path, contents))
    assert names(tmp_path, choice="key", outcome="paid") == ["VP1", "VP2"]


def test_a_path_that_could_name_two_people_is_asked_about(tmp_path):
    folder(tmp_path, dict.fromkeys(["x/a.csv", "x/b.csv", "y/a.csv"], ONE))
    found = [names(tmp_path, **each) for each in answers(names, tmp_path)]
    assert found == [["x", "y"], ["a", "b"]]


def test_files_are_matched_to_the_listed_people_and_the_absent_are_named(tmp_path):
    paths = ["VP1_reversal.csv", "VP10_reversal.csv", "2027_VP2.csv"]
    listing = "subject,group\nVP1,x\nVP10,y\nVP2,y\nVP3,x\n"
    study = read_study(
        folder(tmp_path, dict.fromkeys(paths, ONE) | {"participants.csv": listing}), "reversal"
    )
    assert {s.name: s.group for s in study.subjects} == {"VP1": "x", "VP10": "y", "VP2": "y"}
    assert "with no trials: 'VP3'" in study.notes[0]
    assert not any(s.group for s in read_study(tmp_path, "reversal", group="none").subjects)


def test_bids_tasks_are_not_pooled_and_beh_files_are_read(tmp_path):
    contents = {
        "sub-1/beh/sub-1_task-a_beh.tsv": ONE,
        "sub-2/ses-1/beh/sub-2_ses-1_task-a_run-10_events.tsv": "choice,outcome\nr,1\n",
        "sub-2/ses-1/beh/sub-2_ses-1_task-a_run-2_events.tsv": ONE,
        "sub-2/ses-1/beh/sub-2_ses-1_task-a_run-2_beh.tsv": ONE,
        "sub-2/func/sub-2_task-b_events.tsv": ONE,
        "sub-2/func/sub-2_task-rest_events.tsv": "onset\tduration\n0\t9\n",
        "derivatives/all.csv": ONE,
    }
    offered = answers(names, folder(tmp_path, contents))
    assert offered == [{"bids_task": "a"}, {"bids_task": "b"}, {"bids_task": "a,b"}]
    study = read_study(tmp_path, "reversal", bids_task="a")
    assert [s.choices.tolist() for s in study.subjects] == [[0, 1], [0, 1, 1]]
    assert len(skipped(study)) == 4
    with pytest.raises(ValueError, match="no table has the task 'c'; they have 'a', 'b'"):
        names(tmp_path, bids_task="c")


def test_neither_an_earlier_fit_nor_a_merged_copy_is_read_twice(tmp_path):
    text = (SAMPLES / "clean.csv").read_text()
    folder(tmp_path, {"p1.csv": text, "together.xlsx": workbook(data=text)})
    fitting = ["fit", str(tmp_path), "--task", "reversal", "--models", "chance"]
    assert main([*fitting, "--out", str(tmp_path)]) == 0
    study = read_study(tmp_path, "reversal")
    assert trials(study) == trials(read(text))
    assert "No trial was taken from" in study.notes[0] and "together.xlsx" in study.notes[0]


def test_a_score_is_not_taken_for_groups():
    def table(levels):
        return "subject,group,choice,outcome\n" + "".join(f"s{n},{n},l,1\n" for n in levels)

    assert [s.group for s in read(table([1, 2, 3])).subjects] == ["1", "2", "3"]
    offered = answers(read, table(range(10)))
    assert [len({s.group for s in read(table(range(10)), **o).subjects}) for o in offered] == [
        1,
        10,
    ]
