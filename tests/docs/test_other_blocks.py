"""The docs' blocks that are neither Python nor `cookbook` commands, each used as its page says."""

import json
import shlex
import shutil
import subprocess
from contextlib import ExitStack
from urllib.request import urlopen

import pytest

from cookbook.cli import main
from cookbook.fitting import read_study, reversal, simulate
from cookbook.locations import CONTENT
from cookbook.site.content.terms import read_terms
from cookbook.site.embeds.lesson import with_numbers
from cookbook.site.markup import prose
from cookbook.site.pages import Site
from tests.cli.clusters import dask
from tests.docs.blocks import block, blocks
from tests.fitting.public_data import GUIDE, folder
from tests.fitting.tables.reading import SAMPLES
from tests.site.serving import free_port, started

FITTING = "docs/guides/fit-your-data.md"
TABLES = "docs/guides/read-your-tables.md"
TESTED = {
    ("docs/guides/add-terms-and-notebooks.md", "toml"),
    *(  # by tests/browser/test_guest.py and test_card_views.py
        ("docs/guides/cards-in-your-course.md", kind) for kind in ("yaml", "markdown", "html")
    ),
    (GUIDE, "console"),  # its `cookbook` lines are run by tests/cli/test_public_studies.py
    (FITTING, "text"),
    (TABLES, "text"),
    ("docs/reference/course.md", "json"),  # by tests/browser/test_course.py
    ("docs/guides/from-pymdp-or-spm.md", "py"),  # by tests/benchmarks/check_pymdp.py
    ("docs/reference/course.md", "markdown"),
    ("docs/reference/development.md", "html"),
    ("docs/reference/labs.md", "markdown"),
    ("docs/reference/runtime.md", "ts"),  # by tests/browser/test_runtime.py
}


def test_no_block_goes_untested():
    pages = [path.relative_to(CONTENT).as_posix() for path in (CONTENT / "docs").rglob("*.md")]
    kinds = {(page, language) for page in pages for language, _ in blocks(page)}
    assert {kind for kind in kinds if kind[1] not in ("python", "sh")} == TESTED


def test_the_term_is_read(tmp_path):
    text = block("docs/guides/add-terms-and-notebooks.md", "toml")
    (tmp_path / "mine.toml").write_text(f'topic = "Mine"\n{text}', encoding="utf-8")
    assert [term.id for term in read_terms(tmp_path)] == ["lapse-rate"]


def test_the_markup_makes_pages():
    site = Site(CONTENT / "docs", only="bayes-*")
    embeds = site.finish(block("docs/reference/development.md", "html"), "page/")
    assert "<cb-card" in embeds
    assert "bayes-base-rates/thumbnail.svg" in embeds
    quiz = site.finish(str(prose(block("docs/reference/labs.md", "markdown"))), "page/")
    assert quiz.startswith('<cb-quiz id="logs">')
    lesson = str(prose(block("docs/reference/course.md", "markdown")))
    assert "90%" in with_numbers(site, lesson, "bayes-frog-or-apple").split("now has")[1][:80]


def test_the_simplest_table_is_read(tmp_path):
    (tmp_path / "ann.csv").write_text(blocks(FITTING, "text")[0][1], encoding="utf-8")
    (ann,) = read_study(tmp_path / "ann.csv", "reversal").subjects
    assert (ann.name, ann.choices.tolist()) == ("ann", [0, 0, -1, 1])


def test_the_account_is_what_the_command_prints(capsys):
    options = "--task=reversal", "--choice=pick.keys", "--outcome=reward", "--models=chance"
    assert main(["fit", str(SAMPLES / "psychopy.csv"), *options]) == 0
    assert block(TABLES, "text") in capsys.readouterr().out


@pytest.mark.full
def test_the_cluster_commands_fit_a_study(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(CONTENT))
    (tmp_path / "choices.csv").write_text(simulate(reversal(), subjects=4, trials=40)[0].to_csv())
    port = free_port()
    text = block(FITTING, "text").replace("HOST", "127.0.0.1").replace("8786", str(port))
    scheduler, worker, fit = (shlex.split(line)[1:] for line in text.splitlines())
    with ExitStack() as stack:
        stack.enter_context(dask(*scheduler, f"--port={port}"))
        stack.enter_context(dask(*worker))
        assert main([*fit, "--json"]) == 0
    assert len(json.loads(capsys.readouterr().out)["models"]["chance"]["subjects"]) == 4


@pytest.mark.full
def test_the_download_commands_lay_the_studies_out_as_the_fits_expect(tmp_path):
    """Local repositories, laid out as the authors' are, stand in for theirs."""
    places = {
        "OpenNeuroDatasets/ds000222": ("fitzgerald2017_reversal", "."),
        "dimarkov/pybefit": (
            "markovic2022_reversal_hint",
            "examples/temporal_rev_learn/behavioral_data",
        ),
    }
    identity = "-c user.name=Test -c user.email=test@example.org"
    for repository, (name, inside) in places.items():
        shutil.copytree(folder(name), tmp_path / repository / inside, copy_function=shutil.copyfile)
        subprocess.run(["chmod", "-R", "u+w", tmp_path / repository], check=True)
        commit = f"git init -q && git add . && git {identity} commit -qm data"
        subprocess.run(commit, shell=True, check=True, cwd=tmp_path / repository)
    lines = [line for _, code in blocks(GUIDE, "console") for line in code.splitlines()]
    for line in lines:
        if line.startswith("cookbook "):
            assert (tmp_path / shlex.split(line)[2]).exists()
        else:
            local = line.replace("https://github.com", tmp_path.as_uri())
            subprocess.run(shlex.split(local), check=True, cwd=tmp_path)


@pytest.mark.full
def test_make_serve_serves_the_site():
    port = free_port()
    with started(["make", "-C", CONTENT, "serve", f"PORT={port}"]):
        assert b"<cb-card" in urlopen(f"http://127.0.0.1:{port}/cookbook/pomdp-t-maze/").read()
