import io
import json
import socket

import pytest

from cookbook.cli import main

COIN = "bayes-one-step-coin"


@pytest.fixture
def cookbook(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        status = main(arguments)
        return status, *capsys.readouterr()

    return call


def test_run_prints_the_posterior(cookbook):
    _, out, _ = cookbook("run", COIN, "--set", "prior=0.3", "--seed", "4", "--json")
    report = json.loads(out)
    assert list(report) == ["recipe", "seed", "dials", "values", "claims"]
    assert report["values"]["posterior"] == pytest.approx([0.35 / 0.59, 0.24 / 0.59], abs=1e-12)
    assert [claim["holds"] for claim in report["claims"]] == [True, True, False]


def test_set_comes_on_top_of_a_preset(cookbook):
    _, out, _ = cookbook("run", COIN, "--preset", "tails", "--set", "bias=0.6", "--json")
    assert json.loads(out)["dials"] == {"prior": 0.5, "bias": 0.6, "flip": "tails"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", COIN, "--set", "prior=1.5"], "prior must be a number from 0 to 1, not '1.5'"),
        (["run", COIN, "--set", "prior=0,3"], "prior must be a number from 0 to 1"),
        (["run", COIN, "--set", "prior"], "NAME=VALUE"),
        (["run", COIN, "--set", "piror=1"], "the dials are prior, bias, flip"),
        (["run", COIN, "--seed", "-1"], "seed must be a whole number from 0 to 4294967295"),
        (["run", COIN, "--preset", "x"], "the presets are tails"),
        (["run", COIN, "--format", "png"], "add --figures"),
        (["run", "bayes-one-step-con"], f"did you mean '{COIN}'"),
        (["list", "--tag", "nothing"], "the tags are"),
        (["list", "--recipes", "absent"], "absent is not a folder"),
        (["new", "../escape"], "lower-case words"),
        (["new", COIN], "already exists"),
        (["run", "absent.py"], "there is no file called absent.py"),
        (["check", "absent"], "no recipe matches"),
    ],
)
def test_an_error_is_one_sentence(cookbook, arguments, message):
    status, out, err = cookbook(*arguments)
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert message in err


@pytest.mark.parametrize(("kind", "start"), [("svg", b"<svg"), ("png", b"\x89PNG")])
def test_run_saves_figures(cookbook, tmp_path, kind, start):
    cookbook("run", COIN, "--figures", "out", "--format", kind)
    assert [path.read_bytes()[:4] for path in (tmp_path / "out").iterdir()] == [start] * 2


def test_list_filters_by_tag(cookbook):
    rows = json.loads(cookbook("list", "--tag", "bayesian", "--json")[1])
    assert list(rows[0]) == ["slug", "title", "tags", "chapter", "equations"]
    assert COIN in [row["slug"] for row in rows]
    assert all("bayesian" in row["tags"] for row in rows)


def test_equations_are_listed_with_their_status(cookbook):
    rows = {row["id"]: row for row in json.loads(cookbook("equations", "--json")[1])}
    assert (rows["vfe"]["number"], rows["vfe"]["verification_status"]) == ("2.5", "verified")


def test_new_writes_a_recipe_that_runs_and_is_never_overwritten(cookbook, tmp_path):
    assert cookbook("new", "my-alarm", "--recipes", "mine")[0] == 0
    path = tmp_path / "mine" / "my-alarm.py"
    mine = path.read_text(encoding="utf-8").replace("    beliefs =", "    print(1)\n    beliefs =")
    path.write_text(mine, encoding="utf-8")
    report = json.loads(cookbook("run", "my-alarm", "--recipes", "mine", "--json")[1])
    assert report["values"]["belief"][1] == pytest.approx(0.08 / 0.26)
    assert cookbook("new", "my-alarm", "--recipes", "mine")[0] == 1
    assert path.read_text(encoding="utf-8") == mine


def test_build_never_empties_a_folder_that_is_not_its_own(cookbook, tmp_path, caplog):
    (tmp_path / "thesis.txt").write_text("years of work")
    assert cookbook("build", "--site-dir", ".")[0] == 1
    assert "no earlier site" in caplog.text
    assert (tmp_path / "thesis.txt").exists()


def test_serve_says_at_once_that_its_port_is_taken(cookbook):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        status, _, err = cookbook("serve", "--port", str(taken.getsockname()[1]))
    assert status == 1
    assert "choose another with --port" in err


def test_a_new_recipe_runs_and_is_checked_as_a_file_under_any_name(cookbook, tmp_path):
    assert cookbook("new", "slots", "--start", "learning")[0] == 0
    (tmp_path / "recipes" / "slots.py").rename("slots (1).py")
    report = json.loads(cookbook("run", "slots (1).py", "--set", "rate=0.5", "--json")[1])
    assert report["values"]["counts_added"] == pytest.approx(20.5)
    assert cookbook("check", "slots (1).py")[:2] == (0, "slots (1): ok\n")


@pytest.mark.parametrize("kind", ["svg", "png"])
def test_figures_replace_earlier_figures_but_not_edited_ones(cookbook, tmp_path, kind):
    saving, path = ("run", COIN, "--figures=.", f"--format={kind}"), tmp_path / f"{COIN}-1.{kind}"
    cookbook(*saving)
    first = path.read_bytes()
    assert cookbook(*saving, "--set", "prior=0.1")[0] == 0 and path.read_bytes() != first
    edited = path.read_bytes().replace(b"white", b"black").replace(b"pHYs", b"tEXt")
    path.write_bytes(edited)
    status, _, err = cookbook(*saving)
    assert (status, path.read_bytes()) == (1, edited) and path.name in err


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_letters_that_the_output_lacks_are_spelled_out(encoding, monkeypatch):
    pipe = io.TextIOWrapper(io.BytesIO(), encoding)
    monkeypatch.setattr("sys.stdout", pipe)
    for arguments in (["run", "planning-policy-precision"], ["list"]):
        assert main(arguments) == 0
    print("γ = −2, Σ, s₁, 王", flush=True)
    assert pipe.buffer.getvalue().endswith(b"gamma = -2, Sigma, s1, \\u738b\n")
