"""A build keeps what is in its folder. A site of two pages stands for the whole, which is slow."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from mkdocs.commands.build import build as mkdocs_build
from mkdocs.config import load_config
from mkdocs.exceptions import Abort

from cookbook.cli import main
from cookbook.locations import CONTENT
from cookbook.site.publishing import RECORD, WriteAside
from tests.writing.failing import STOPPED, at_every_step, contents, failing

OUT = Path("parent/out")
MINE = {"CNAME": b"example.org\n", "slides/week-1.pdf": b"%PDF", ".git/HEAD": b"main"}
ONE_CARD = ["build", "--only=bayes-one-step-coin", f"--site-dir={OUT}"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "946684800")
    monkeypatch.setenv("PYTHONPATH", str(CONTENT))
    Path("theme").mkdir()
    Path("theme/main.html").write_text("{{ page.content }}")
    Path("mkdocs.yml").write_text(
        "site_name: S\nplugins: []\ntheme: {name: null, custom_dir: theme}"
    )


def build(aside=True, **pages):
    shutil.rmtree("docs", ignore_errors=True)
    Path("docs").mkdir()
    for name, text in pages.items():
        Path(f"docs/{name}.md").write_text(text)
    config = load_config("mkdocs.yml", site_dir=str(OUT.resolve()), strict=True)
    if aside:
        config.plugins["aside"] = WriteAside([])
    try:
        mkdocs_build(config)
    finally:
        config.plugins.on_shutdown()


def add_mine():
    for name, content in MINE.items():
        (OUT / name).parent.mkdir(exist_ok=True)
        (OUT / name).write_bytes(content)


def test_a_rebuild_removes_stale_pages_and_keeps_the_users_files():
    build(index="one", old="page")
    add_mine()
    build(index="two")
    assert MINE.items() <= contents(OUT).items() and not (OUT / "old").exists()
    assert "two" in (OUT / "index.html").read_text()


def test_a_build_that_is_rejected_changes_nothing():
    build(index="one")
    before = contents(OUT.parent)
    with pytest.raises(Abort, match="strict"):
        build(index="[broken](absent.md)")
    assert contents(OUT.parent) == before


def test_a_folder_that_plain_mkdocs_built_can_be_built_again():
    build(aside=False, index="one", solutions='<meta name="generator" content="mkdocs-1.6.1">')
    add_mine()
    build(index="two")
    assert not (OUT / "solutions").exists()
    assert MINE.items() <= contents(OUT).items() and "two" in (OUT / "index.html").read_text()


def test_the_plugin_keeps_the_users_files_in_somebody_elses_site_too():
    for text in ("one", "two"):
        build(aside=False, index="built without the plugin")
        add_mine()
        Path("docs/index.md").write_text(text)
        mkdocs_build(load_config("mkdocs.yml", site_dir=str(OUT.resolve()), plugins=["cookbook"]))
        assert MINE.items() <= contents(OUT).items() and text in (OUT / "index.html").read_text()


def test_recipes_inside_the_sites_folder_are_refused(caplog):
    build(index="one")
    assert main(["new", "my-one", f"--recipes={OUT}/mine"]) == 0
    before = contents(OUT)
    assert main([*ONE_CARD, f"--recipes={OUT}/mine"]) == 1
    assert "lie inside" in caplog.text and contents(OUT) == before


@pytest.mark.full
@pytest.mark.parametrize("how", ["kill", "full", "once", "interrupt"])
def test_a_build_that_fails_at_any_step_leaves_one_whole_site(how):
    def restore():
        shutil.rmtree("parent", ignore_errors=True)
        build(index="one", old="page")
        add_mine()

    def again():
        build(index="two", new="page")

    under = OUT.parent.resolve()
    print(at_every_step(restore, lambda n: failing(again, how, n, under), OUT, again), "steps")


@pytest.mark.full
def test_the_real_site_survives_failures_and_replaces_one_with_no_record():
    subprocess.run([sys.executable, "-m", "cookbook", *ONE_CARD], check=True)
    (OUT / RECORD).write_text("")  # as version 0.1.0 left it
    add_mine()
    before, other = contents(OUT), [*ONE_CARD, "--only=bayes-base-rates"]
    for how, n in ("full", 200), ("kill", 900):
        command = ["-m", "tests.writing.failing", how, str(n), OUT.parent.resolve(), *other]
        assert subprocess.run([sys.executable, *command]).returncode == STOPPED
        assert contents(OUT) == before
    subprocess.run([sys.executable, "-m", "cookbook", *other], check=True)
    assert MINE.items() <= contents(OUT).items() and list(OUT.parent.iterdir()) == [OUT]
    assert not (OUT / "cookbook/bayes-one-step-coin").exists()
