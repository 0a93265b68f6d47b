import re

import pytest
from playwright.sync_api import expect

from cookbook.labs.tree import page as native
from tests.browser.driving import PHONE, go, serious_findings, switch_theme
from tests.browser.labs import press, spy_on_python, sweep, swipe, until

PICTURE = """async () => {
    await new Promise(requestAnimationFrame);
    await new Promise(requestAnimationFrame);
    return [...document.querySelectorAll(".tree-stage canvas")].map((c) => c.toDataURL()).join();
}"""


@pytest.fixture
def tree(warm_page, host):
    def open_at(query=""):
        go(warm_page, host.url)
        go(warm_page, f"{host.url}labs/tree/{query}")
        until(warm_page)
        return warm_page

    return open_at


def shows(page, **settings):
    """The page has the tree that Python grows natively."""
    frame = native.plant(**{**native.OPENING, **settings})
    expect(page.locator(".tree-tally")).to_contain_text(
        f"Step {frame['step']} · {frame['segments']:,} segments"
    )
    expect(page.locator(".tree-readout")).to_contain_text(f"{frame['shape']['ground']} squares")


def test_it_grows_by_itself_until_it_rests(tree):
    shows(tree(), step=None)


def test_a_hundred_dial_moves_cost_two_runs_and_no_history(tree):
    page = tree("?step=20&seed=1")
    entries = page.evaluate("history.length")
    spy_on_python(page)
    sweep(page.get_by_label("Precision"), [*range(33), *range(33), *range(33), 40])
    shows(page, step=20, seed=1, precision=4)
    expect(page).to_have_url(re.compile("precision=4"))
    assert page.evaluate("calls") == ["plant", "plant"]
    assert page.evaluate("history.length") == entries


def test_a_link_restores_the_sun_the_water_and_the_step(tree):
    page = tree("?step=15&seed=1")
    press(page, "Step")
    page.get_by_label("Sun", exact=True).fill("-50")
    expect(page).to_have_url(re.compile("care=16_-50"))
    press(page, "Water left")
    press(page, "Step")
    expect(page).to_have_url(re.compile("step=17"))
    before = page.locator(".tree-readout").inner_text()
    page = tree("?" + page.url.split("?")[1])
    shows(page, seed=1, step=17, care=[[16, -50], [16, -0.42, -0.22]])
    assert page.locator(".tree-readout").inner_text() == before
    expect(page.get_by_label("Sun", exact=True)).to_have_value("-50")
    press(page, "Step")
    press(page, "Reset")
    shows(page, seed=1, step=0, sun=-50)


def test_a_damaged_link_falls_back_and_says_so(tree):
    page = tree("?precision=99&care=3_<b>&view=1&step=10")
    expect(page.locator(".status-line")).to_contain_text("precision, care, view")
    shows(page, step=10)


def test_the_keyboard_zooms_grows_detail_and_opens_a_tip(tree):
    page = tree("?step=99&seed=1")
    stage = page.locator(".tree-stage")
    for key in ["+", "+", "ArrowLeft", "Enter"]:
        stage.press(key)
    inspector = page.get_by_label("The selected tip")
    expect(inspector).to_contain_text(re.compile(r"Blanket.*F after.*The line is G", re.DOTALL))
    expect(page.locator(".tree-tally")).to_contain_text(re.compile(r"(7,99\d|8,000) segments"))
    assert not serious_findings(page)
    stage.press("Escape")
    expect(inspector).to_be_hidden()


def test_the_theme_recolours_the_canvas_without_python(tree):
    page = tree("?step=20")
    spy_on_python(page)
    morning = page.evaluate(PICTURE)
    switch_theme(page)
    page.wait_for_timeout(100)
    dusk = page.evaluate(PICTURE)
    switch_theme(page)
    assert dusk != morning
    assert page.evaluate("calls") == []


def test_it_stops_while_off_screen(tree):
    page = tree("?step=0")
    press(page, "Play")
    page.locator("cb-quiz").scroll_into_view_if_needed()
    page.wait_for_timeout(400)
    spy_on_python(page)
    page.wait_for_timeout(500)
    assert page.evaluate("calls") == []
    page.locator(".tree-stage").scroll_into_view_if_needed()
    page.wait_for_function("calls.includes('advance')")


@pytest.mark.full
def test_on_a_phone_with_reduced_motion(visit):
    page = visit("labs/tree/", save_data=True, reduced_motion="reduce", **PHONE)
    until(page, "built")
    built = page.evaluate(PICTURE)
    page.locator(".tree-stage").press("Escape")
    until(page)
    page.wait_for_timeout(500)
    assert page.evaluate(PICTURE) == built
    press(page, "Step")
    shows(page, step=native.OPENING["step"] + 1)

    box = page.locator(".tree-stage").bounding_box()

    def at(across, down):
        return box["x"] + across * box["width"], box["y"] + down * box["height"]

    swipe(page, (at(0.72, 0.15), at(0.15, 0.3)))
    expect(page).to_have_url(re.compile(r"care=\d+_-\d+"))
    page.touchscreen.tap(*at(0.93, 0.78))
    expect(page).to_have_url(re.compile(r"\*\d+_0\.\d+_-0\.\d+"))
    page.touchscreen.tap(*at(0.5, 0.25))
    expect(page.get_by_label("The selected tip")).to_be_visible()
    swipe(page, (at(0.45, 0.3), at(0.3, 0.3)), (at(0.55, 0.3), at(0.7, 0.3)))
    expect(page.locator(".tree-tally")).to_contain_text(re.compile("×[34]"))
