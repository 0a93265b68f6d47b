import json
import re
from html.parser import HTMLParser
from urllib.parse import unquote, urljoin, urlsplit

import nbformat

from cookbook.equations.registry import registry
from cookbook.recipe.library import load
from tests.site.notebooks import run_cells


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.ids, self.links, self.loads = [], [], []
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        self.ids += [attrs["id"]] if "id" in attrs else []
        for address in filter(None, (attrs.get("href"), attrs.get("src"))):
            (self.links if tag == "a" else self.loads).append(address)


def test_every_link_and_anchor_leads_somewhere_under_any_path(site):
    pages = {path: Page(path.read_text(encoding="utf-8")) for path in site.rglob("*.html")}
    broken = []
    for path, page in pages.items():
        assert len(page.ids) == len(set(page.ids)), f"{path} repeats an id"
        outward = [link for link in page.links if link.startswith("https://")]
        for address in {*page.links, *page.loads} - {*outward}:
            url = urlsplit(urljoin(path.as_uri(), address))
            target = site / unquote(url.path)
            target = target / "index.html" if url.path.endswith("/") else target
            found = url.scheme == "file" and target.is_relative_to(site) and target.is_file()
            if url.scheme != "data" and not (
                found and (not url.fragment or url.fragment in pages[target].ids)
            ):
                broken.append(f"{path.relative_to(site)}: {address}")
    assert not broken


def test_no_markup_is_left_raw(site):
    code = re.compile(r"<(pre|code|script|template|style|annotation)\b.*?</\1>", re.DOTALL)
    raw = re.compile(r"\{\{|\[\[[a-z]|\$\$|\$\\|\\q\{|arithmatex|embed:|cookbook-root|&lt;span")
    for path in site.rglob("*.html"):
        text = code.sub("", path.read_text(encoding="utf-8"))
        found = raw.search(text)
        assert not found, f"{path}: {text[found.start() - 60 : found.end() + 60]}"


def test_every_equation_builds_on_records_that_exist():
    assert {need for equation in registry().values() for need in equation.needs} <= set(registry())


def test_a_card_and_its_equations_link_to_each_other(site, recipe_path):
    module = load(recipe_path)
    card = (site / "cookbook" / module.slug / "index.html").read_text(encoding="utf-8")
    for name in module.recipe.equations:
        assert f"equations/{name}/" in card
        record = (site / "equations" / name / "index.html").read_text(encoding="utf-8")
        assert f"cookbook/{module.slug}/" in record


def test_the_notebook_runs_and_gives_the_cards_numbers(site, recipe_path):
    slug = recipe_path.stem
    folder = site / "cookbook" / slug
    notebook = nbformat.read(folder / f"{slug}.ipynb", as_version=4)
    nbformat.validate(notebook)
    outcome = run_cells(notebook)["outcome"]
    assert outcome.report(slug) == json.loads((folder / "built.json").read_bytes())["report"]
    assert (folder / f"{slug}.py").read_bytes().startswith(recipe_path.read_bytes())


def test_an_equations_page_shows_its_implementation_and_any_fused_form(site):
    for name, equation in registry().items():
        page = (site / "equations" / name / "index.html").read_text(encoding="utf-8")
        for function in filter(None, [equation.implementation, equation.fused]):
            assert f"def {function.__name__}(" in re.sub(r"<[^>]+>", "", page)
