"""The plugin in a teacher's own Material site, set up as the guide says."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from playwright.sync_api import expect

from cookbook.cli import main
from cookbook.site.assets.layout import files_under
from cookbook.site.assets.node import MODULES
from tests.browser.driving import PHONE, downloaded_result, scrolls_sideways, until_state
from tests.browser.hosting import hosted
from tests.docs.blocks import block

GUIDE = "docs/guides/cards-in-your-course.md"
OWN_SETTINGS = """
site_url: https://example.org/elsewhere/
extra_javascript: [mermaid.js]
markdown_extensions:
  - admonition
  - pymdownx.arithmatex: {generic: true}
  - pymdownx.superfences:
      custom_fences:
        - name: mermaid
          class: mermaid
          format: !!python/name:pymdownx.superfences.fence_code_format
"""
OWN_PARTS = """
It's "my" [[wiki link]], with $x^2$ and a prior. <!-- embed: somebody-elses -->

<p class="lead panel notice"><button class="primary chip">Mine</button></p>

| a | b |
|---|---|
| 1 | 2 |

```mermaid
graph LR
  world --> senses
```
"""
PAGES = {
    "index.md": block(GUIDE, "markdown") + OWN_PARTS,
    "reading.md": "# Reading\n" + OWN_PARTS,
    "weeks/two.md": "# Week 2\n\n<!-- embed: recipe my-alarm claims prediction -->\n",
    "weeks/three.md": """# Week 3

<!-- embed: recipe bayes-one-step-coin prior=0.2 -->

!!! example

    <!-- embed: recipe bayes-one-step-coin flip="tails" -->
""",
}
STYLES = """() => [...document.querySelectorAll("body, .md-header *, .md-content *")]
    .filter((part) => !part.closest(".cookbook, .mermaid"))
    .map((part) => {
        const style = getComputedStyle(part);
        return ["color", "background", "font", "border", "padding", "minHeight", "textDecoration"]
            .map((key) => style[key]).join();
    })"""


def build(project, plugins, site):
    settings = yaml.safe_load(block(GUIDE, "yaml"))
    assert settings["plugins"] == ["search", "cookbook"]
    settings["plugins"] = ["search", *plugins]
    palette = [
        {"scheme": scheme, "toggle": {"icon": "material/circle", "name": f"Leave {scheme}"}}
        for scheme in ("default", "slate")
    ]
    settings["theme"] |= {"font": False, "palette": palette}
    settings["theme"]["features"].append("navigation.sections")
    (project / "mkdocs.yml").write_text(yaml.safe_dump(settings) + OWN_SETTINGS)
    command = [sys.executable, "-m", "mkdocs", "build", "--strict", "--site-dir", site]
    return subprocess.run(command, cwd=project, capture_output=True, text=True)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """It is built without the plugin, and then with it, over that earlier `site/`."""
    project = tmp_path_factory.mktemp("course")
    (project / "docs/weeks").mkdir(parents=True)
    for name, text in PAGES.items():
        (project / "docs" / name).write_text(text)
    shutil.copy(MODULES / "@mermaid-js/tiny/dist/mermaid.tiny.js", project / "docs/mermaid.js")
    main(["new", "my-alarm", "--recipes", str(project / "recipes")])
    assert build(project, [], "site").returncode == 0
    shutil.copytree(project / "site", project / "before")
    done = build(project, [{"cookbook": {"recipes": ["recipes"]}}], "site")
    assert done.returncode == 0, done.stderr
    return project


@pytest.fixture(scope="module")
def host(project):
    with hosted(project) as served:
        yield served


def test_only_the_pages_with_cards_change(project):
    before, after = (
        {path.relative_to(folder): path.read_bytes() for path in files_under(folder)}
        for folder in (project / "before", project / "site")
    )
    assert {path.parts[0] for path in after.keys() - before.keys()} == {"cookbook-assets"}
    assert [path for path in after if path.suffix == ".html"] == [
        path for path in before if path.suffix == ".html"
    ]
    changed = {path for path in before if before[path].split() != after[path].split()}
    assert changed == {Path(folder, "index.html") for folder in ("", "weeks/two", "weeks/three")}


def test_two_pages_with_live_cards_share_one_worker_under_a_sub_path(visit):
    page = visit("site/")
    until_state(page)
    (worker,) = [worker for worker in page.workers if "cookbook" in worker.url]
    page.get_by_label("Prior that").fill("0.2")
    expect(page.locator(".summary").first).to_contain_text("from 20% to 29%")
    for name in ("Reading", "Week 2"):
        expect(page.locator("div.mermaid")).to_be_visible()  # Material makes it a div once drawn
        page.locator(".md-sidebar--primary").get_by_role("link", name=name).click()
        expect(page.get_by_role("heading", level=1)).to_have_text(name)
    until_state(page)
    assert downloaded_result(page)["recipe"] == "my-alarm"
    expect(page.locator(".claims li").first).to_contain_text("Holds")
    page.go_back()
    expect(page.get_by_role("heading", level=1)).to_have_text("Reading")
    page.go_back()
    until_state(page)
    assert [worker for worker in page.workers if "cookbook" in worker.url] == [worker]


def test_a_card_wakes_where_material_follows_the_link_itself(visit, host, project):
    """At its `site_url`, a site that starts on a page without a card has none of our scripts."""
    shutil.copytree(project / "site", project / "home")
    sitemap = project / "home/sitemap.xml"
    elsewhere = "https://example.org/elsewhere/"
    sitemap.write_text(sitemap.read_text().replace(elsewhere, f"{host.url}home/"))
    page = visit("home/reading/", save_data=True)
    page.wait_for_load_state("networkidle")
    page.evaluate("window.sameVisit = true")
    page.locator(".md-sidebar--primary").get_by_role("link", name="Week 2").click()
    page.wait_for_selector("cb-card:defined")
    assert downloaded_result(page)["recipe"] == "my-alarm"
    assert page.evaluate("window.sameVisit")


def test_styles_leak_neither_out_nor_in_and_follow_the_palette(visit):
    plain, page = (visit(path, save_data=True) for path in ("before/", "site/"))
    for tab in (plain, page):
        expect(tab.locator("div.mermaid")).to_be_visible()
    assert page.evaluate(STYLES) == plain.evaluate(STYLES)
    expect(page.locator("figcaption").first).to_have_css("font-style", "normal")
    expect(page.locator(".numbers").first).to_have_css("border-top-style", "none")
    bar = page.locator(".drawing .mark-rect path").first
    expect(bar).to_have_css("fill", "rgb(93, 107, 130)")
    page.get_by_title("Leave default").click()
    expect(bar).to_have_css("fill", "rgb(163, 177, 201)")
    assert not scrolls_sideways(visit("site/weeks/two/", save_data=True, **PHONE))


def test_cards_on_one_page_each_have_their_own_settings_and_labels(visit):
    page = visit("site/weeks/three/")
    first, second = page.locator("cb-card").all()
    expect(first.locator(".summary").first).to_contain_text("from 20% to 29%")
    second.scroll_into_view_if_needed()
    expect(second.locator(".summary").first).to_contain_text("Seeing tails")
    second.locator("label", has_text="Prior that").click()
    expect(second.get_by_role("slider").first).to_be_focused()
    ids = page.locator(".dials [id]").evaluate_all("(all) => all.map((field) => field.id)")
    assert len(set(ids)) == len(ids) > 2
    first.get_by_role("button", name="Defaults").click()
    page.reload()
    page.wait_for_selector("cb-card:defined")
    expect(first.get_by_label("Prior that")).to_have_value("0.5")
    expect(second.get_by_label("The flip shows")).to_have_value("tails")


def test_a_card_stays_inside_an_admonition(visit):
    page = visit("site/weeks/three/", save_data=True)
    box, card = (page.locator(part).bounding_box() for part in (".admonition", ".admonition .live"))
    assert box["x"] < card["x"] and card["x"] + card["width"] < box["x"] + box["width"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("coin", "there is no recipe called 'coin'"),
        ("bayes-one-step-coin prier=0.2", "there is no dial called 'prier'"),
        ("bayes-one-step-coin prior=2", "prior must be"),
    ],
)
def test_a_wrong_word_stops_the_build_and_names_the_page(tmp_path, words, message):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/index.md").write_text(f"<!-- embed: recipe {words} -->")
    (tmp_path / "docs/mermaid.js").touch()
    done = build(tmp_path, ["cookbook"], "site")
    assert done.returncode and f"index.md: {message}" in done.stderr
