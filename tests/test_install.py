"""The cookbook as users get it: from a wheel or a git URL, and run in an empty folder."""

import json
import os
import shutil
import socket
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import Distribution, distribution

import openpyxl
import pytest
from packaging.requirements import Requirement
from playwright.sync_api import sync_playwright

from cookbook.edition import LIGHT_WHEEL
from cookbook.fitting import reversal, simulate
from cookbook.locations import CONTENT
from cookbook.site.wheel import light_wheel
from tests.browser.hosting import hosted, launch_chromium

SLUG = "bayes-one-step-coin"
OUTSIDE = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
NO_NODE = OUTSIDE | {"PATH": ""}
FIND_EVERY_IMPORT = """
import ast, importlib.util, pathlib, sys, cookbook
optional = {"mkdocs", "js", "pyodide", *["quickjs"] * (sys.platform != "linux")}
for path in pathlib.Path(cookbook.__file__).parent.rglob("*.py"):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            name = getattr(node, "module", node.names[0].name).partition(".")[0]
            assert name in optional or importlib.util.find_spec(name), (path, name)
"""


def run(*command, cwd=None, env=OUTSIDE):
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def check_commands(cookbook, folder, env=NO_NODE):
    folder.mkdir()
    result = json.loads(run(*cookbook, "run", SLUG, "--json", cwd=folder, env=env))
    assert result["recipe"] == SLUG and all(claim["holds"] for claim in result["claims"])
    run(*cookbook, "build", "--site-dir", "out", "--only", SLUG, cwd=folder, env=env)
    assert "<cb-card" in (folder / f"out/cookbook/{SLUG}/index.html").read_text(encoding="utf-8")
    assert any(folder.glob("out/assets/python/engine-*.pack"))
    assert (folder / "out" / LIGHT_WHEEL).read_bytes() == light_wheel()


def install(requirement, folder):
    """The `cookbook` command of a new environment, with nothing built beforehand."""
    run(sys.executable, "-m", "venv", folder)
    pins = ["--constraint", CONTENT / "requirements.txt"]
    uncached = OUTSIDE | {"XDG_CACHE_HOME": str(folder / "cache")}
    pip = [folder / "bin/python", "-m", "pip"]
    run(*pip, "install", "--no-compile", *pins, requirement, env=uncached)
    return folder / "bin/cookbook"


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as it stands, committed to a repository of its own."""
    folder = tmp_path_factory.mktemp("repository")
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=CONTENT)
    for name in listed.split("\0"):
        if (CONTENT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CONTENT / name, folder / name)
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for command in (["init"], ["add", "."], [*author, "commit", "--no-gpg-sign", "-m", "Copy"]):
        run("git", *command, cwd=folder)
    return folder


def test_the_wheel_holds_all_it_needs_inside_one_package(tmp_path):
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=CONTENT)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        names = wheel.namelist()
        wheel.extractall(tmp_path / "lib")
    assert {name.split("/")[0] for name in names if ".dist-info/" not in name} == {"cookbook"}
    assert not [name for name in names if name.endswith((".ts", ".pyc")) or "node_modules" in name]

    env = NO_NODE | {"PYTHONPATH": str(tmp_path / "lib")}
    where = "from cookbook.locations import CONTENT; print(CONTENT)"
    assert str(tmp_path) in run(sys.executable, "-c", where, cwd=tmp_path, env=env)
    check_commands([sys.executable, "-m", "cookbook"], tmp_path / "empty", env)


def check_light_edition(python, folder, env):
    """`python` is a command that starts an interpreter with only the light edition's packages."""
    cookbook, book = [*python, "-m", "cookbook"], openpyxl.Workbook()
    for line in simulate(reversal(), subjects=2, trials=20)[0].to_csv().splitlines():
        book.active.append(line.split(","))
    book.save(folder / "t.xlsx")
    run(*cookbook, "fit", "t.xlsx", "--task=reversal", "--jobs=2", "--out=out", cwd=folder, env=env)
    assert "<svg" in (folder / "out/report.html").read_text(encoding="utf-8")
    run(*python, "-c", FIND_EVERY_IMPORT, cwd=folder, env=env)
    run(*cookbook, "new", "my-idea", cwd=folder, env=env)
    for recipe in (SLUG, "recipes/my-idea.py"):
        assert "holds" in run(*cookbook, "run", recipe, "--figures=figures", cwd=folder, env=env)
    refused = subprocess.run([*cookbook, "build"], cwd=folder, env=env, capture_output=True)
    assert refused.returncode == 1 and b"pip install" in refused.stderr


def with_what_they_need(found):
    needs = [Requirement(need) for need in found.requires or ()]
    names = [need.name for need in needs if not need.marker or need.marker.evaluate({"extra": ""})]
    return {found.name: found} | {
        name: each for n in names for name, each in with_what_they_need(distribution(n)).items()
    }


def test_the_light_edition_works_with_only_its_own_few_packages(tmp_path):
    (tmp_path / "light.whl").write_bytes(light_wheel())
    shutil.unpack_archive(tmp_path / "light.whl", lib := tmp_path / "lib", "zip")
    _, *needed = with_what_they_need(Distribution.at(next(lib.glob("*.dist-info")))).values()
    assert len(needed) + len(["itself", "pip", "setuptools"]) <= 15
    for each in needed:
        for top in {file.parts[0] for file in each.files} - {"..", "__pycache__"}:
            (lib / top).symlink_to(each.locate_file(top))
    check_light_edition([sys.executable, "-S"], tmp_path, NO_NODE | {"PYTHONPATH": str(lib)})


@pytest.mark.full
def test_the_light_edition_installs_from_a_site(site, tmp_path):
    with hosted(site) as host:
        python = install(host.url + LIGHT_WHEEL, tmp_path / "env").with_name("python")
    assert len(json.loads(run(python, "-m", "pip", "list", "--format=json"))) <= 15
    check_light_edition([python], tmp_path, NO_NODE)


@pytest.mark.full
def test_installs_from_a_git_url(repository, tmp_path):
    check_commands([install(f"git+{repository.as_uri()}", tmp_path / "env")], tmp_path / "empty")


@pytest.mark.full
def test_installs_from_a_wheel_and_serves_a_new_recipe(repository, tmp_path):
    run(sys.executable, "-m", "build", "--outdir", tmp_path, repository)  # by way of an sdist
    cookbook, folder = install(next(tmp_path.glob("*.whl")), tmp_path / "env"), tmp_path / "empty"
    check_commands([cookbook], folder)

    run(cookbook, "new", "my-idea", "--recipes", "mine", cwd=folder, env=NO_NODE)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    serve = [cookbook, "serve", "--recipes", "mine", "--only", "my-idea", "--port", str(port)]
    with subprocess.Popen(serve, cwd=folder, env=NO_NODE, stderr=subprocess.PIPE) as server:
        try:
            assert any(b"Serving on" in line for line in server.stderr)
            with ThreadPoolExecutor() as pool:  # this thread may hold other tests' Playwright
                pool.submit(until_it_runs, f"http://127.0.0.1:{port}/cookbook/my-idea/").result()
        finally:
            server.terminate()


def until_it_runs(url):
    with sync_playwright() as playwright, launch_chromium(playwright) as browser:
        page = browser.new_page()
        page.goto(url)
        page.wait_for_selector("cb-card[data-run-state=done]", timeout=90_000)
