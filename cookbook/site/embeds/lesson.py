"""Fills in a lesson's numbers, and gives it its heading and its links to the rest of the course.

`{{ posterior[0]:.0% }}` is a value of the lesson's live recipe at its defaults.
`{{ still.posterior[0]:.0% }}` is that value at the preset `still`, and `{{ SLUG/... }}` takes
either from another recipe.
"""

import re

from markupsafe import Markup, escape

from cookbook.recipe.module import RecipeModule
from cookbook.recipe.prose import render_number
from cookbook.site.content.course import course_of
from cookbook.site.memory import code_version, remembered
from cookbook.site.pages import Site
from cookbook.site.templating import render

# A live card holds its recipe's source, whose numbers are not the lesson's to fill.
NUMBER = re.compile(
    r"<cb-card\b.*?</cb-card>"
    r"|\{\{\s*(?:(?P<slug>[\w-]+)/)?(?:(?P<preset>[\w-]+)\.)?(?P<value>[^{}\s]+)\s*\}\}",
    re.DOTALL,
)


def _quote(module: RecipeModule, preset: str, expressions: list[str]) -> dict[str, str]:
    def compute() -> dict[str, str]:
        names = module.cook(module.recipe.preset(preset).dials if preset else {}).names
        return {expression: render_number(expression, names) for expression in expressions}

    return dict(remembered("quoted", [module.source, preset, expressions, code_version()], compute))


def with_numbers(site: Site, page: str, live: str) -> str:
    """Each run is made once. A preview that leaves a recipe out shows "…" for its numbers."""

    def run(match: re.Match[str]) -> tuple[str, str]:
        return match["slug"] or live, match["preset"] or ""

    wanted: dict[tuple[str, str], list[str]] = {}
    for match in NUMBER.finditer(page):
        if match["value"]:
            wanted.setdefault(run(match), []).append(match["value"])
    if unknown := {slug for slug, _ in wanted} - site.slugs:
        raise ValueError(f"there is no recipe called {min(unknown)!r} to take a number from")
    texts = {
        (slug, preset): _quote(site.cards[slug].module, preset, expressions)
        for (slug, preset), expressions in wanted.items()
        if slug in site.cards
    }

    def fill(match: re.Match[str]) -> str:
        if not match["value"]:
            return match[0]
        return escape(texts[run(match)][match["value"]] if run(match) in texts else "…")

    return NUMBER.sub(fill, page)


def decorate(site: Site, page: str, path: str) -> str:
    course = course_of(site)
    paths = [lesson.path for lesson in course.lessons]
    if path not in paths:
        return page
    place = paths.index(path)
    lesson = course.lessons[place]
    framed = render(
        "course/lesson.html",
        course=course,
        lesson=lesson,
        body=Markup(with_numbers(site, page, lesson.recipes[0])),
        earlier=course.lessons[:place],
        later=course.lessons[place + 1 :],
    )
    return str(framed)  # as Markup, it would escape what later steps put into it
