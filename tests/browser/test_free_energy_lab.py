import re

import pytest
from playwright.sync_api import expect

from tests.browser.driving import PHONE, go
from tests.browser.labs import copied_link, press, spy_on_python, sweep, swipe, until


@pytest.fixture
def lab(warm_page, host):
    def open_at(query="?step=0"):
        go(warm_page, host.url)
        go(warm_page, f"{host.url}labs/free-energy/{query}")
        until(warm_page)
        return warm_page

    return open_at


def line(page, name):
    return page.locator(".sheet tr", has_text=name).first.locator("td")


def test_the_guide_builds_up_the_sum_and_descent_ends_on_the_floor(lab):
    page = lab()
    page.get_by_label("Belief: The cat").press("End")
    press(page, "Next")
    expect(line(page, "Ratio")).to_have_text(["0.00", "8.33", "0.00", "0.00", ""])
    for _ in range(5):
        press(page, "Next")
    expect(page.locator(".score")).to_contain_text("2.81 = complexity 2.12 − accuracy (−0.69)")
    expect(page.locator(".night-best")).to_have_count(0)
    press(page, "Next")
    expect(line(page, "Bayes")).to_have_text(["7%", "50%", "35%", "8%", ""])
    press(page, "Play")
    expect(page.locator(".search")).to_contain_text("Well found")
    press(page, "Next")
    expect(page.locator(".score")).to_contain_text("Free energy 2.13")
    expect(page.locator(".valley")).to_contain_text("surprise, 2.13")


def test_rapid_drags_end_on_the_last_and_a_link_restores_it(lab):
    page = lab("?step=9")
    spy_on_python(page)
    sweep(page.get_by_label("Belief: A burglar"), [*range(99), 50])
    expect(line(page, "Ratio").nth(3)).to_have_text("50.00")
    assert page.evaluate("calls") == ["work", "work"]
    # The address takes a drag's first value at once, and its last after a short rest.
    expect(page).to_have_url(re.compile(r"q=[^&]*_0\.5(&|$)"))
    sheet = page.locator(".sheet").inner_text()
    assert lab("?" + page.url.split("?")[1]).locator(".sheet").inner_text() == sheet


def test_an_impossible_cause_is_infinite_and_an_impossible_bang_is_named(lab):
    page = lab("?step=9&prior=0.9_0_0.1_0&likelihood=0_0.5_0.6_0.9")
    expect(page.locator(".score")).to_contain_text("Free energy ∞")
    page.get_by_label("Chance of a bang", exact=True).check()
    page.get_by_label("Chance of a bang: A car").press("Home")
    expect(page.get_by_role("alert").filter(has_text="impossible")).to_be_in_viewport()
    expect(page.locator(".score, .sheet, .valley, .search, .night-best")).to_have_count(0)
    link = copied_link(page)
    page = lab(link[link.index("?") :])
    expect(page.get_by_label("Chance of a bang: A car")).to_have_value("0")
    expect(page.locator(".score")).to_have_count(0)
    press(page, "Reset")
    expect(page.locator(".score")).to_contain_text("Free energy 3.80")
    expect(page.locator(".status-line")).not_to_contain_text("impossible")


def test_the_bottom_is_announced_only_when_the_score_reads_the_same_as_the_floor(lab):
    page = lab("?v=1&q=0.044119_0.54629_0.37_0.039593&step=8")
    expect(page.locator(".score")).to_contain_text("Free energy 2.15")
    expect(page.locator(".search")).to_contain_text("It goes lower")
    for _ in range(4):
        page.get_by_label("Belief: A burglar").press("ArrowUp", delay=50)
    expect(page.locator(".score")).to_contain_text("Free energy 2.13")
    expect(page.locator(".search")).to_contain_text("That is the bottom")


@pytest.mark.full
def test_a_bar_touched_while_python_is_down_counts_after_a_retry(visit, host, monkeypatch):
    monkeypatch.setattr(host, "drops", lambda path: path.endswith(".pack"))
    page = visit("labs/free-energy/?step=1", **PHONE)
    box = page.get_by_label("Belief: The cat").bounding_box()
    x = box["x"] + box["width"] / 2
    swipe(page, ((x, box["y"] + 0.85 * box["height"]), (x, box["y"] - 10)))
    expect(page.locator(".night-bar").nth(1)).to_have_text("100%")
    until(page, "error")
    expect(line(page, "Ratio").nth(1)).to_have_text("1.00")
    monkeypatch.undo()
    page.get_by_role("button", name="Try again").first.click()
    expect(line(page, "Ratio").nth(1)).to_have_text("8.33")
