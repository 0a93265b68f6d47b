"""What every lab must do, and the quiz."""

import pytest
from playwright.sync_api import expect

from tests.browser.driving import PHONE, scrolls_sideways, serious_findings, small_targets
from tests.browser.labs import press, window

# Each lab, and the selector of its picture.
LABS = {"tree": ".tree-stage", "free-energy": ".night", "precision": ".precision-stage"}
each_lab = pytest.mark.parametrize(("lab", "picture"), LABS.items(), ids=list(LABS))

LAYOUT_SHIFT = """() => new Promise((resolve) => {
    let total = 0;
    new PerformanceObserver((list) => list.getEntries().forEach((shift) => total += shift.value))
        .observe({type: "layout-shift", buffered: true});
    setTimeout(() => resolve(total), 300);
})"""


@each_lab
def test_it_opens_on_a_picture_and_a_guide_without_python(visit, host, lab, picture):
    host.requests.clear()
    page = visit(f"labs/{lab}/", save_data=True)
    expect(page.locator(picture)).to_be_in_viewport(ratio=1)
    expect(page.get_by_role("button", name="Next")).to_be_in_viewport()
    assert page.evaluate(LAYOUT_SHIFT) < 0.02
    assert not any("/python/" in path for path in host.requests)
    assert host.compressed_size(p for p in host.requests if not p.endswith(".woff2")) < 200_000
    controls = page.locator(".lab :is(button, input)")
    guided = controls.count()
    press(page, "Skip the guide")
    expect(page.get_by_role("button", name="Step", exact=True)).to_be_visible()
    assert controls.count() > guided


@each_lab
@pytest.mark.parametrize("scheme", ["light", pytest.param("dark", marks=pytest.mark.full)])
def test_it_fits_a_phone_and_passes_axe(visit, lab, picture, scheme):
    page = visit(f"labs/{lab}/", save_data=True, color_scheme=scheme, **PHONE)
    expect(page.locator(picture)).to_be_visible()
    assert not small_targets(page)
    press(page, "Skip the guide")
    page.locator(".lab [type=range]").first.scroll_into_view_if_needed()
    expect(page.locator(picture)).to_be_in_viewport(ratio=0.9)
    assert not scrolls_sideways(page)
    assert not small_targets(page)
    assert not serious_findings(page)
    with window(page, 740, 360):  # on its side, the picture would cover the words
        page.locator(".lab-guide").evaluate("(guide) => guide.scrollIntoView()")
        expect(page.locator(picture)).not_to_be_in_viewport(ratio=0.3)


def test_a_card_links_to_the_lab_that_names_it(visit):
    page = visit("cookbook/bayes-one-step-coin/", save_data=True)
    page.locator(".chip", has_text="Free energy by hand").click()
    expect(page.locator(".night")).to_be_visible()


def test_a_quiz_gives_reasons_scores_first_tries_and_tells_the_page(visit):
    page = visit("labs/free-energy/", save_data=True)
    page.evaluate("heard = []; addEventListener('quiz-answer', (e) => heard.push(e.detail))")
    quiz = page.locator("cb-quiz")
    expect(quiz.get_by_role("status")).to_have_text("0 of 3 answered.")
    expect(quiz).not_to_contain_text("Right.")
    for answer in ["Complexity", "Accuracy would get worse", "It is so far", "Your surprise"]:
        quiz.get_by_role("button", name=answer).first.press("Enter")
    expect(quiz).to_contain_text("Not quite. Accuracy would be at its very best.")
    expect(quiz.get_by_role("status")).to_contain_text(
        "2 of 3 right at the first try. Look again at: 2."
    )
    heard = page.evaluate("heard")
    assert [answer["correct"] for answer in heard] == [True, False, True, True]
    assert heard[-1].items() >= {"quiz": "free-energy-quiz", "question": 2, "score": 2}.items()
    press(page, "Try again")
    expect(quiz).not_to_contain_text("Right.")


def test_a_quiz_reads_without_javascript(visit):
    quiz = visit("labs/tree/", java_script_enabled=False).locator("cb-quiz")
    expect(quiz.get_by_text("Everything else is inherited or inferred.")).to_be_visible()
