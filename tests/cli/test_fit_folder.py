"""`cookbook fit` keeps what is in its folder, and never resumes with another model's numbers."""

import json
import os
import re
import resource
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from cookbook.cli import fitting, main
from cookbook.fitting import reversal, simulate
from cookbook.locations import CONTENT
from tests.writing.failing import FINISHED, STOPPED, at_every_step, contents

FIT = ["fit", "t.csv", "--task=reversal", "--models=rescorla-wagner", "--out=parent/out"]
OUT = Path("parent/out")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("PYTHONPATH", str(CONTENT))
    Path("t.csv").write_text(simulate(reversal(), subjects=4, trials=30)[0].to_csv())


def limited(kind, size, *arguments):
    command = [sys.executable, "-m", "cookbook", *arguments]
    return subprocess.run(
        command,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(kind, (size, size)),
    )


@pytest.mark.parametrize("recorded", [True, False], ids=["today's", "0.1.0's"])
def test_a_refit_removes_its_own_stale_files_and_no_others(recorded, capsys):
    assert main([*FIT, "--recover=2"]) == 0
    if not recorded:
        (OUT / ".cookbook-fit").unlink()
    mine = {"groups.csv": b"subject,group\ns1,patient\n", "notes/a.txt": b"mine"}
    (OUT / "notes").mkdir()
    for name, content in mine.items():
        (OUT / name).write_bytes(content)
    assert main([*FIT, "--models=chance"]) == 0
    assert mine.items() <= contents(OUT).items() and not (OUT / "recovery.csv").exists()
    assert list(json.loads((OUT / "result.json").read_bytes())["models"]) == ["chance"]

    Path("t.csv").write_text(simulate(reversal(), subjects=4, trials=9, groups="abab")[0].to_csv())
    before = contents(OUT)
    assert main(FIT) == 1
    assert "groups.csv" in capsys.readouterr().err and contents(OUT) == before


def test_a_table_that_the_user_annotated_is_not_replaced(capsys):
    assert main(FIT) == 0
    with (OUT / "subjects.csv").open("a") as file:
        file.write("s2 fell asleep\n")
    assert main(FIT) == 1
    assert "subjects.csv" in capsys.readouterr().err
    assert "asleep" in (OUT / "subjects.csv").read_text()


@pytest.mark.parametrize("out", ["t.csv", "t.csv/out", "/proc/out"])
def test_a_folder_that_cannot_be_written_is_found_before_fitting(out, monkeypatch, capsys):
    monkeypatch.setattr(fitting, "fit", pytest.fail)
    assert main([*FIT, f"--out={out}"]) == 1
    assert f"could not write to {out}" in capsys.readouterr().err


@pytest.mark.parametrize("room", [0, 5000])
def test_a_full_disk_leaves_the_earlier_results(room):
    assert main([*FIT, "--models=chance"]) == 0
    before = contents(OUT.parent)
    done = limited(resource.RLIMIT_FSIZE, room, *FIT)
    assert done.returncode == 1 and "could not write to" in done.stderr
    assert contents(OUT.parent) == before
    assert main(FIT) == 0


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
def test_the_same_report_is_drawn_where_addresses_are_limited():
    limited(resource.RLIMIT_CORE, 0, *FIT, "--recover=3", "--out=free")
    done = limited(resource.RLIMIT_AS, 2_000_000_000, *FIT, "--recover=3")
    assert done.returncode == 0, done.stderr
    drawn, expected = (
        re.sub(r"\d+\.\d{6,}", lambda x: f"{float(x[0]):.3f}", path.read_text("utf-8"))
        for path in (OUT / "report.html", Path("free/report.html"))
    )
    assert drawn.count("<svg") > 5 and drawn.split("<") == expected.split("<")


@pytest.mark.full
@pytest.mark.parametrize("how", ["kill", "full"])
def test_a_fit_that_fails_at_any_step_leaves_one_whole_output(how):
    assert main([*FIT, "--models=chance", "--recover=2", "--out=earlier/out"]) == 0
    Path("earlier/out/notes.txt").write_text("mine")

    def restore():
        shutil.rmtree("parent", ignore_errors=True)
        shutil.copytree("earlier", "parent")

    def fail(n):
        command = ["-m", "tests.writing.failing", how, str(n), OUT.parent.resolve(), *FIT]
        status = subprocess.run([sys.executable, *command], capture_output=True).returncode
        assert status in (FINISHED, STOPPED)
        return status == STOPPED

    print(at_every_step(restore, fail, OUT, lambda: main(FIT)), "steps")


READS_A_FILE = "task = reversal(reliability=float(open('setting.txt').read()))"
READS_A_VARIABLE = "task = reversal(reliability=float(os.environ['SETTING']))"
# At the old estimate, where `extra` is 0, the old and the new model agree.
GAINS_AN_EFFECT = """
class Mine(RescorlaWagner):
    def choose(self, weights, terms):
        counts = os.environ['SETTING'] == '0.9'
        rest = {name: value for name, value in weights.items() if name != 'extra'}
        return super().choose(rest | {'repetition': weights['extra'] * counts}, terms)
mine = Mine(2)
mine.name = 'active-inference'
mine.choosing += (Parameter('extra'),)
task = reversal().only(['chance']).adding(mine)
"""


@pytest.mark.parametrize("source", [READS_A_FILE, READS_A_VARIABLE, GAINS_AN_EFFECT])
def test_a_fit_resumes_only_while_its_model_is_the_same(source, monkeypatch, capsys):
    Path("task.py").write_text(
        "import os\nfrom cookbook.fitting import *\n"
        f"from cookbook.fitting.tasks.rivals import RescorlaWagner\n{source}"
    )
    monkeypatch.setattr(fitting.Journal, "clear", lambda self: None)  # as if killed at the end

    def fit(setting):
        Path("setting.txt").write_text(setting)
        monkeypatch.setitem(os.environ, "SETTING", setting)
        assert main(["fit", "t.csv", "--task=task.py", "--models=active-inference", "--json"]) == 0
        return capsys.readouterr()

    right = fit("0.9").out
    shutil.rmtree("cache")
    assert fit("0.6").out != right
    assert "Resuming: 4 of 4" in fit("0.6").err
    assert fit("0.9").out == right
