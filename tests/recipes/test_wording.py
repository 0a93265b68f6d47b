"""Slips of wording and layout that a machine can find, over every recipe and lesson."""

import dataclasses
import re

import pytest

from cookbook.figures.vega import vega_lite
from cookbook.locations import CONTENT
from cookbook.recipe.checks import at_share
from cookbook.recipe.library import load
from cookbook.site.markup import prose

LESSONS = sorted((CONTENT / "docs" / "learn").rglob("*.md"))
# Whether a number takes "a" or "an" depends on its value: a 12% chance, but an 11% chance.
ARTICLE_BEFORE_NUMBER = re.compile(r"\b(?:an?|An?)\s+(?:\"\s+f\")?\{[^}]*:[^}]*[dfg%]\s*\}")
SLIPS = re.compile(r"[-−]0(\.0+)?(?![.\d])|\bnan\b|\binf\b|[1-9]\d*\.\d{5}|\.0*[1-9]\d{4}")


def unrendered_table(markdown, names=None):
    return re.search(r"\|\s*:?---", prose(markdown, names))


def test_the_patterns_find_what_they_are_for():
    assert all(map(ARTICLE_BEFORE_NUMBER.search, ["a {{ p:.1% }}", 'an "\n  f"{p:.0%}']))
    assert all(map(SLIPS.search, ["−0.00 nats", "nan%", "8.74606"]))
    assert not SLIPS.search("−0.05, 0.00001 and 8.746")
    assert unrendered_table("| a | b | |---|---|\n| 1 | 2 |")
    assert not unrendered_table("| a | b |\n|---|---|\n| 1 | 2 |")


def test_the_cookbooks_own_recipes_are_no_drafts(recipe_path):
    recipe = load(recipe_path).recipe
    assert [f.name for f in dataclasses.fields(recipe) if not getattr(recipe, f.name)] == []
    assert all(recipe.explain)
    assert recipe.dials


def test_a_recipes_prose_suits_any_number_and_its_tables_render(recipe_path):
    module = load(recipe_path)
    assert ARTICLE_BEFORE_NUMBER.findall(module.source) == []
    texts = [*module.recipe.live_prose, module.recipe.prediction.because]
    assert [text for text in texts if unrendered_table(text)] == []


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_lessons_prose_suits_any_number_and_its_tables_render(path):
    text = path.read_text(encoding="utf-8")
    assert ARTICLE_BEFORE_NUMBER.findall(text) == []
    assert not unrendered_table(text)


def words_in(data):
    if isinstance(data, dict | list):
        items = data.values() if isinstance(data, dict) else data
        return {word for item in items for word in words_in(item)}
    return {data} if isinstance(data, str) else set()


def test_figures_read_well_at_the_ends_of_the_dials(recipe_path, request):
    module = load(recipe_path)
    dials = module.recipe.dials
    ends = [{dial.name: at_share(dial, end) for dial in dials} for end in (0, 1)]
    if request.config.getoption("--full"):
        ends += [{dial.name: at_share(dial, end)} for dial in dials for end in (0, 1)]
    for setting in ends:
        for spec in map(vega_lite, module.cook(setting).figures):
            words = words_in([spec["usermeta"], spec["datasets"]])
            assert [text for text in words if SLIPS.search(text)] == [], setting
