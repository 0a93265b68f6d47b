"""A teacher's unfinished recipes are live cards, with no empty sections."""

import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import Visits
from tests.browser.driving import downloaded_result, until_state
from tests.browser.hosting import hosted
from tests.recipe.draft import DRAFT


@pytest.fixture(scope="module")
def drafts(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("drafts")
    for command in (
        "new my-walk --start planning --recipes mine",
        "build --recipes mine --only my-* --site-dir site",
    ):
        subprocess.run([sys.executable, "-m", "cookbook", *command.split()], cwd=folder, check=True)
        (folder / "mine" / "my-draft.py").write_text(DRAFT, encoding="utf-8")
    with hosted(folder / "site") as host:
        visits = Visits(browser, host)
        yield visits
        visits.close()


def test_a_title_and_run_make_a_card_that_runs(drafts):
    page = drafts("cookbook/")
    page.get_by_role("link", name="A first draft").last.click()
    page.get_by_role("button", name="Run", exact=True).click()
    until_state(page)
    assert downloaded_result(page)["values"] == {"posterior": [0.25, 0.75]}
    expect(page.locator("cb-card h2")).to_have_text(["Math", "Runtime spec", "Trace", "Code"])
    expect(page.locator("cb-card .page-head")).not_to_contain_text("None")


def test_a_start_with_part_of_a_header_follows_its_dials(drafts):
    page = drafts("cookbook/my-walk/")
    page.get_by_role("button", name="One move ahead", exact=True).click()
    expect(page.locator(".claims li:visible .verdict")).to_have_text("Fails")
