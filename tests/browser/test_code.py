"""Editing, running, stopping and downloading a card's code."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.driving import downloaded, downloaded_result, go, until_state
from tests.site.notebooks import run_cells

COIN = "cookbook/bayes-one-step-coin/"


def button(page, name):
    return page.locator(".code").get_by_role("button", name=name, exact=True)


def add_to_run(page, statement):
    """Make this the first line of `run`, and return that line's number."""
    line = page.locator(".listing code").text_content().split("def run(")[0].count("\n") + 2
    button(page, "Edit").click()
    expect(page.locator(".cm-content")).to_be_focused()
    page.keyboard.press("End")
    page.keyboard.press("Enter")  # which indents
    page.keyboard.insert_text(statement)
    return line


@pytest.fixture
def coin(warm_page, host):
    go(warm_page, host.url + "equations/")
    go(warm_page, host.url + COIN)
    until_state(warm_page)
    yield warm_page
    warm_page.evaluate("localStorage.clear()")


def test_edits_run_download_outlive_a_reload_and_reset(coin):
    original = coin.locator(".listing code").text_content()
    add_to_run(coin, "settings.bias = 0.9; print('<b>mine</b>')")
    coin.keyboard.press("Control+Enter")
    expect(coin.locator(".summary").first).to_contain_text("50% to 64%")
    expect(coin.locator("[data-part=output]")).to_have_text("<b>mine</b>")
    expect(coin.locator(".echo svg").first).to_contain_text("64%")
    coin.keyboard.press("Escape")
    coin.keyboard.press("Tab")
    expect(coin.locator(".cm-content")).not_to_be_focused()

    coin.get_by_label("Prior that").fill("0.25")
    expect(coin).to_have_url(coin.url.partition("?")[0] + "?prior=0.25")
    assert "settings.bias = 0.9" in downloaded(coin, coin.get_by_text("Download .py"))
    notebook = json.loads(downloaded(coin, coin.get_by_text("Download .ipynb")))
    posterior = downloaded_result(coin)["values"]["posterior"]
    assert run_cells(notebook)["outcome"].values["posterior"] == pytest.approx(posterior)
    assert posterior[1] == pytest.approx(0.375)

    coin.reload()
    expect(coin.locator("[data-part=notice]")).to_contain_text("as you edited it")
    until_state(coin)
    assert downloaded_result(coin)["values"]["posterior"] == posterior
    button(coin, "Reset").click()
    expect(coin.locator(".summary").first).to_contain_text("25% to 35%")
    assert downloaded(coin, coin.get_by_text("Download .py")).endswith(original)
    assert coin.evaluate("localStorage.getItem('cookbook:code:bayes-one-step-coin')") is None


def test_an_error_names_the_line_and_keeps_the_figure(coin):
    line = add_to_run(coin, "np.no_such_thing")
    button(coin, "Run code").click()
    until_state(coin, "error")
    expect(coin.locator(".echo .error")).to_contain_text(f"line {line}: AttributeError")
    expect(coin.locator(".faulty")).to_have_text("    np.no_such_thing")
    expect(coin.locator(".drawing").first).to_contain_text("62%")


@pytest.mark.parametrize("forever", ["while True: pass", "import time; time.sleep(600)"])
def test_stop_ends_a_run_and_the_edit_survives(coin, forever):
    add_to_run(coin, forever)
    button(coin, "Run code").click()
    expect(coin.locator("[data-part=status]")).to_have_text("Running…")
    button(coin, "Stop").click()
    assert "Stopped" in coin.locator("[data-part=status]").text_content()
    expect(coin.locator(".cm-content")).to_contain_text(forever)
    coin.locator(".cm-content").press("Control+/")  # comments the line out
    coin.get_by_label("Prior that").fill("0.2")
    expect(coin.locator(".summary").first).to_contain_text("20% to 29%")


@pytest.mark.parametrize("delay", ["import time; time.sleep(0.7)", "while True: pass"])
def test_a_run_left_behind_neither_lands_on_the_next_page_nor_blocks_it(coin, host, delay):
    add_to_run(coin, delay)
    button(coin, "Run code").click()
    until_state(coin, "running")
    go(coin, host.url + "cookbook/bayes-frog-or-apple/")
    until_state(coin)
    assert "coin" not in coin.locator(".figures").text_content()
