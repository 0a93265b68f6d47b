"""The guide's commands, run on the data as their authors saved them, give the guide's tables."""

import re
import shlex
from pathlib import Path

import pytest

from cookbook.cli import main
from cookbook.fitting import read_study
from tests.fitting.public_data import GUIDE, folder

SECTIONS = re.split(
    r"^cookbook ", (Path(__file__).parents[2] / GUIDE).read_text("utf-8"), flags=re.M
)


@pytest.mark.parametrize(
    ("section", "said"),
    [
        (1, ["choices scored: 9,817", "old (36), young (43)", "precision is higher in young"]),
        pytest.param(2, ["choices scored: 49,979", "No clear winner"], marks=pytest.mark.full),
        pytest.param(3, ["choices scored: 23,995", "ties with"], marks=pytest.mark.full),
    ],
    ids=["fitzgerald", "markovic", "markovic-pilot"],
)
def test_the_guide_reports_what_the_command_prints(section, said, monkeypatch, capsys, tmp_path):
    command, text = SECTIONS[section].split("\n", 1)
    arguments = shlex.split(command.split(" --out")[0])
    monkeypatch.chdir(folder(arguments[1].split("/")[0]).parent)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert main([*arguments, "--jobs=1"]) == 0
    printed = capsys.readouterr().out
    assert all(phrase in printed for phrase in said)
    rows = [line.split() for line in printed.splitlines()]
    table = [re.findall(r"[^|` ]+", line) for line in text.splitlines() if line.startswith("| `")]
    assert len(table) >= 5
    assert table == [row[:2] + row[3:] for row in rows if len(row) == 7 and row[3].endswith("%")]


def test_fitzgeralds_hidden_misses_are_asked_about():
    with pytest.raises(ValueError, match=r"295 rows.*--missed-if chose_old"):
        read_study(folder("fitzgerald2017_reversal"), "reversal", choice="condchosen")
