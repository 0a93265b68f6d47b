"""Indexes, themes, and every kind of page for every reader."""

import re

import pytest
from playwright.sync_api import expect

from cookbook.cli import main
from cookbook.equations.registry import registry
from tests.browser.driving import (
    PHONE,
    go,
    scrolls_sideways,
    serious_findings,
    small_targets,
    switch_theme,
    until_state,
)
from tests.site.serving import serving

COIN = "cookbook/bayes-one-step-coin/"
KINDS = [
    "",
    "cookbook/",
    COIN,
    "cookbook/pomdp-t-maze/",
    "equations/",
    "equations/efe/",
    "glossary/",
    "models/",
    "notebooks/design-a-model/",
    "guides/write-a-recipe/",
    "reference/recipes/",
]


@pytest.mark.parametrize("path", KINDS)
def test_a_page_is_accessible_in_both_themes_and_fits_a_phone(visit, path):
    page = visit(path, save_data=True, reduced_motion="reduce")
    assert serious_findings(page) == []
    switch_theme(page)
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    assert serious_findings(page) == []
    phone = visit(path, save_data=True, **PHONE)
    assert not scrolls_sideways(phone)
    assert small_targets(phone) == []


@pytest.mark.full
def test_no_page_scrolls_sideways_on_a_phone(visit, site, host):
    page, wide = visit(save_data=True, **PHONE), []
    for path in sorted(site.rglob("index.html")):
        go(page, host.url + path.relative_to(site).as_posix().removesuffix("index.html"))
        wide += [page.url] * scrolls_sideways(page)
    assert not wide


def test_on_a_phone_a_dial_shares_the_screen_with_a_readable_figure(visit):
    page = visit(COIN, save_data=True, **PHONE)
    figure, dial = (page.locator(part).first.bounding_box() for part in (".drawing", ".dial"))
    assert dial["y"] + dial["height"] - figure["y"] <= PHONE["viewport"]["height"]
    sizes = page.locator(".drawing text").evaluate_all(
        """(texts) => texts.map((text) =>
            parseFloat(text.getAttribute("font-size")) * text.ownerSVGElement.getScreenCTM().a)"""
    )
    assert min(sizes) >= 11


def test_the_home_page_runs_something_on_its_first_screen(warm_page, host):
    go(warm_page, host.url)
    until_state(warm_page)
    expect(warm_page.locator(".drawing").first).to_be_in_viewport(ratio=1)
    expect(warm_page.locator(".dial").first).to_be_in_viewport(ratio=1)


def test_maths_shows_after_going_back_and_forward(visit):
    page = visit("equations/bayes/")
    page.evaluate("window.sameVisit = true")
    page.get_by_role("link", name="Bayesian surprise").first.click()
    for move, glyph in ((lambda: None, "∑"), (page.go_back, "P"), (page.go_forward, "∑")):
        move()
        expect(page).to_have_title(re.compile("Bayes' rule" if glyph == "P" else "Bayesian"))
        expect(page.locator(".formula .katex-html").first).to_contain_text(glyph)
        page.evaluate("document.fonts.ready")
        assert page.evaluate("[...document.fonts].every((font) => font.status != 'error')")
        assert page.evaluate("document.fonts.check('italic 1em KaTeX_Math') && sameVisit")


def test_the_audience_and_the_theme_are_remembered(visit, host):
    page = visit(COIN, save_data=True)
    expect(page.get_by_role("tab", name="Real world")).to_have_attribute("aria-selected", "true")
    page.get_by_role("tab", name="Real world").press("ArrowLeft")
    bar = page.locator(".drawing .mark-rect path").first
    light = bar.evaluate("(bar) => getComputedStyle(bar).fill")
    switch_theme(page)
    expect(bar).not_to_have_css("fill", light)
    page.goto(host.url + "cookbook/bayes-frog-or-apple/")
    expect(page.get_by_role("tabpanel")).to_have_id("for-kid")
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")


def test_the_indexes_filter(visit, host):
    page = visit("cookbook/?tag=bayesian")
    page.get_by_label("Level").select_option("beginner")
    page.get_by_role("combobox", name="Chapter").select_option("2")
    expect(page).to_have_url(re.compile(r"\?chapter=2&level=beginner&tag=bayesian$"))
    wanted = "[data-tag~=bayesian][data-level=beginner][data-chapter='2']"
    assert 0 < page.locator(wanted).count() == page.locator("[data-item]:visible").count()
    assert page.locator("[data-item]:visible img").first.evaluate("(i) => i.decode().then(() => 1)")

    go(page, host.url + "equations/?chapter=2&status=verified")
    expect(page.locator("[data-item]:visible")).to_have_count(
        sum(equation.chapter == 2 for equation in registry().values())
    )
    page.get_by_label("Status").select_option("scaffolded")
    expect(page.locator("[data-item]:visible")).to_have_count(0)


def test_a_new_recipe_is_served_runs_and_follows_edits(browser, tmp_path):
    main(["new", "my-alarm", "--recipes", str(tmp_path)])
    path = tmp_path / "my-alarm.py"
    with serving("--recipes", tmp_path, "--only", "my-*") as url, browser.new_context() as context:
        page = context.new_page()
        page.goto(f"{url}cookbook/my-alarm/?rings=1")
        until_state(page)
        expect(page.locator(".summary")).to_contain_text("from 10% to 31%")
        path.write_text(path.read_text("utf-8").replace('"My alarm"', '"Loud <i>bell"'), "utf-8")
        expect(page.get_by_role("heading", level=1)).to_have_text("Loud <i>bell")
        page.get_by_role("textbox", name="Search").fill("loud")
        expect(page.locator(".md-search-result h1", has_text="Loud <i>bell")).to_be_visible()
        expect(page.locator(".md-header i")).to_have_count(0)
