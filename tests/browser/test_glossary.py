"""Tooltips by pointer, keyboard and touch, and the page that they lead to."""

from playwright.sync_api import expect

from tests.browser.driving import PHONE, go, scrolls_sideways, serious_findings

PAGE = "equations/bayes/"
PRIOR = "a.term[href$='#prior']"
MEANING = "What you believe before you see the next piece of data."


def opened(visit, **options):
    page = visit(PAGE, save_data=True, **options)
    page.wait_for_selector("cb-terms:defined", state="attached")
    return page, page.locator(PRIOR), page.get_by_role("tooltip")


def test_a_pointer_opens_a_tip_that_moves_nothing_and_can_be_entered(visit, host):
    page, term, tip = opened(visit)
    boxes = "[...document.querySelectorAll('#content > *:not(cb-terms), footer')]"
    layout = f"{boxes}.map((part) => part.getBoundingClientRect().toJSON())"
    before = page.evaluate(layout)
    term.hover()
    expect(tip).to_contain_text(MEANING)
    assert page.evaluate(layout) == before
    assert serious_findings(page) == []
    page.get_by_role("heading", level=1).hover()
    expect(tip).to_be_hidden()
    term.hover()
    tip.hover()
    page.wait_for_timeout(400)
    tip.get_by_role("link").click()
    expect(page).to_have_url(f"{host.url}glossary/#prior")
    expect(page.locator("#prior")).to_be_in_viewport()
    expect(tip).to_be_hidden()


def test_the_keyboard_opens_dismisses_and_follows_after_a_change_of_page(visit, host):
    page, term, tip = opened(visit)
    go(page, f"{host.url}equations/kl/")
    go(page, host.url + PAGE)
    term.focus()
    expect(tip).to_contain_text(MEANING)
    expect(term).to_have_accessible_description(MEANING)
    page.keyboard.press("Escape")
    expect(tip).to_be_hidden()
    expect(term).to_be_focused()
    page.keyboard.press("Enter")
    expect(page).to_have_url(f"{host.url}glossary/#prior")
    expect(page.locator("#prior")).to_be_focused()


def test_a_first_tap_explains_and_a_second_follows(visit, host):
    page, term, tip = opened(visit, **PHONE)
    term.tap()
    expect(tip).to_be_in_viewport(ratio=1)
    assert page.url == host.url + PAGE
    assert not scrolls_sideways(page)
    page.get_by_role("heading", level=1).tap()
    expect(tip).to_be_hidden()
    term.tap()
    expect(tip).to_contain_text(MEANING)
    term.tap()
    expect(page).to_have_url(f"{host.url}glossary/#prior")


def test_without_scripts_a_term_is_a_link_with_a_title(visit):
    page = visit(PAGE, java_script_enabled=False)
    expect(page.locator(PRIOR)).to_have_attribute("title", MEANING)


def test_a_topic_keeps_its_own_terms(visit):
    page = visit("glossary/", save_data=True)
    page.wait_for_selector("cb-filter:defined")
    page.get_by_label("Topic").select_option("Fitting data")
    expect(page.locator("#bayes-factor")).to_be_visible()
    expect(page.locator("#prior")).to_be_hidden()
    hidden = page.locator("[data-group][hidden] h2").first.get_attribute("id")
    page.locator(f".glossary nav a[href$='#{hidden}']").click()
    expect(page.locator(f"#{hidden}")).to_be_in_viewport()
    expect(page.get_by_label("Topic")).to_have_value("")


def test_a_link_into_a_filtered_list_reaches_its_term(visit):
    page = visit("glossary/?topic=fitting&utm_source=mail#prior", save_data=True)
    expect(page.locator("#prior")).to_be_in_viewport()
    expect(page.locator("#prior")).to_be_focused()
