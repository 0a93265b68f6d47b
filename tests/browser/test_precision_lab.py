import re

import pytest
from playwright.sync_api import expect

from cookbook.labs.precision import page as python
from tests.browser.driving import PHONE, go, scrolls_sideways, serious_findings, small_targets
from tests.browser.labs import copied_link, press, spy_on_python, sweep, until, window


@pytest.fixture
def lab(warm_page, host):
    def open_at(query):
        go(warm_page, host.url)
        go(warm_page, f"{host.url}labs/precision/{query}")
        until(warm_page)
        return warm_page

    warm_page.emulate_media(reduced_motion="reduce")
    yield open_at
    warm_page.emulate_media(reduced_motion="no-preference")


def at_step(page, step):
    expect(page.locator(".lab")).to_have_attribute("data-step", str(step))
    until(page)


def walls(page):
    return page.get_by_role("button", name=re.compile(r": wall$"))


def test_the_guide_turns_one_dial_and_the_same_run_arrives(lab):
    page = lab("?stop=0&temperature=10&step=25")
    press(page, "Next")
    expect(page.get_by_label("Temperature T")).to_have_attribute("aria-valuetext", "0.25")
    expect(page.locator(".precision-moves [data-best=true] b")).to_have_text("100%")
    at_step(page, 25)
    expect(page.get_by_role("button", name="Play")).to_be_visible()  # motion is reduced
    press(page, "Play")
    end = python.walk({}, {"temperature": 0.25}, 200, [[25, 1, 1, 10]])["step"]
    expect(page.locator(".precision-caption")).to_contain_text(f"arrived in {end} steps")
    expect(page.get_by_role("button", name="Play")).to_be_visible()
    press(page, "Reset")
    at_step(page, 0)


def test_rapid_turns_end_on_the_last_and_a_link_restores_the_run(lab):
    page = lab("?step=3&depth=3")
    entries = page.evaluate("history.length")
    spy_on_python(page)
    sweep(page.get_by_label("Trust in the senses"), [i % 40 for i in range(99)] + [6])
    expect(page.locator(".precision-dials")).to_contain_text("whisker is right 61%")
    assert len(page.evaluate("calls")) <= 2
    press(page, "Step")
    at_step(page, 4)
    expected = python.walk({"depth": 3}, {"senses": 0.2}, 4, [[3, 1, 1, 2]])["plan"]["G"]
    expect(page.locator(".precision-readout")).to_contain_text(f"{expected:.2f}")
    expect(page).to_have_url(re.compile("step=4"))
    assert page.evaluate("history.length") == entries

    def log(page):
        page.get_by_text("Step log").click()
        return page.locator(".numbers table").inner_text()

    watched = log(page)
    assert "a dial turned" in watched
    assert log(lab("?" + page.url.split("?")[1])) == watched


def test_a_link_from_the_first_release_opens_whole(lab):
    dials = "temperature=0.25&earlier=2_1_1_10"
    page = lab(f"?v=1&{dials}&step=4&maze=your+own&drawing=Soox-oxoG&depth=2&seed=4")
    at_step(page, 4)
    page.get_by_text("Step log").click()
    expect(page.locator(".numbers tbody td:nth-child(2)")).to_have_text(
        ["right", "up", "down", "stay", "–"]
    )


def test_an_unlikely_move_is_explained_beside_its_bars_on_a_phone(lab):
    page = lab("?step=1")
    with window(page, 360, 640):
        press(page, "Reset")
        for _ in range(3):
            press(page, "Step")
        at_step(page, 3)
        page.locator(".precision-stage").evaluate("(stage) => stage.scrollIntoView()")
        move = python.walk({}, {}, 4, [])["log"][-1]["move"]
        odds = page.locator(".precision-moves li", has_text=move).locator("b").inner_text()
        press(page, "Step")
        said = f"Its plan was down, but by chance ({odds}) it drew {move}. It hit a wall."
        for part in (page.get_by_text(said), page.locator(".precision-moves")):
            expect(part).to_be_in_viewport(ratio=1)
        expect(page.get_by_role("button", name="Step", exact=True)).to_be_in_viewport()
        press(page, "Reset")
    link = copied_link(page)  # every setting is now at its default
    page = lab(link[link.index("?") :])
    expect(page.get_by_role("button", name="Edit this maze")).to_be_visible()


def test_drawings_outlast_each_other_a_second_tab_back_and_a_reload(visit, host, monkeypatch):
    monkeypatch.setattr(host, "drops", lambda path: "/python/" in path)  # drawing needs none
    one = visit("labs/precision/?v=1&maze=your+own&drawing=Sooo-oooG", save_data=True)
    two = one.context.new_page()
    two.goto(host.url + "labs/precision/?v=1")

    def draw(page, maze, tile):
        page.bring_to_front()
        page.get_by_role("combobox", name="Maze").select_option(label=maze)
        press(page, "Edit this maze")
        page.get_by_label(tile).click()
        press(page, "Done")

    def look_at(maze):
        one.get_by_role("combobox", name="Maze").select_option(label=maze)
        press(one, "Edit this maze")
        found = [wall.get_attribute("aria-label")[:15] for wall in walls(one).all()]
        press(one, "Done")
        return found

    draw(one, "Open room", "Row 2, column 1:")
    draw(two, "Open room", "Row 2, column 2:")
    draw(one, "Your maze 1", "Row 1, column 3:")
    one.goto(host.url + "labs/")
    expect(one.get_by_role("heading", name="Labs", exact=True)).to_be_visible()
    one.go_back()
    expect(one.get_by_role("combobox", name="Maze")).to_have_value("1")
    one.reload()
    expect(one.get_by_role("combobox", name="Maze")).to_have_value("1")
    assert [look_at(f"Your maze {number}") for number in (1, 2, 3)] == [
        ["Row 1, column 3"],
        ["Row 2, column 1"],
        ["Row 2, column 2"],
    ]
    press(one, "Edit this maze")
    press(one, "Delete this maze")
    expect(two.get_by_role("option", name="Your maze")).to_have_count(2)
    press(one, "Undo")
    expect(two.get_by_role("option", name="Your maze")).to_have_count(3)


def test_a_damaged_link_falls_back_and_says_so(lab):
    page = lab("?senses=99&earlier=5_1_1_1*2_1_1_1&maze=your+own&drawing=So-<b>&step=1")
    expect(page.locator(".status-line")).to_contain_text("senses, earlier, drawing")
    at_step(page, 1)


def test_a_maze_is_drawn_by_keyboard_and_kept_when_it_cannot_be_run(lab):
    page = lab("?maze=your+own&drawing=SoG")
    page.get_by_role("button", name="Edit this maze").press("Enter")
    alert, keys = page.locator(".precision-caption [role=alert]"), page.keyboard
    for presses, message in [
        ("Enter", "no start"),
        ("s ArrowRight Space", "no route"),
        ("ArrowRight Enter", "no goal"),
    ]:
        for key in presses.split():
            keys.press(key)
        expect(alert).to_contain_text(message)
    expect(walls(page)).to_have_count(2)
    expect(page).to_have_url(re.compile("drawing=Sxx"))
    keys.press("Escape")
    expect(page.get_by_role("button", name="Edit this maze")).to_be_focused()
    expect(page.get_by_role("button", name="Run 7,200 episodes")).to_be_disabled()
    for key in ["Enter", "ArrowRight", "g", "Escape"]:
        keys.press(key)
    expect(alert).to_have_count(0)
    expect(page.locator(".precision-caption")).to_contain_text("Its best plan is right")


def test_a_mouse_drags_walls_and_undo_takes_them_back(lab):
    page = lab("?maze=open+room")
    press(page, "Edit this maze")
    page.get_by_label("Row 2, column 1:").hover()
    page.mouse.down()
    for column in (2, 3):
        page.get_by_label(f"Row 2, column {column}:").hover()
    page.mouse.up()
    expect(walls(page)).to_have_count(3)
    press(page, "Undo")
    expect(walls(page)).to_have_count(2)
    page.get_by_label("Columns").select_option("4")
    expect(page.locator(".precision-caption")).to_contain_text("no goal")


def test_the_sweep_stops_carries_on_and_gives_pythons_numbers(lab):
    page = lab("?maze=your+own&drawing=SoG&depth=1")
    trial = page.locator(".precision-trial")
    press(page, "Run 7,200 episodes")
    page.evaluate(
        """async () => {
            while (!document.querySelector(".precision-chart circle")) {
                await new Promise(requestAnimationFrame);
            }
            document.querySelector(".precision-launch button").click();
        }"""
    )
    until(page)
    assert 0 < int(trial.get_attribute("data-episodes")) < 7200
    press(page, "Carry on")
    expect(trial).to_have_attribute("data-episodes", "7200")
    claims = python.sweep({"drawing": "S.G", "depth": 1}, 99)["claims"]
    estimate, low, _ = claims[4]["evidence"][0]["gap"]
    shorter = trial.locator("li", has_text="shortens its path")
    expect(shorter).to_contain_text(f"−{-estimate:.1f} (−{-low:.1f} to")
    expect(shorter.locator("strong")).to_have_text("✓ Holds")
    assert not serious_findings(page)
    page.get_by_label("Goal prior").uncheck()
    expect(shorter.locator("strong")).to_have_text("Untested")


def test_a_finger_draws_on_a_phone_and_counts_once_python_is_back(visit, host, monkeypatch):
    monkeypatch.setattr(host, "drops", lambda path: path.endswith(".pack"))
    page = visit("labs/precision/?depth=1", reduced_motion="reduce", **PHONE)
    page.get_by_role("button", name="Edit this maze").tap()
    before = walls(page).count()
    page.get_by_label("Row 1, column 2:").tap()
    expect(walls(page)).to_have_count(before + 1)
    assert not small_targets(page)
    assert not scrolls_sideways(page)
    until(page, "error")
    monkeypatch.undo()
    page.get_by_role("button", name="Try again").first.tap()
    expect(page.locator(".precision-caption")).to_contain_text("no route")


@pytest.mark.full
def test_it_plays_by_itself_only_while_it_is_on_screen(visit):
    page = visit("labs/precision/")
    lab = page.locator(".lab")
    expect(lab).not_to_have_attribute("data-step", "24")
    assert "?" not in page.url
    page.get_by_role("heading", name="Go further").scroll_into_view_if_needed()
    page.wait_for_timeout(700)
    until(page)
    step = lab.get_attribute("data-step")
    page.wait_for_timeout(1000)
    assert lab.get_attribute("data-step") == step
