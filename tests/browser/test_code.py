"""Editing, running, stopping and downloading a card's code."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.driving import PHONE, downloaded, downloaded_result, go, until_state
from tests.site.notebooks import run_cells

COIN = "cookbook/bayes-one-step-coin/"
KEY = "cookbook:code:bayes-one-step-coin"
RELEASED_EDIT = Path(__file__).with_name("released") / "edited-code.json"


def button(page, name):
    return page.locator(".code").get_by_role("button", name=name, exact=True)


def end_of_line(page, text):
    page.locator(".cm-line", has_text=text).first.click(position={"x": 60, "y": 8})
    page.keyboard.press("End")


def add_to_run(page, statement):
    """Make this the first line of `run`, and return that line's number."""
    line = page.locator(".listing code").text_content().split("def run(")[0].count("\n") + 2
    button(page, "Edit").click()
    expect(page.locator(".cm-content")).to_be_focused()
    end_of_line(page, "def run(")
    page.keyboard.press("Enter")  # which indents
    page.keyboard.insert_text(statement)
    return line


def stored(page):
    return json.loads(page.evaluate("(key) => localStorage.getItem(key)", KEY))["source"]


def in_sight(page, text):
    """The status that says this, which counts only if the reader can see it."""
    expect(page.locator(".status-line > div", has_text=text).first).to_be_attached()
    page.wait_for_function(
        """(text) => [...document.querySelectorAll(".status-line > div")].some((line) => {
            const { top, bottom } = line.getBoundingClientRect();
            return line.textContent.includes(text) && top >= 0 && bottom <= innerHeight;
        })""",
        arg=text,
    )


@pytest.fixture
def coin(warm_page, host):
    go(warm_page, host.url + "equations/")
    go(warm_page, host.url + COIN)
    until_state(warm_page)
    yield warm_page
    go(warm_page, host.url + "equations/")
    warm_page.evaluate("localStorage.clear()")


def test_the_editor_opens_on_the_model_and_run_with_the_header_folded(coin):
    button(coin, "Edit").click()
    for line in ("recipe = Recipe(", "def two_coins(", "def run("):
        expect(coin.locator(".cm-line", has_text=line)).to_be_in_viewport()
    expect(button(coin, "Stop")).to_be_in_viewport(ratio=1)
    expect(coin.locator(".cm-content")).not_to_contain_text("title=")
    coin.locator(".folded").first.click()
    expect(coin.locator(".cm-content")).to_contain_text("title=")


def test_edits_run_download_outlive_a_reload_and_reset(coin, tmp_path):
    add_to_run(coin, "settings.bias = 0.9; print('<b>mine</b>')")
    coin.keyboard.press("Control+Enter")
    expect(coin.locator(".summary").first).to_contain_text("50% to 64%")
    expect(coin.locator("[data-part=output]")).to_have_text("<b>mine</b>")
    expect(coin.locator(".echo svg").first).to_contain_text("64%")
    expect(coin.locator(".keeping")).to_contain_text("may clear your edits")
    coin.keyboard.press("Escape")
    coin.keyboard.press("Tab")
    expect(coin.locator(".cm-content")).not_to_be_focused()

    coin.get_by_label("Prior that").fill("0.25")
    expect(coin).to_have_url(coin.url.partition("?")[0] + "?prior=0.25")
    notebook = json.loads(downloaded(coin, coin.get_by_text("Download .ipynb")))
    posterior = downloaded_result(coin)["values"]["posterior"]
    assert run_cells(notebook)["outcome"].values["posterior"] == pytest.approx(posterior)
    assert posterior[1] == pytest.approx(0.375)
    name = coin.locator(".command code").text_content().removeprefix("python ")
    program = downloaded(coin, coin.get_by_text("Download .py"))
    assert downloaded(coin, button(coin, "Save them as a file")) == program
    (tmp_path / name).write_text(program, encoding="utf-8")
    said = subprocess.check_output([sys.executable, name], cwd=tmp_path, text=True)
    assert "[0.625, 0.375]" in said

    coin.reload()
    in_sight(coin, "as you edited it")
    until_state(coin)
    assert downloaded_result(coin)["values"]["posterior"] == posterior
    button(coin, "Reset").click()
    expect(coin.locator(".summary").first).to_contain_text("25% to 35%")
    expect(coin.locator(".command code")).to_contain_text("--set prior=0.25")
    assert coin.evaluate("(key) => localStorage.getItem(key)", KEY) is None
    coin.locator(".cm-content").press("Control+z")
    assert "settings.bias = 0.9" in stored(coin)


def test_released_edits_open_whole_and_a_link_still_opens_what_its_sender_saw(coin, host):
    saved = RELEASED_EDIT.read_text(encoding="utf-8")
    go(coin, host.url + "equations/")
    coin.evaluate("([key, saved]) => localStorage.setItem(key, saved)", [KEY, saved])
    go(coin, host.url + COIN)
    expect(coin.locator(".summary").first).to_contain_text("50% to 64%")
    assert json.loads(saved)["source"] in downloaded(coin, coin.get_by_text("Download .py"))

    go(coin, host.url + COIN + "?prior=0.25&flip=heads&seed=3")
    expect(coin.locator(".summary").first).to_contain_text("25% to 35%")
    in_sight(coin, "Your edits are kept")
    coin.get_by_role("button", name="Run my edits").first.click()
    expect(coin.locator(".summary").first).to_contain_text("25% to 37%")
    go(coin, host.url + "equations/")
    coin.go_back()
    expect(coin.locator(".summary").first).to_contain_text("25% to 37%")


def test_edits_in_two_tabs_are_both_kept(visit, host):
    first = visit(COIN, save_data=True)
    second = first.context.new_page()
    second.goto(host.url + COIN)
    for page in (first, second):
        page.wait_for_selector("cb-card:defined")
        button(page, "Edit").click()
        expect(page.locator(".cm-content")).to_be_focused()
    for page, line, words in (
        (first, "def run(", "  # one"),
        (second, "def two_coins(", "  # two"),
    ):
        page.bring_to_front()
        end_of_line(page, line)
        page.keyboard.type(words, delay=80)
    first.reload()
    for page in (first, second):
        for words in ("# one", "# two"):
            expect(page.locator(".cm-content")).to_contain_text(words)


def test_an_error_names_the_line_and_keeps_the_prints_and_the_figure(coin):
    line = add_to_run(coin, "print('older')")
    button(coin, "Run code").click()
    expect(coin.locator("[data-part=output]")).to_have_text("older")
    end_of_line(coin, "print('older')")
    for _ in "older')":
        coin.keyboard.press("Backspace")
    coin.keyboard.type("newer'); np.no_such_thing")
    button(coin, "Run code").click()
    until_state(coin, "error")
    in_sight(coin, f"line {line}: AttributeError")
    expect(coin.locator("[data-part=output]")).to_have_text("newer")
    expect(coin.locator(".faulty")).to_contain_text("np.no_such_thing")
    expect(coin.locator(".drawing").first).to_contain_text("62%")
    coin.locator(".math").scroll_into_view_if_needed()
    in_sight(coin, "AttributeError")
    button(coin, "Reset").click()
    expect(coin.get_by_role("alert")).to_have_count(0)


def test_on_a_phone_stop_ends_a_loop_and_a_reload_does_not_restart_it(visit):
    page = visit(COIN, **PHONE)
    until_state(page)
    add_to_run(page, "while print('round') is None: pass")
    button(page, "Run code").tap()
    in_sight(page, "Running")
    expect(page.locator("[data-part=output]")).to_contain_text("round")
    button(page, "Stop").tap()
    in_sight(page, "Stopped")
    expect(page.locator("[data-part=output]")).to_contain_text("round")
    page.reload()
    until_state(page)
    in_sight(page, "no run of your edits has finished")
    assert "while print" in stored(page)


def test_running_again_ends_a_run_that_is_stuck(coin):
    add_to_run(coin, "import time; time.sleep(600)")
    coin.keyboard.press("Control+Enter")
    in_sight(coin, "Running")
    coin.keyboard.press("Control+/")  # comments the line out
    coin.keyboard.press("Control+Enter")
    in_sight(coin, "The result below is from this code")


def test_the_dials_follow_the_code(coin):
    original = coin.locator(".listing code").text_content()
    dial = next(line for line in original.splitlines() if 'Dial("prior"' in line)
    mine = 'Dial("prior", "Prior that", 0.2, 0.1, 0.6), Dial("extra", "My own", 3, 0, 9, 1),'
    prior, summary = coin.get_by_label("Prior that"), coin.locator(".summary").first
    prior.fill("0.9")
    button(coin, "Edit").click()
    coin.locator(".cm-content").press("Control+a")
    presets = original[original.index("    presets=[") : original.index("    claims=[")]
    edited = original.replace(dial, mine).replace(presets, "")
    coin.keyboard.insert_text(
        edited[: edited.index("    claims=[")] + ")" + edited[edited.index("\n\n\ndef ") :]
    )
    coin.keyboard.press("Control+Enter")
    expect(summary).to_contain_text("from 20%")
    in_sight(coin, "prior must now be a number from 0.1 to 0.6")
    expect(prior).to_have_attribute("max", "0.6")
    prior.fill("0.5")  # the old default
    coin.get_by_label("My own").press("ArrowRight")
    until_state(coin)
    expect(prior).to_have_value("0.5")
    assert downloaded_result(coin)["dials"].items() >= {"prior": 0.5, "extra": 4}.items()


@pytest.mark.parametrize("delay", ["import time; time.sleep(0.7)", "while True: pass"])
def test_a_run_left_behind_neither_lands_on_the_next_page_nor_blocks_it(coin, host, delay):
    add_to_run(coin, delay)
    button(coin, "Run code").click()
    until_state(coin, "running")
    go(coin, host.url + "cookbook/bayes-frog-or-apple/")
    until_state(coin)
    assert "coin" not in coin.locator(".figures").text_content()
