"""Every recipe, natively and in the page, at its defaults and at the ends of its dials.

A native time runs from the settings to the specifications of the figures. A time in the page runs
from pressing Run until the card is painted.
"""

import subprocess
import sys
import tempfile
import time
from urllib.parse import urlencode

import numpy as np
from playwright.sync_api import sync_playwright

from cookbook.recipe import page as card
from cookbook.recipe.checks import sweep
from cookbook.recipe.library import load_all
from tests.benchmarks.bench_page import WATCH
from tests.browser.driving import go
from tests.browser.hosting import hosted, launch_chromium

SLOWER_FAMILIES = ("continuous", "hybrid")
PRESS_RUN = """async () => {
  const [start, end] = [performance.now(), shown()];
  document.querySelector("[data-action=run]").click();
  return ((await end) - start) / 1000;
}"""


def native(module, dials):
    start = time.perf_counter()
    card.run(module.slug, module.source, dials)
    return time.perf_counter() - start


def in_page(page, url):
    go(page, url)
    page.wait_for_selector("cb-card[data-run-state=done]")
    return page.evaluate(PRESS_RUN)


def measure(page, host, module):
    """Seconds natively and in the page, at the defaults and at the slowest corner of the dials."""
    native(module, {})
    corners = [(native(module, dials), dials) for dials in sweep(module.recipe.dials, False)[:4]]
    slowest, dials = max(corners, key=lambda corner: corner[0])
    url = f"{host.url}cookbook/{module.slug}/"
    return (
        native(module, {}),
        slowest,
        in_page(page, url),
        in_page(page, f"{url}?{urlencode(dials)}"),
    )


def main(only="*"):
    modules = load_all(only=only)
    with tempfile.TemporaryDirectory() as site:
        build = [sys.executable, "-m", "cookbook", "build", "--site-dir", site, "--only", only]
        subprocess.run(build, check=True, capture_output=True)
        with hosted(site) as host, sync_playwright() as playwright:
            page = launch_chromium(playwright).new_page(viewport={"width": 1280, "height": 720})
            page.add_init_script(WATCH)
            page.goto(f"{host.url}equations/")
            times = np.array([measure(page, host, module) for module in modules])
    print("| Seconds | Native | Native, extreme | Page | Page, extreme | Target | Met |")
    print("|---|--:|--:|--:|--:|--:|---|")
    print("| Median recipe |", *(f"{t:.3f} |" for t in np.median(times, axis=0)), "| |")
    limits = np.array([2 if m.recipe.family in SLOWER_FAMILIES else 1 for m in modules])
    for i in np.argsort(-times[:, 2] / limits)[:10]:
        met = "yes" if times[i, 2] < limits[i] else "NO"
        cells = (f"{t:.3f} |" for t in times[i])
        print(f"| `{modules[i].slug}` |", *cells, f"{limits[i]} | {met} |")
    worst = times[:, 3].argmax()
    print(f"\n{np.sum(times[:, 2] < limits)} of {len(modules)} recipes meet their target.", end=" ")
    print(f"The slowest extreme is `{modules[worst].slug}`, at {times[worst, 3]:.2f} s.")


if __name__ == "__main__":
    main(*sys.argv[1:])
