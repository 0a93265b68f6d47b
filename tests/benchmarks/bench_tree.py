"""The tree and the free-energy lab in Chromium: frame rate, dials, and memory under zooming."""

import argparse
import subprocess
import sys
import tempfile
import time

import numpy as np
from playwright.sync_api import sync_playwright

from cookbook.labs.tree.wood import BUDGET
from tests.browser.hosting import hosted, launch_chromium

# Sends one event a frame for four seconds, and gives the time of each frame.
FRAMES = """async (gesture) => {
  const stage = document.querySelector(".tree-stage"), box = stage.getBoundingClientRect();
  const aim = {clientX: box.x + 0.52 * box.width, clientY: box.y + 0.3 * box.height};
  const times = [await new Promise(requestAnimationFrame)];
  while (times.at(-1) - times[0] < 4000) {
    const deltaY = -gesture * Math.sin((times.at(-1) - times[0]) / 2000 * 2 * Math.PI);
    if (gesture) stage.dispatchEvent(new WheelEvent("wheel", {...aim, deltaY, ctrlKey: true}));
    times.push(await new Promise(requestAnimationFrame));
  }
  return times;
}"""

# Milliseconds from each move of a slider to the frame that shows Python's answer.
LAGS = """async ([slider, values]) => {
  const lab = document.querySelector(".lab"), lags = [];
  for (const value of values) {
    const start = performance.now();
    const answered = new Promise((resolve) => new MutationObserver((_, observer) => {
      if (lab.dataset.runState === "done") resolve(observer.disconnect());
    }).observe(lab, {attributeFilter: ["data-run-state"]}));
    slider.value = value;
    slider.dispatchEvent(new Event("input"));
    await answered;
    await new Promise(requestAnimationFrame);
    lags.push(performance.now() - start);
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
  return lags;
}"""


def row(what, measured, target, met):
    print(f"| {what} | {measured} | {target} | {'yes' if met else 'NO'} |", flush=True)


def open_lab(browser, url):
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    page.goto(url)
    page.wait_for_selector("[data-run-state=done]", timeout=60_000)
    return page


def press(page, name, wait):
    page.get_by_role("button", name=name, exact=True).click()
    page.wait_for_timeout(wait)


def segments(page):
    return int(page.locator(".tree-readout td").first.inner_text().split()[0].replace(",", ""))


def frame_rate(page, what, gesture):
    gaps = np.diff(page.evaluate(FRAMES, gesture))
    rate = 1000 / gaps.mean()
    measured = f"{rate:.0f} frames/s, longest {gaps.max():.0f} ms, {segments(page):,} segments"
    row(what, measured, "50 frames/s", rate >= 50)


def dial_lag(page, what, label, target="50 and 100 ms"):
    slider = page.get_by_label(label).element_handle()
    median, slow = np.percentile(page.evaluate(LAGS, [slider, list(range(8, 32))]), [50, 95])
    measured = f"median {median:.0f} ms, 95th percentile {slow:.0f} ms"
    row(what, measured, target, median <= 50 and slow <= 100)


def megabytes(browser, page):
    """The resident memory of the renderers, which hold the canvases and Python's heap."""
    page.request_gc()
    processes = browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")["processInfo"]
    ids = ",".join(str(process["id"]) for process in processes if process["type"] == "renderer")
    sizes = subprocess.check_output(["ps", "-o", "rss=", "-p", ids], text=True)
    return sum(map(int, sizes.split())) / 1024


def soak(browser, page, minutes):
    rng, end = np.random.default_rng(0), time.monotonic() + 60 * minutes
    most, memory = 0, []
    while time.monotonic() < end or len(memory) < 4:
        press(page, "Zoom in", 600)
        for key in rng.choice(["ArrowLeft", "ArrowRight", "ArrowDown"], size=rng.integers(2, 7)):
            page.locator(".tree-stage").press(key)
        for _ in range(rng.integers(2, 5)):
            press(page, "Zoom in", 1000)
            most = max(most, segments(page))
        press(page, "Show the whole tree", 700)
        if page.get_by_text("all that a link can hold").count():
            page.get_by_label("Curiosity").press(rng.choice(["ArrowLeft", "ArrowRight"]))
        memory.append(megabytes(browser, page))
    _, early, _, late = (np.median(part) for part in np.array_split(memory, 4))
    pruned = page.locator(".tree-readout td").nth(2).inner_text()
    what = f"{minutes:g} min of zooming"
    row(f"{what}: segments", f"at most {most:,}; {pruned} pruned", f"{BUDGET:,}", most <= BUDGET)
    measured = f"{early:.0f} MB in the second quarter, {late:.0f} MB in the last"
    row(f"{what}: memory", measured, "within 5%", late < 1.05 * early)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10, help="how long to keep zooming")
    minutes = parser.parse_args().minutes
    print("| What | Measured | Target | Met |\n|---|---|---|---|")
    with (
        tempfile.TemporaryDirectory() as site,
        hosted(site) as host,
        sync_playwright() as playwright,
    ):
        build = ["build", "--site-dir", site, "--only", "bayes-one-step-coin"]
        subprocess.run([sys.executable, "-m", "cookbook", *build], check=True, capture_output=True)
        browser = launch_chromium(playwright)
        page = open_lab(browser, f"{host.url}labs/free-energy/?step=9")
        dial_lag(page, "Free energy: a bar to its sums", "Belief: The cat")
        page.close()
        page = open_lab(browser, f"{host.url}labs/tree/?step=60")
        press(page, "Skip the guide", 0)
        dial_lag(page, "Tree: a dial to the regrown tree", "Preference C")
        press(page, "Zoom in", 500)
        press(page, "Zoom in", 3000)
        press(page, "Show the whole tree", 1000)
        frame_rate(page, "Tree: zooming with all of it in view", gesture=0.3)
        frame_rate(page, "Tree: zooming deep, while it grows and is pruned", gesture=10)
        if minutes:
            soak(browser, page, minutes)


if __name__ == "__main__":
    main()
