"""`<!-- embed: course PART -->`: the course's `contents`, a `chapter N`, or `teaching SLUG`."""

from cookbook.site.content.course import course_of
from cookbook.site.pages import Site
from cookbook.site.templating import render


def embed(site: Site, part: str, *arguments: str) -> str:
    course = course_of(site)
    match part, *arguments:
        case ["contents"]:
            return render("course/contents.html", course=course)
        case ["chapter", number]:
            return render("course/chapter.html", course=course, number=int(number))
        case ["teaching", slug]:
            lessons = [lesson for lesson in course.lessons if slug in lesson.recipes]
            return render("course/teaching.html", lessons=lessons)
    raise ValueError(f"the course has no part called {' '.join([part, *arguments])!r}")
