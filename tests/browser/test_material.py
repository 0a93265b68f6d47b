"""What Material does for the site: navigation, search and the theme."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.driving import PHONE, serious_findings, switch_theme, until_state

COIN = "cookbook/bayes-one-step-coin/"
BLOCK_STORAGE = """Object.defineProperty(window, "localStorage", {
    get() { throw new DOMException("denied", "SecurityError"); }
})"""


def heading(page):
    return page.get_by_role("heading", level=1)


def tab(page, name):
    return page.get_by_role("navigation", name="Tabs").get_by_role("link", name=name)


def search_box(page):
    return page.get_by_role("textbox", name="Search")


def test_links_and_back_keep_one_worker_the_dials_and_the_place(visit, host):
    page = visit(COIN)
    until_state(page)
    (worker,) = page.workers
    page.get_by_label("The flip shows").select_option("tails")
    expect(page).to_have_url(re.compile(r"\?flip=tails$"))
    link = page.locator(".math a").first
    link.scroll_into_view_if_needed()
    place = page.evaluate("scrollY")
    link.click()
    expect(heading(page)).to_have_text("Bayes' rule (2.1)")
    expect(tab(page, "Equations")).to_have_attribute("aria-current", "true")
    expect(heading(page)).to_be_in_viewport()
    page.go_back()
    expect(page.get_by_label("The flip shows")).to_have_value("tails")
    assert place > 0 and page.evaluate("scrollY") == pytest.approx(place, abs=2)
    assert page.workers == [worker]


def test_a_link_to_the_same_page_with_another_query_loads_it(visit):
    page = visit("cookbook/?level=advanced", save_data=True)
    expect(page.get_by_label("Level")).to_have_value("advanced")
    tab(page, "Recipes").click()
    expect(page.get_by_label("Level")).to_have_value("")
    page.go_back()
    expect(page.get_by_label("Level")).to_have_value("advanced")


def test_a_move_within_a_page_does_not_load_it_again(visit):
    page = visit("guides/write-a-recipe/", save_data=True)
    page.wait_for_selector("cb-offline:defined")
    heading(page).evaluate("(h1) => (h1.dataset.kept = 'yes')")
    page.locator(".md-sidebar--secondary").get_by_role("link", name="Figures").click()
    expect(page.locator("h2#figures")).to_be_in_viewport()
    page.go_back()
    expect(heading(page)).to_be_in_viewport()
    page.wait_for_load_state("networkidle")
    expect(heading(page)).to_have_attribute("data-kept", "yes")


def test_stray_letters_and_a_dial_called_q_do_not_open_search(visit, host):
    page = visit("equations/?q=0.5", save_data=True)
    page.wait_for_selector("cb-offline:defined")
    page.keyboard.type("sfnp.,")
    expect(search_box(page)).not_to_be_focused()
    assert page.url == host.url + "equations/?q=0.5"


def test_the_menu_leads_everywhere_on_a_phone(visit):
    page = visit(save_data=True, **PHONE)
    page.get_by_title("Menu").tap()
    page.locator("label.md-nav__link", has_text="Build").tap()
    page.locator(".md-nav").get_by_role("link", name="Studio").tap()
    expect(heading(page)).to_have_text("Studio")
    expect(page.locator(".md-sidebar--primary")).to_be_hidden()


def test_search_finds_a_recipe_by_topic_and_an_equation_by_number(visit, host):
    start = len(host.requests)
    page = visit("equations/", save_data=True)
    page.wait_for_load_state("networkidle")
    assert not [path for path in host.requests[start:] if "search" in path]
    for query, path in [
        ("4.13", "equations/state-update/"),  # Enter comes before the index has arrived
        ("b.6", "equations/marginal-message-passing/"),
        ("frog apple", "cookbook/bayes-frog-or-apple/"),
        ("explaining away", "cookbook/bayes-explaining-away/"),
    ]:
        page.keyboard.press("/")
        page.keyboard.type(query)
        page.keyboard.press("Enter")
        expect(page).to_have_url(host.url + path)
        expect(page.locator("#content")).to_be_focused()
        page.wait_for_timeout(200)  # Material closes search a moment after any move
    assert sum("search_index" in path for path in host.requests[start:]) == 1


def test_search_says_when_its_index_did_not_load_and_tries_again(visit, host, monkeypatch):
    page = visit("equations/", save_data=True, reduced_motion="reduce")
    monkeypatch.setattr(host, "drops", lambda path: "search_index" in path)
    search_box(page).click()
    expect(page.get_by_text("The search index did not load")).to_be_in_viewport()
    monkeypatch.undo()
    search_box(page).fill("frog apple")
    expect(page.locator(".md-search-result__link").first).to_contain_text("Frog or apple?")
    assert serious_findings(page) == []


def test_the_theme_follows_the_system_until_it_is_chosen(visit):
    page = visit("equations/", save_data=True, color_scheme="dark")
    expect(page.locator("body")).to_have_attribute("data-md-color-scheme", "slate")
    page.emulate_media(color_scheme="light")
    page.reload()
    expect(page.locator("html")).to_have_attribute("data-theme", "light")
    assert page.evaluate("localStorage.length") == 0
    switch_theme(page)
    assert page.evaluate("({ ...localStorage })") == {"cookbook:theme": '"dark"'}  # as in 0.1.0
    page.reload()
    expect(page.locator("body")).to_have_attribute("data-md-color-scheme", "slate")
    expect(page.get_by_title("Switch to light")).to_be_visible()


def test_the_site_works_where_storage_is_blocked(visit):
    page = visit("equations/", save_data=True)
    page.add_init_script(BLOCK_STORAGE)
    page.reload()
    switch_theme(page)
    tab(page, "Recipes").click()
    expect(heading(page)).to_have_text("Recipes")
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")


@pytest.mark.parametrize("path", ["", "learn/"])
def test_the_model_families_and_the_notebooks_are_a_link_away(visit, path):
    content = visit(path, save_data=True).locator("#content")
    for target in ("models/", "notebooks"):
        expect(content.locator(f"a[href*='{target}']").first).to_be_visible()
