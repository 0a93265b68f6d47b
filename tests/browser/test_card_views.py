"""A card alone in a frame or a lecture, and its figures as files."""

import csv
import re
import struct
from pathlib import Path
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from tests.browser.driving import PHONE, downloaded, go, scrolls_sideways, until_state
from tests.docs.blocks import block

COIN = "cookbook/bayes-one-step-coin/"


def save_button(page, kind):
    return page.get_by_role("button", name=kind, exact=True).first


def test_the_guides_frame_shows_the_live_part_alone(visit, host):
    page = visit("equations/")
    frame = block("docs/guides/cards-in-your-course.md", "html")
    page.set_content(frame.replace("https://example.org/", host.url))
    card = page.frame_locator("iframe")
    expect(card.locator("cb-card")).to_have_attribute("data-run-state", "done")
    expect(card.locator(".summary").first).to_contain_text("from 20% to 29%")
    assert card.locator("body").inner_text().strip() == card.locator(".live").inner_text().strip()
    expect(card.get_by_role("button", name="Run", exact=True)).to_be_in_viewport(ratio=1)
    card.get_by_label("The flip shows").select_option("tails")
    page.frames[1].wait_for_url(re.compile(r"\?prior=0\.2&flip=tails&embed=1$"))
    assert not scrolls_sideways(visit(COIN + "?embed=1", save_data=True, **PHONE))


@pytest.mark.parametrize("path", [COIN, ""])
def test_the_lecture_view_fills_the_screen_and_escape_leaves_it(warm_page, host, path):
    page = warm_page
    go(page, host.url + path)
    until_state(page)
    label = page.locator(".dial label").first
    small = label.evaluate("(label) => parseFloat(getComputedStyle(label).fontSize)")
    page.get_by_role("button", name="Lecture view").click()
    assert page.locator("cb-card").bounding_box() == {"x": 0, "y": 0, **page.viewport_size}
    assert label.evaluate("(label) => parseFloat(getComputedStyle(label).fontSize)") > 1.4 * small
    for part in page.locator(".dial, .figures .drawing, .summary").all():
        expect(part).to_be_in_viewport(ratio=1)
    page.get_by_label("The flip shows").select_option("tails")
    expect(page.locator(".summary").first).to_contain_text("Seeing tails")
    if path:
        expect(page).to_have_url(re.compile(r"\?flip=tails&lecture=1$"))
    page.keyboard.press("Escape")
    expect(page).not_to_have_url(re.compile("lecture"))
    page.get_by_role("navigation", name="Tabs").get_by_role("link", name="Equations").click()
    expect(page).to_have_url(host.url + "equations/")


def test_a_link_opens_the_lecture_view(visit):
    page = visit(COIN + "?lecture=1", save_data=True)
    page.get_by_role("button", name="Leave lecture view").click()
    expect(page.get_by_role("heading", name="Predict")).to_be_visible()
    expect(page.locator(".status-words")).to_be_empty()


def test_the_seed_can_be_read_on_a_projector(visit):
    projector = {"width": 1024, "height": 768}
    page = visit("cookbook/pomdp-t-maze/?lecture=1&seed=123", save_data=True, viewport=projector)
    seed = page.locator("cb-card[data-lecture]").get_by_label("Seed")
    expect(seed).to_have_value("123")
    assert seed.evaluate("(box) => box.scrollWidth <= box.clientWidth")


def test_run_is_in_sight_in_a_frame_that_is_shorter_than_its_card(visit):
    page = visit(COIN + "?embed=1", save_data=True, viewport={"width": 900, "height": 400})
    expect(page.get_by_role("button", name="Run", exact=True)).to_be_in_viewport(ratio=1)


def test_a_figure_downloads_as_it_is_now(warm_page, host):
    page = warm_page
    go(page, host.url + COIN + "?prior=0.2")
    until_state(page)
    svg = downloaded(page, save_button(page, "SVG"))
    assert "var(" not in svg and "#1d62c9" in svg
    assert {"Before and after the flip", "20%", "29%"} <= set(ElementTree.XML(svg).itertext())

    with page.expect_download() as saving:
        save_button(page, "PNG").click()
    png = Path(saving.value.path()).read_bytes()
    assert saving.value.suggested_filename == "before-and-after-the-flip.png"
    assert png[1:4] == b"PNG" and struct.unpack(">I", png[16:20]) == (1600,)
    assert len(png) > 30_000  # an empty picture of this size is far smaller

    rows = list(csv.reader(downloaded(page, save_button(page, "CSV")).splitlines()))
    assert rows[0] == ["series", "category", "probability"]
    assert rows[-1][:2] == ["posterior", "biased coin"]
    assert float(rows[-1][2]) == pytest.approx(0.2 * 0.8 / (0.2 * 0.8 + 0.8 * 0.5), rel=1e-5)


def test_a_still_figure_downloads_without_python(visit):
    page = visit("models/", save_data=True)
    page.wait_for_selector("cb-picture:defined")
    assert "var(" not in downloaded(page, save_button(page, "SVG"))
    assert downloaded(page, save_button(page, "CSV")).startswith("series,from,to")
    assert page.workers == []
