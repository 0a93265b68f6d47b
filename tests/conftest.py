import subprocess
import sys

import pytest
from filelock import FileLock
from hypothesis import settings

from cookbook.recipe.library import find

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="also run the long checks, on 20 seeds")
    parser.addoption("--only", default="*", help="test and build only recipes whose slug matches")


def pytest_generate_tests(metafunc):
    if "recipe_path" in metafunc.fixturenames:
        paths = find(only=metafunc.config.getoption("--only"))
        metafunc.parametrize("recipe_path", paths.values(), ids=paths)


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--full"):
        config.hook.pytest_deselected(items=[i for i in items if i.get_closest_marker("full")])
        items[:] = [item for item in items if not item.get_closest_marker("full")]


@pytest.fixture(scope="session")
def seeds(request):
    return range(20 if request.config.getoption("--full") else 3)


@pytest.fixture(scope="session")
def site(request, tmp_path_factory, worker_id):
    """The site, built once however many processes run the tests."""
    base = tmp_path_factory.getbasetemp()
    folder = (base if worker_id == "master" else base.parent) / "site"
    with FileLock(folder.with_suffix(".lock")):
        if not folder.with_suffix(".built").exists():
            options = ["--site-dir", folder, "--only", request.config.getoption("--only")]
            subprocess.run([sys.executable, "-m", "cookbook", "build", *options], check=True)
            folder.with_suffix(".built").touch()
    return folder
