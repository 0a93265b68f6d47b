"""The written notebooks: their downloads run, and their pages show what they printed."""

import html
import os
import re
import sys

import nbformat
import pytest
from mkdocs_jupyter.convert import nb2html
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from cookbook.locations import CONTENT
from cookbook.site.content import kernel, notebooks
from tests.site.notebooks import run_cells

NAMES = sorted(path.stem for path in (CONTENT / "docs" / "notebooks").glob("*.ipynb"))


@pytest.fixture
def downloaded(site, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda name: nbformat.read(site / "notebooks" / name / f"{name}.ipynb", as_version=4)


def replaced(notebook, old, new):
    [cell] = [cell for cell in notebook.cells if cell.cell_type == "code" and old in cell.source]
    cell.source = cell.source.replace(old, new)
    return notebook


@pytest.mark.parametrize("name", NAMES)
def test_the_download_runs_and_prints_what_the_page_shows(site, downloaded, name, capsys):
    notebook = downloaded(name)
    nbformat.validate(notebook)
    assert not re.search(r"\]\((equation:|recipe:|\.\./)", nbformat.writes(notebook))
    run_cells(notebook)
    page = (site / "notebooks" / name / "index.html").read_text(encoding="utf-8")
    assert len(page) < 150_000
    assert not re.search(r"jp-|mathjax|cdnjs", page, re.IGNORECASE)
    if "This preview did not run" not in page:
        shown = " ".join(re.findall(r'<pre class="printed"[^>]*>(.*?)</pre>', page, re.DOTALL))
        assert html.unescape(shown).split() == capsys.readouterr().out.split()
        assert re.search(r'class="drawing"[^>]*><svg', page)


def test_a_cards_downloads_do_not_become_pages(site):
    assert not list(site.glob("cookbook/*/*/index.html"))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("G += risk + ambiguity", "G += risk - 0.01 * ambiguity"),
        ("-np.log(joint.sum())", "np.log(joint.sum())"),
    ],
)
def test_the_check_against_the_engine_notices_a_wrong_agent(downloaded, old, new):
    with pytest.raises(AssertionError):
        run_cells(replaced(downloaded("agent-from-scratch"), old, new))


def test_a_readers_own_table_goes_through(downloaded, tmp_path):
    rows = [
        f"p{who},{'AB'[(trial // (who + 2)) % 2]},{int((trial + who) % 3 > 0)}"
        for who in range(4)
        for trial in range(40)
    ]
    (tmp_path / "mine.csv").write_text("\n".join(["subject,choice,outcome", *rows]))
    variables = run_cells(replaced(downloaded("fit-your-data"), "= None", '= "mine.csv"'))
    assert [subject.name for subject in variables["study"].subjects] == ["p0", "p1", "p2", "p3"]
    assert (tmp_path / "mine-report.html").is_file()


@pytest.fixture
def build(tmp_path, monkeypatch):
    """Makes a page from some cells, with an empty cache. `build.runs` counts the executions."""
    monkeypatch.setattr("cookbook.site.assets.cache.root", lambda: tmp_path / "cache")
    path = tmp_path / "docs" / "mine.ipynb"
    path.parent.mkdir()

    def convert():
        build.runs += 1
        return nb2html(str(path), execute=True, kernel_name=kernel.NAME, allow_errors=False)

    def build(code, words="# Mine\n\nA test.", only="*"):
        cells = [new_markdown_cell(words), new_code_cell(""), new_code_cell(code)]
        about = {"kernelspec": {"name": "other", "display_name": "Other", "language": "python"}}
        nbformat.write(new_notebook(cells=cells, metadata=about), path)
        return notebooks.notebook_page(path, convert, only)["content"]

    build.runs = 0
    return build


def test_a_notebook_runs_once_on_this_python_until_some_code_changes(build, tmp_path, monkeypatch):
    code = "import sys\nopen('litter', 'w').close()\nprint('<b>' + sys.prefix)"
    environment = dict(os.environ)
    assert "did not run" in build(code, only="other-*")
    assert f"&lt;b&gt;{sys.prefix}</pre>" in build(code)
    assert f"{sys.prefix}</pre>" in build(code, "# Mine\n\nOther words.")
    assert build.runs == 1
    assert not list(tmp_path.rglob("litter"))
    assert dict(os.environ) == environment
    monkeypatch.setattr(notebooks, "code_version", lambda: "another")
    build(code)
    assert build.runs == 2


def test_a_failing_cell_or_a_missing_title_stops_the_build(build):
    with pytest.raises(ValueError, match="a cell failed with ZeroDivisionError"):
        build("1 / 0")
    with pytest.raises(ValueError, match="must open with"):
        build("1", words="No title")
