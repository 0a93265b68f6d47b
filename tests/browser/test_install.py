"""What is downloaded says how to install from the site that it came from."""

import json
import re

import pytest
from playwright.sync_api import expect

from cookbook.edition import LIGHT_WHEEL
from tests.browser.driving import downloaded

CARD = "cookbook/bayes-one-step-coin/"


@pytest.mark.parametrize(
    ("path", "kind"),
    [
        (CARD, "py"),
        (CARD, "ipynb"),
        (f"{CARD}?prior=0.3", "ipynb"),
        ("notebooks/design-a-model/", "ipynb"),
    ],
)
def test_a_download_names_this_sites_wheel(visit, host, path, kind):
    page = visit(path, save_data=True)
    text = downloaded(page, page.get_by_text(f"Download .{kind}"))
    if kind == "ipynb":
        text = "".join(json.loads(text)["cells"][0]["source"])
    assert re.findall(r"pip install (\S+)", text) == [host.url + LIGHT_WHEEL]


def test_the_guide_gives_a_command_that_can_be_copied(visit, host):
    page = visit("guides/install/", save_data=True)
    expect(page.locator("cb-install code")).to_have_text(f"pip install {host.url}{LIGHT_WHEEL}")
    assert page.request.get(host.url + LIGHT_WHEEL).body().startswith(b"PK")


def test_a_notebook_is_saved_under_the_recipes_name(visit):
    page = visit(CARD, save_data=True)
    expect(page.get_by_role("button", name="Edit", exact=True)).to_be_visible()
    with page.expect_download() as saving:
        page.get_by_text("Download .ipynb").click()
    assert saving.value.suggested_filename == "bayes-one-step-coin.ipynb"
