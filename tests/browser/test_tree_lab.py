import re

import pytest
from playwright.sync_api import expect

from cookbook.labs.tree import page as native
from tests.browser.driving import PHONE, go, serious_findings, switch_theme
from tests.browser.labs import copied_link, press, spy_on_python, sweep, swipe, until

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


def rests(page):
    expect(page.locator(".status-line")).to_contain_text("at rest")
    expect(page.get_by_role("button", name="Play")).to_be_visible()


def state(page):
    return [page.locator(part).inner_text() for part in (".tree-tally", ".tree-readout")]


def test_it_grows_by_itself_until_it_rests(tree):
    page = tree()
    shows(page, step=None)
    rests(page)
    assert "?" not in page.url


def test_a_copied_link_opens_the_same_tree_after_zooming_and_many_changes(tree):
    page = tree("?step=99&seed=1")
    press(page, "Zoom in")
    expect(page).to_have_url(re.compile("care="))
    page.get_by_label("Sun", exact=True).press("Home")
    expect(page).to_have_url(re.compile("_-80"))
    press(page, "Step")
    for side in ["left", "right"] * 7:
        press(page, f"Water {side}")
    press(page, "Step")
    until(page)
    link, sent = copied_link(page), state(page)
    assert link.count("*") >= 15
    page = tree(link[link.index("?") :])
    page.wait_for_timeout(500)
    assert state(page) == sent


def test_a_link_from_the_first_release_opens_whole(tree):
    dials = "precision=1.41&preference=2.5&curiosity=0.7&sun=10&seed=2"
    page = tree(f"?v=1&{dials}&step=44&care=16_-50*30_-0.42_-0.22&utm_source=mail")
    expect(page.locator(".tree-tally")).to_have_text("Step 44 · 4,707 segments")
    expect(page.locator(".status-line")).not_to_contain_text("damaged")


def test_a_cut_branch_grows_back(tree):
    page = tree("?step=99&seed=1")
    whole = native.plant(**native.OPENING | {"seed": 1, "step": None})["segments"]
    press(page, "Cut")
    expect(page.get_by_text("Now tap a branch")).to_be_in_viewport()
    box = page.locator(".tree-stage").bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + 0.35 * box["height"])
    expect(page).to_have_url(re.compile(r"care=\d+_cut_"))
    rests(page)
    segments, _, cut = (int(re.sub(r"\D", "", cell.split()[0])) for cell in cells(page)[:3])
    assert cut > 20 and segments > whole - cut / 2


def cells(page):
    return page.locator(".tree-readout td").all_inner_texts()


def test_the_whole_of_a_tall_tree_is_shown_and_a_dial_returns_to_one(tree):
    care = [[40 + 25 * i, 0] for i in range(5)]
    native.plant(**native.OPENING | {"step": None, "sun": 0, "preference": 5, "care": care})
    wood = native._current().tree.wood
    low, high = wood.end[wood.alive, 1].min(), wood.end[wood.alive, 1].max()
    assert high > 1.1  # above the top of the first view
    page = tree("?preference=5&sun=0&step=999&care=" + "*".join(f"{a}_{b}" for a, b in care))
    press(page, "Show the whole tree")
    expect(page).to_have_url(re.compile("view="))
    _, y, zoom = map(float, re.search("view=([^&]+)", page.url)[1].split("_"))
    assert y - 0.75 / zoom < low and high < y + 0.75 / zoom
    dial = page.get_by_label("Preference")
    for _ in range(16):
        dial.press("ArrowLeft")
    expect(dial).to_have_attribute("aria-valuetext", "1.00")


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
