import re
import shutil
from types import SimpleNamespace

import pytest

from cookbook.locations import CONTENT
from cookbook.recipe.library import find, load_named
from cookbook.site.content.course import read_course
from cookbook.site.embeds import course as course_embed
from cookbook.site.embeds.lesson import with_numbers

DOCS = CONTENT / "docs"
COURSE = read_course(DOCS)
COIN, FROG = "bayes-one-step-coin", "bayes-frog-or-apple"
every_lesson = pytest.mark.parametrize("lesson", COURSE.lessons, ids=lambda lesson: lesson.name)


class Preview:
    """As much of a site as the course reads."""

    def __init__(self, *slugs):
        self.docs, self.slugs = DOCS, set(find())
        self.cards = {slug: SimpleNamespace(module=load_named(slug)) for slug in slugs}


def source(lesson):
    return (DOCS / f"{lesson.path[:-1]}.md").read_text(encoding="utf-8")


def between(text, tag):
    return re.search(rf"<{tag}\b[^>]*>(.*)</{tag}>", text, re.DOTALL)[1]


def test_every_built_in_recipe_belongs_to_a_lesson():
    """A teacher's own recipes need none, wherever they lie."""
    released = set((CONTENT / "tests/recipes/released.txt").read_text(encoding="utf-8").split())
    assert released <= {slug for lesson in COURSE.lessons for slug in lesson.recipes} <= set(find())


def test_each_chapter_has_three_or_four_lessons():
    assert {len(COURSE.chapter(number)) for number in range(1, 11)} <= {3, 4}


def test_there_is_a_path_for_each_of_a_cards_audiences():
    assert tuple(COURSE.routes) == load_named(COIN).recipe.explain._fields
    assert len(COURSE.routes["derivation"].lessons) == len(COURSE.lessons)


@every_lesson
def test_a_lesson_predicts_then_runs_then_explains_then_asks(lesson):
    text = source(lesson)
    order = r"</cb-guess>\s+<!-- embed: recipe \S+ -->\s+## What happened.*<cb-quiz"
    assert re.search(order, text, re.DOTALL)
    assert len(re.findall(r"^- \*\*", between(text, "cb-guess"), re.MULTILINE)) == 1
    questions = re.split(r"^\d\. ", between(text, "cb-quiz"), flags=re.MULTILINE)[1:]
    assert len(questions) in (2, 3)
    for question in questions:
        options = re.split(r"^    - ", question, flags=re.MULTILINE)[1:]
        reasons = [option.split("\n        - ")[1] for option in options]
        assert len(reasons) > 1
        assert sum(reason.startswith("**") for reason in reasons) == 1


@every_lesson
def test_a_lesson_says_to_press_only_buttons_that_its_recipe_has(lesson):
    labels = {preset.label for preset in load_named(lesson.recipes[0]).recipe.presets}
    pressed = re.findall(r"[Pp]ress \*\*(.+?)\*\*", " ".join(source(lesson).split()))
    assert set(pressed) <= labels | {"Play", "Defaults"}


@every_lesson
def test_a_guess_names_only_a_preset_that_its_recipe_has(lesson):
    names = {preset.name for preset in load_named(lesson.recipes[0]).recipe.presets}
    assert set(re.findall(r'<cb-guess preset="(.*?)">', source(lesson))) <= names


def test_numbers_come_from_the_run_that_they_name():
    text = (
        "{{ posterior[1]:.4f }} {{ tails.posterior[1]:.4f }} "
        f"{{{{ {FROG}/posterior[0]:.0% }}}} {{{{ {FROG}/still.evidence:.2f }}}}"
    )
    expected = f"{0.8 / 1.3:.4f} {0.2 / 0.7:.4f} 90% 0.91"
    assert with_numbers(Preview(COIN, FROG), text, COIN) == expected


def test_a_cards_own_numbers_are_left_and_a_preview_marks_the_missing():
    card = "<cb-card>{{ anything }}</cb-card>"
    assert with_numbers(Preview(), card + "{{ prior }}", COIN) == card + "…"


@pytest.mark.parametrize("number", ["nothing", "nothing.prior", "nothing/prior"])
def test_a_number_that_names_nothing_is_refused(number):
    with pytest.raises(ValueError, match="nothing"):
        with_numbers(Preview(COIN), f"{{{{ {number} }}}}", COIN)


def test_a_teachers_own_recipe_has_no_link_to_a_lesson():
    assert not course_embed.embed(Preview(), "teaching", "my-own-recipe").strip()


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        ("chapter/2/index.md", "- surprise\n", "", "'surprise' needs a file and a place"),
        ("chapter/2/surprise.md", "reading:", "read:", "has no 'reading'"),
        ("chapter/2/surprise.md", "embed:", "", "must embed a recipe"),
        ("index.md", "- surprise\n", "- shock\n", "no lesson called 'shock'"),
    ],
)
def test_a_slip_in_the_course_is_named(tmp_path, file, old, new, cause):
    page = shutil.copytree(DOCS / "learn", tmp_path / "learn") / file
    page.write_text(page.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
    with pytest.raises(ValueError, match=cause):
        read_course(tmp_path)


def test_a_card_links_back_to_each_of_its_lessons(site, recipe_path):
    card = (site / "cookbook" / recipe_path.stem / "index.html").read_text(encoding="utf-8")
    linked = re.findall(r'class="chip" href="\.\./\.\./(learn/[^"]+)"', card)
    assert linked == [one.path for one in COURSE.lessons if recipe_path.stem in one.recipes]


def test_next_links_lead_through_every_lesson_in_order(site):
    after = [lesson.path for lesson in COURSE.lessons[1:]] + ["learn/"]
    for lesson, path in zip(COURSE.lessons, after, strict=True):
        page = (site / lesson.path / "index.html").read_text(encoding="utf-8")
        assert f'<a rel="next" href="../../../../{path}">' in page
