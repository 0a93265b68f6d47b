"""What a reader does on a page."""

import json
from pathlib import Path

from playwright.sync_api import expect

from cookbook.locations import PACKAGE

PHONE = {"viewport": {"width": 360, "height": 640}, "is_mobile": True, "has_touch": True}
AXE = PACKAGE / "web" / "node_modules" / "axe-core" / "axe.min.js"


def go(page, url):
    """Follow a link within the site, as a click does, keeping the worker."""
    page.evaluate(
        """(href) => {
            document.getElementById("content").dataset.left = "";
            document.dispatchEvent(new CustomEvent("cb-navigate", { detail: href }));
        }""",
        url,
    )
    page.wait_for_selector("#content:not([data-left])", state="attached")


def switch_theme(page):
    page.locator("[data-md-component=palette] label:visible").click()


def until_state(page, state="done"):
    expect(page.locator("cb-card").first).to_have_attribute("data-run-state", state)


def downloaded(page, control):
    """The text of the file that clicking the control saves."""
    with page.expect_download() as saving:
        control.click()
    return Path(saving.value.path()).read_text(encoding="utf-8")


def downloaded_result(page):
    return json.loads(downloaded(page, page.get_by_role("button", name="Download result").first))


def serious_findings(page):
    """What axe-core rates serious or critical."""
    page.evaluate(AXE.read_text(encoding="utf-8"))
    found = page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
    return [
        f"{finding['id']}: {node['html'][:160]} {node['failureSummary']}"
        for finding in found
        if finding["impact"] in ("serious", "critical")
        for node in finding["nodes"][:3]
    ]


def scrolls_sideways(page):
    return page.evaluate("document.documentElement.scrollWidth") > page.viewport_size["width"]


def small_targets(page):
    """Visible controls under 44 px either way. Links in sentences are exempt, as in WCAG."""
    return page.evaluate(
        """() => [...document.querySelectorAll(`button, input:not(.md-option), select, summary,
                .button, .chip, nav a, .md-header__button`)]
            .filter((control) => control.checkVisibility({ visibilityProperty: true }))
            .filter((control) => ![control, ...(control.labels ?? [])]
                .map((part) => part.getBoundingClientRect())
                .some(({ width, height }) => Math.min(width, height) >= 43.5))
            .map((control) => control.outerHTML.slice(0, 120))"""
    )
