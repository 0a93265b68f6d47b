"""Glass on 100,000 events and Builder on 121 states, in Chromium: from the event to the frame."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from cookbook.workbench.files import dumps
from cookbook.workbench.runs import KeptRun
from cookbook.workbench.templates import TEMPLATES
from cookbook.worlds import Maze, Scenario
from tests.browser.driving import go
from tests.browser.hosting import hosted, launch_chromium
from tests.browser.workbench import turn

EVENTS = 100_000

# Milliseconds from each action to the first frame in which `watched` reads differently.
LAGS = """async ({ control, action, watched, values, pause }) => {
  const read = () => document.querySelector(watched)?.outerHTML, lags = [];
  for (const value of values) {
    const target = document.querySelector(control), before = read(), start = performance.now();
    if (action === "scroll") target.scrollTop = value;
    else target.value = value;
    if (action === "change") target.dispatchEvent(new Event("input"));
    if (action !== "scroll") target.dispatchEvent(new Event(action));
    do await new Promise(requestAnimationFrame); while (read() === before);
    lags.push(performance.now() - start);
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
  return lags;
}"""


def row(page, what, target, control, action, watched, values, pause=60):
    order = {"control": control, "action": action, "watched": watched, "pause": pause}
    median, worst = np.percentile(page.evaluate(LAGS, order | {"values": values}), [50, 95])
    met = "yes" if worst <= target else "median only" if median <= target else "NO"
    print(f"| {what} | {median:.0f} ms | {worst:.0f} ms | {target} ms | {met} |", flush=True)


def long_trace():
    """A real run's events, over and over, as if from many episodes and agents."""
    run = KeptRun.new("long", TEMPLATES["reversal"].make())
    run.advance()
    real, long = run.events, KeptRun.new("long")
    for i in range(EVENTS):
        episode, place = divmod(i, len(real))
        long.events.append(
            real[place] | {"span_id": i, "world_run_id": episode, "agent": f"agent {episode % 7}"}
        )
    return dumps(long.data)


def open_room():
    maze = Maze("\n".join(["S" + "." * 10, *["." * 11] * 9, "." * 10 + "G"]))
    return json.dumps(
        Scenario(
            maze.model(senses="place", noise=0.1, slip=0.1),
            maze.world(senses="place"),
            {"depth": 3},
        ).to_dict()
    )


def opened(page, url, file, text, ready):
    go(page, url)
    page.wait_for_selector(".wb:not([data-run-state=loading])")
    file.write_text(text, encoding="utf-8")
    start = time.perf_counter()
    page.locator(".wb input[type=file]").set_input_files(file)
    page.wait_for_selector(ready)
    seconds = time.perf_counter() - start
    print(f"| Open {file.stem} ({len(text) / 1e6:.1f} MB) | {seconds:.1f} s | | | |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--site", type=Path, help="a built site, in place of a fresh build")
    site = parser.parse_args().site
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        if not site:
            options = ["--site-dir", site := folder / "site", "--only", "bayes-one-step-coin"]
            subprocess.run(
                [sys.executable, "-m", "cookbook", "build", *options],
                check=True,
                capture_output=True,
            )
        with hosted(site) as host, sync_playwright() as playwright:
            page = launch_chromium(playwright).new_page(viewport={"width": 1280, "height": 720})
            page.set_default_timeout(120_000)
            page.goto(host.url + "glass/")
            print("| Action | Median | 95th percentile | Target | Met |\n|---|---|---|---|---|")
            glass(page, host.url, folder)
            builder(page, host.url, folder)


def glass(page, url, folder):
    opened(page, url + "glass/", folder / "100,000 events.json", long_trace(), ".wb-event")
    rng, first = np.random.default_rng(0), ".wb-events [role=option]"
    places = rng.integers(100, EVENTS - 100, 30)
    row(page, "Glass: scroll", 100, ".wb-events", "scroll", first, (48 * places).tolist())
    row(page, "Glass: scrub", 100, ".wb-time input", "input", ".wb-event .eyebrow", places.tolist())
    equations = ["efe", "vfe", "", "policy-posterior"] * 8
    row(page, "Glass: filter by equation", 100, ".wb-filters select", "change", first, equations)
    row(page, "Glass: filter by step", 100, ".wb-filters input", "input", first, list(range(1, 30)))


def builder(page, url, folder):
    opened(page, url + "builder/", folder / "121 states.json", open_room(), ".wb-graph")
    values = np.linspace(0.1, 0.7, 15).round(3).tolist()
    for tab in ("A: senses", "B: changes"):
        turn(page, tab)
        page.locator("[data-at='1 0']").first.fill("")  # so that it takes up what the edits leave
        page.keyboard.press("Tab")
        for pace, pause in (("at leisure", 600), ("in quick succession", 100)):
            cell, below = "[data-at='0 0']", "td:has([data-at='1 0'])"
            row(page, f"Builder: edit {tab[0]}, {pace}", 50, cell, "change", below, values, pause)


if __name__ == "__main__":
    main()
