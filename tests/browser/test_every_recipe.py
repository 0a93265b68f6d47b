"""Each recipe in the page, against the terminal."""

import json
from functools import partial

import pytest
from playwright.sync_api import expect

from cookbook.cli import main
from cookbook.recipe.library import load
from tests.browser.driving import downloaded_result, go

SETTLED = "cb-card:is([data-run-state=done], [data-run-state=error])"

# Names on an axis that run into each other, and any text that the figure's edge cuts.
MISFITS = """() => [...document.querySelectorAll(".drawing svg")].flatMap((svg) => {
    const edge = svg.getBoundingClientRect();
    const texts = [...svg.querySelectorAll("text:not([opacity='0'])")].filter((t) => t.textContent);
    const box = (text) => text.getBoundingClientRect();
    const shared = (a, b, low, high) => Math.min(a[high], b[high]) - Math.max(a[low], b[low]);
    const collides = (text, next = text.nextElementSibling) =>
        text.closest(".role-axis-label") && texts.includes(next)
        && shared(box(text), box(next), "left", "right") > 1
        && shared(box(text), box(next), "top", "bottom") > 5;
    const cut = (text) => shared(box(text), edge, "left", "right") < box(text).width - 3
        || shared(box(text), edge, "top", "bottom") < box(text).height - 5;
    return texts.filter((text) => collides(text) || cut(text)).map((text) => text.textContent);
})"""


def flattened(value, path=""):
    if not isinstance(value, dict | list):
        return {path: value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {p: v for key, item in items for p, v in flattened(item, f"{path}/{key}").items()}


def test_the_page_gives_the_terminals_values(recipe_path, warm_page, host, capsys):
    module = load(recipe_path)
    preset = module.recipe.prediction.preset
    main(["run", module.slug, "--preset", preset, "--seed", "1", "--json"])
    expected = json.loads(capsys.readouterr().out)

    go(warm_page, f"{host.url}cookbook/{module.slug}/?seed=1")
    warm_page.wait_for_selector(SETTLED)
    warm_page.locator(f".presets [data-preset='{preset}']").click()
    warm_page.wait_for_selector(SETTLED)
    assert warm_page.get_by_role("alert").all_text_contents() == []

    near = partial(pytest.approx, rel=0, abs=module.recipe.tolerance)
    assert flattened(downloaded_result(warm_page)) == {
        path: near(value) if isinstance(value, float) else value
        for path, value in flattened(expected).items()
    }
    verdicts = ["Holds" if claim["holds"] else "Fails" for claim in expected["claims"]]
    expect(warm_page.locator(".claims .verdict")).to_have_text(verdicts)


def test_a_card_is_whole_without_javascript(recipe_path, scriptless_page, host):
    page = scriptless_page
    page.goto(f"{host.url}cookbook/{recipe_path.stem}/")
    for selector in (".drawing svg", "#for-kid", "#for-derivation", ".math .katex"):
        assert page.locator(selector).first.is_visible()
    assert page.locator(".listing code").text_content() == recipe_path.read_text(encoding="utf-8")
    for selector in (".drawing", ".dial"):  # on the first screen
        box = page.locator(selector).first.bounding_box()
        assert box["y"] + box["height"] <= 720
    assert page.evaluate(MISFITS) == []
