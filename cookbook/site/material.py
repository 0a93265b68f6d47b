"""What Material for MkDocs is told, so that it frames and searches the cookbook's own pages."""

import re
from html import escape
from pathlib import Path

from mkdocs.structure.files import Files
from mkdocs.structure.pages import Page
from mkdocs.theme import Theme

UNUSED = re.compile(r"assets/(javascripts/lunr/|images/favicon|.*\.map$)")
UNSAID = re.compile(
    r"<(svg|template|pre|math|nav|button|form|figure|noscript|small)\b.*?</\1>"
    r'|<h1>.*?</h1>|<p class="(eyebrow|chips)">.*?</p>|<span class="badge.*?</span>'
    r'|<div class="(runbar|formula|toolbar)[ "].*?</div>',
    re.DOTALL,
)


def override(theme: Theme) -> None:
    """mkdocs.yml cannot name the folder, which lies elsewhere once the package is installed."""
    theme.dirs.insert(0, str(Path(__file__).parent / "overrides"))
    theme.static_templates.discard("404.html")  # it would work under one path only


def drop_unused(files: Files) -> None:
    """Source maps and other languages' stemmers would add 2 MB to a saved copy of the site."""
    for file in [file for file in files if UNUSED.match(file.src_uri)]:
        files.remove(file)


def searchable(page: Page) -> str:
    """The page's prose alone. Every recipe has the same headings, so each is a single result."""
    html = UNSAID.sub(" ", str(page.content))
    html = re.sub(r"</?(?:span|a|div|cb-[\w-]+)\b[^>]*>", "", html)
    return re.sub(r"<(/?)h[2-6]\b[^>]*>", r"<\1p>", html) if page.file.generated_by else html


def frame(page: Page) -> None:
    """Choose the page's sidebars, and keep its title text, which Material would write as markup."""
    alone = page.meta.get("layout") == "wide" or not page.ancestors
    listed = any(heading.children for heading in page.toc)
    page.meta["hide"] = ["navigation", "toc"] if alone else [] if listed else ["toc"]
    page.meta["title"] = escape(str(page.meta.get("title", page.title)), quote=False)
