"""The course, as `docs/learn/` lays it out: chapters of lessons, and paths through them."""

import re
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from mkdocs.utils.meta import get_data

from cookbook.site.pages import Site
from cookbook.site.templating import CHAPTERS

RECIPES = re.compile(r"<!--\s*embed:\s*recipes?\s(.*?)-->", re.DOTALL)


class Lesson(NamedTuple):
    name: str  # its file's stem, under which readers' progress is kept
    chapter: int
    title: str
    question: str
    reading: str  # where the book covers it
    recipes: list[str]  # the live one first

    @property
    def path(self) -> str:
        return f"learn/chapter/{self.chapter}/{self.name}/"


class Route(NamedTuple):
    """One audience's path."""

    title: str
    about: str
    lessons: list[str]


class Course(NamedTuple):
    lessons: list[Lesson]  # in reading order
    routes: dict[str, Route]  # by audience

    def chapter(self, number: int) -> list[Lesson]:
        return [lesson for lesson in self.lessons if lesson.chapter == number]


def _read(file: Path, *fields: str) -> tuple[str, list[Any]]:
    """A page's text, and these fields of its front matter."""
    text, meta = get_data(file.read_text(encoding="utf-8"))
    if missing := [field for field in fields if field not in meta]:
        raise ValueError(f"{file}: the front matter has no {missing[0]!r}")
    return text, [meta[field] for field in fields]


def _lesson(file: Path, chapter: int) -> Lesson:
    text, (title, question, reading) = _read(file, "title", "description", "reading")
    recipes = " ".join(RECIPES.findall(text)).split()
    if not recipes:
        raise ValueError(f"{file}: a lesson must embed a recipe")
    return Lesson(file.stem, chapter, title, question, reading, recipes)


def _chapter(folder: Path, number: int) -> list[Lesson]:
    _, (names,) = _read(folder / "index.md", "lessons")
    if odd := {file.stem for file in folder.glob("*.md")} ^ {"index", *names}:
        raise ValueError(f"{folder}: the lesson {min(odd)!r} needs a file and a place in index.md")
    return [_lesson(folder / f"{name}.md", number) for name in names]


def read_course(docs: Path) -> Course:
    """A site whose `learn/` has been taken out has an empty course."""
    home = docs / "learn" / "index.md"
    if not home.exists():
        return Course([], {})
    folders = {number: home.parent / "chapter" / str(number) for number in CHAPTERS}
    lessons = [
        lesson for n, folder in folders.items() if folder.is_dir() for lesson in _chapter(folder, n)
    ]
    names = [lesson.name for lesson in lessons]
    if twice := [name for name in names if names.count(name) > 1]:
        raise ValueError(f"two lessons are called {twice[0]!r}")
    routes = {}
    for audience, path in _read(home, "paths")[1][0].items():
        chosen = path.get("lessons", names)
        if unknown := set(chosen) - set(names):
            raise ValueError(f"{home}: there is no lesson called {min(unknown)!r}")
        routes[audience] = Route(path["title"], path["about"], [n for n in names if n in chosen])
    return Course(lessons, routes)


@lru_cache(maxsize=1)
def course_of(site: Site) -> Course:
    """Read once a build."""
    return read_course(site.docs)
