"""Every slider of every card, in Chromium. Name a pattern on the command line to time fewer.

Each slider visits places spread over its whole travel, with the others at their defaults. A time
runs from the move until the result is painted, and a slider's time is the median of its moves. A
card is judged by its slowest slider. The native time is of a run at the defaults, from the settings
to the specifications of the figures.
"""

import subprocess
import sys
import tempfile
import time

import numpy as np
from playwright.sync_api import sync_playwright

from cookbook.recipe import page as card
from cookbook.recipe.library import load_all
from tests.browser.driving import go
from tests.browser.hosting import hosted, launch_chromium

QUICK_MS, SLOWEST_MS, MOVES = 50, 250, 7

# Gives each slider's name, and the milliseconds that each move took.
DRAG = """async (moves) => {
  const card = document.querySelector("cb-card"), times = {};
  const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  const answered = () => new Promise((resolve) => new MutationObserver((_, observer) => {
    if (!["done", "error"].includes(card.dataset.runState)) return;
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(resolve));
  }).observe(card, { attributeFilter: ["data-run-state"] }));
  const move = async (dial, place) => {
    const before = dial.value;
    dial.value = place;
    if (dial.value === before) return [];
    await pause(20);
    dial.value = place;
    const [start, painted] = [performance.now(), answered()];
    dial.dispatchEvent(new Event("input", { bubbles: true }));
    await painted;
    return [performance.now() - start];
  };
  for (const dial of card.querySelectorAll(".dials input[type=range]")) {
    const [low, high, usual] = [+dial.min, +dial.max, dial.value];
    times[dial.name] = [];
    for (let n = 1; n <= moves; n++) {
      const share = ((2 * n) % moves + 0.5) / moves; // every part of the travel, out of order
      times[dial.name].push(...await move(dial, low + (high - low) * share));
    }
    await move(dial, usual);
  }
  return times;
}"""


def native_ms(module):
    card.run(module.slug, module.source, {})
    start = time.perf_counter()
    card.run(module.slug, module.source, {})
    return 1000 * (time.perf_counter() - start)


def sliders_ms(page, url):
    go(page, url)
    page.wait_for_selector("cb-card[data-run-state=done]", timeout=120_000)
    return page.evaluate(DRAG, MOVES)


def report(modules, times):
    rows = []
    for module, sliders in zip(modules, times, strict=True):
        if not sliders:
            print(f"`{module.slug}` has no slider.")
            continue
        medians = {name: np.median(moves) for name, moves in sliders.items()}
        name = max(medians, key=medians.get)
        moves = np.concatenate(list(sliders.values()))
        rows.append((medians[name], np.median(moves), moves.max(), native_ms(module), module, name))
    print("| Card | Slowest slider | Its median, ms | All moves' median | Slowest move | Native |")
    print("|---|---|--:|--:|--:|--:|")
    for *numbers, module, name in sorted(rows, key=lambda row: -row[0]):
        print(f"| `{module.slug}` | {name} |", *(f"{ms:.0f} |" for ms in numbers))
    print()
    for column, measure in enumerate(["its slowest slider", "the median of all its moves"]):
        ms = np.array([row[column] for row in rows])
        print(
            f"Judging a card by {measure}, {np.sum(ms <= QUICK_MS)} of {len(ms)} answer within "
            f"{QUICK_MS} ms (the target is nine in ten), and {np.sum(ms <= SLOWEST_MS)} within "
            f"{SLOWEST_MS} ms (the target is all). The slowest takes {ms.max():.0f} ms."
        )


def main(only="*"):
    modules = load_all(only=only)
    with tempfile.TemporaryDirectory() as site:
        build = [sys.executable, "-m", "cookbook", "build", "--site-dir", site, "--only", only]
        subprocess.run(build, check=True, capture_output=True)
        with hosted(site) as host, sync_playwright() as playwright:
            page = launch_chromium(playwright).new_page(viewport={"width": 1280, "height": 720})
            page.goto(f"{host.url}equations/")
            times = [sliders_ms(page, f"{host.url}cookbook/{module.slug}/") for module in modules]
    report(modules, times)


if __name__ == "__main__":
    main(*sys.argv[1:])
