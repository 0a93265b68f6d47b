import json

import pytest
from playwright.sync_api import expect

from tests.browser.driving import (
    PHONE,
    downloaded,
    scrolls_sideways,
    serious_findings,
    small_targets,
)
from tests.docs.blocks import block

BAYES, SURPRISE = "learn/chapter/2/bayes-rule/", "learn/chapter/2/surprise/"
SAVED = {
    "format": "cookbook-progress",
    "version": 1,
    "path": "kid",
    "lessons": {"bayes-rule": {"score": 2, "total": 3}, "retired": {"score": 1, "total": 2}},
}


def answer_quiz(page):
    """Take each question's first option, and give the score."""
    expect(page.locator("cb-lesson:defined cb-quiz:defined")).to_be_visible()
    for question in page.locator("cb-quiz fieldset").all():
        question.get_by_role("button").first.click()
    return page.locator("cb-quiz [data-verdict=right]").count()


def another_tab(page, url):
    tab = page.context.new_page()
    tab.goto(url)
    return tab


def export(page):
    return json.loads(downloaded(page, page.get_by_role("button", name="Export")))


def import_file(page, content):
    text = content if isinstance(content, str) else json.dumps(content)
    file = {"name": "progress.json", "mimeType": "application/json", "buffer": text.encode()}
    page.locator("cb-progress input").set_input_files(file)
    return page.locator("cb-progress .status-line")


def test_a_guess_is_final_and_is_judged(visit):
    page = visit(SURPRISE, save_data=True)
    expect(page.locator("cb-guess[data-made]")).to_have_count(0)
    page.locator("cb-guess").get_by_role("button", name="The firework").click()
    page.locator("cb-guess").get_by_role("button", name="The light").click(force=True)
    expect(page.locator("cb-guess[data-made]")).to_have_count(1)
    expect(page.locator(".guess-verdict")).to_contain_text(
        "You predicted “The firework”. The answer is “The light”"
    )


def test_a_guess_about_a_preset_shows_that_run(visit):
    page = visit("learn/chapter/9/comparing-models/")
    expect(page.locator("cb-card:defined")).to_be_visible()
    summary = page.locator("cb-card .summary").first
    expect(summary).to_contain_text("After the penalties, active inference leads")
    page.locator("cb-guess").get_by_role("button", name="The plain one").click()
    expect(summary).to_contain_text("After the penalties, Rescorla–Wagner leads")


def test_a_preset_named_in_the_text_can_be_pressed(visit):
    page = visit(BAYES)
    expect(page.locator("cb-card:defined")).to_be_visible()
    page.locator("strong").get_by_role("button", name="On a bumpy lorry").click()
    expect(page.locator("cb-card .summary").first).to_contain_text("from 10% to 13%")
    expect(page.locator("cb-card .summary").first).to_be_visible()


def test_two_tabs_keep_both_lessons_and_a_third_sees_them_at_once(visit, host):
    contents = visit("learn/", save_data=True)
    tabs = [another_tab(contents, host.url + path) for path in (BAYES, SURPRISE)]
    scores = [answer_quiz(tab) for tab in tabs]
    expect(contents.locator(".finished")).to_have_count(2)
    assert export(contents)["lessons"] == {
        "bayes-rule": {"score": scores[0], "total": 3},
        "surprise": {"score": scores[1], "total": 3},
    }
    tabs[0].reload()
    expect(tabs[0].locator(".page-head")).to_contain_text(f"Finished, {scores[0]} of 3")


def test_a_path_sets_the_cards_tab_the_next_lesson_and_the_symbols(visit, host):
    page = visit("learn/", save_data=True)
    page.locator("cb-course:defined [data-path=equation]").click()
    page.get_by_role("link", name="Start: Step 1").click()
    expect(page.locator("details.symbols")).to_have_attribute("open", "")
    page.goto(host.url + "learn/chapter/2/expected-free-energy/")
    expect(page.locator(".shortcut:visible")).to_contain_text("A ceiling on surprise")
    page.goto(host.url + "cookbook/bayes-one-step-coin/")
    expect(page.get_by_role("tab", selected=True)).to_have_text("Equation")


def test_an_import_keeps_the_best_of_both_and_clearing_asks_first(visit):
    page = visit("learn/", save_data=True)
    expect(import_file(page, SAVED)).to_contain_text("Imported 2 lessons")
    assert export(page) == SAVED
    worse = SAVED | {"path": "equation", "lessons": {"bayes-rule": {"score": 0, "total": 3}}}
    expect(import_file(page, worse)).to_contain_text("Imported 1 lesson")
    page.get_by_role("button", name="Clear").click()  # Playwright declines by default
    assert export(page) == SAVED
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Clear").click()
    assert export(page) == SAVED | {"path": None, "lessons": {}}


def test_a_bad_file_is_refused_whole_and_its_words_stay_text(visit):
    page = visit("learn/", save_data=True)
    damaged = SAVED["lessons"] | {"<img src=x>": {"score": 4, "total": 3}}
    for content, cause in [
        ("{", "not a file of"),
        (SAVED | {"version": 2}, "version 2"),
        (SAVED | {"path": "wizard"}, "no path called"),
        (SAVED | {"lessons": []}, "no table of lessons"),
        (SAVED | {"lessons": damaged}, "“<img src=x>” is damaged"),
        (" " * 200_000, "too large"),
    ]:
        expect(import_file(page, content)).to_contain_text(cause)
    assert export(page)["lessons"] == {}


def test_a_reader_is_told_when_progress_cannot_be_saved(visit):
    page = visit(BAYES, save_data=True)
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full') } }")
    answer_quiz(page)
    expect(page.locator("cb-quiz + [role=alert]")).to_contain_text("would not save")


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("path", ["learn/", "learn/chapter/2/", BAYES])
def test_the_pages_suit_a_phone_and_pass_axe(visit, path, scheme):
    page = visit(path, save_data=True, color_scheme=scheme, **PHONE)
    expect(page.locator("main :not(:defined)")).to_have_count(0)
    assert not scrolls_sideways(page)
    assert not small_targets(page)
    assert not serious_findings(page)


def test_the_documented_progress_file_imports(visit):
    page, documented = visit("learn/", save_data=True), block("docs/reference/course.md", "json")
    expect(import_file(page, documented)).to_contain_text("Imported 1 lesson")
    assert export(page) == json.loads(documented)


def test_a_guess_and_half_a_quiz_outlast_a_term_back_a_reload_and_a_second_tab(visit):
    page = visit(SURPRISE, save_data=True)
    page.locator("cb-guess").get_by_role("button", name="The firework").click()
    page.locator("cb-quiz fieldset").first.get_by_role("button").last.click()
    page.locator("a.term").first.click()
    expect(page.locator("cb-filter")).to_be_visible()
    for comeback in (page.go_back, page.reload):
        comeback()
        expect(page.locator(".guess-verdict")).to_contain_text("You predicted “The firework”")
        expect(page.locator(".quiz-results")).to_contain_text("1 of 3 answered")
    tab = another_tab(page, page.url)
    tab.locator("cb-quiz fieldset").last.get_by_role("button").first.click()
    expect(page.locator(".quiz-results")).to_contain_text("2 of 3 answered")


def test_progress_stored_by_the_first_release_opens_and_its_risk_is_told(visit):
    page = visit("learn/", save_data=True)
    page.evaluate(
        """() => {
            localStorage["cookbook:course:1:lesson:bayes-rule"] = '{"score":2,"total":3}';
            localStorage["cookbook:course:1:lesson:retired"] = '{"score":1,"total":2}';
            localStorage["cookbook:course:1:path"] = '"kid"';
        }"""
    )
    page.reload()
    expect(page.locator("cb-progress .keeping")).to_contain_text("may clear your progress")
    assert json.loads(downloaded(page, page.get_by_role("button", name="Save a copy"))) == SAVED
