"""Every Python block and `cookbook` command in the docs and the README is run."""

import shlex
import subprocess
import sys

import pytest

from cookbook.locations import CONTENT
from tests.docs.blocks import blocks
from tests.site.serving import serving

PAGES = [CONTENT / "README.md", *sorted((CONTENT / "docs").rglob("*.md"))]
WITH_CODE = [page for page in PAGES if blocks(page, "python", "sh")]


def run_command(words, whole_site):
    # Whole builds take a while, and the suite has one already.
    if words[0] in ("serve", "build") and not whole_site and "--only" not in words:
        words = [*words, "--only", "bayes-one-step-coin"]
    if words[0] == "serve":
        with serving(*words[1:]):
            return
    done = subprocess.run(
        [sys.executable, "-m", "cookbook", *words], capture_output=True, text=True
    )
    assert done.returncode == 0, f"{words}: {done.stderr}"


@pytest.mark.parametrize("page", WITH_CODE, ids=lambda page: str(page.relative_to(CONTENT)))
def test_the_code_runs(page, tmp_path, monkeypatch, request):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(CONTENT))
    variables = {"__name__": "__main__"}
    for language, code in blocks(page, "python", "sh"):
        if language == "python":
            exec(compile(code, str(page), "exec"), variables)
            continue
        for line in code.replace("\\\n", " ").splitlines():
            words = shlex.split(line, comments=True)
            if words[:1] == ["cookbook"]:
                run_command(words[1:], request.config.getoption("--full"))
            else:  # `make test` is this suite, and `make serve` has a test of its own
                assert words in ([], ["make", "test"], ["make", "serve"])
